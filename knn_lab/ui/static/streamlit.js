// The canvas's host in a Streamlit page: it gives the canvas a place and a socket, and keeps the sidebar in step.

import { Lecturer } from "./lecturer.js";
import { Canvas } from "./main.js";
import { beside, converse } from "./sockets.js";

const CALL_AGAIN_MS = 1000;
const TYPING_MS = 500;
const DRAWER_WIDTH = 768; // Up to this, the sidebar lies over the page.

// Streamlit may remount the component, so these outlive it.
let canvas, token, setStateValue, calling;
let calls = 0;

function onFrame(frame) {
  keepSidebarInStep(frame.is_host_behind);
  canvas.receive(frame);
}

// It would cover the map and swallow clicks. The canvas has its own notice, and keeps them.
function closeStreamlitsOutageDialog() {
  for (const dialog of document.querySelectorAll("[role=dialog]")) {
    if (dialog.textContent.startsWith("Connection error")) dialog.querySelector("[aria-label=Close]")?.click();
  }
}

// A change of the component's state makes Streamlit run the page. It drops one while it is reconnecting.
function keepSidebarInStep(isBehind) {
  if (isBehind && calling) return;
  clearInterval(calling);
  calling = null;
  if (!isBehind) return;
  const call = () => setStateValue("call", { token, number: ++calls });
  call();
  calling = setInterval(call, CALL_AGAIN_MS);
}

// A text area reports only when it is left or on Ctrl+Enter, and a reload would lose what was typed until then.
let isWaiting = false;
addEventListener("input", ({ target }) => {
  if (isWaiting || !target.matches("[class*=st-key-typed] textarea")) return;
  isWaiting = true;
  setTimeout(() => {
    isWaiting = false;
    target.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true }));
  }, TYPING_MS);
});

// Streamlit's own buttons open and close the sidebar. They are found by what they tell a screen reader.
const sidebarButton = (isOpen) => document.querySelector(`[aria-controls=stSidebar][aria-expanded=${isOpen}]`);
const { classList: page } = document.body;

function watchSidebar() {
  const follow = () => page.toggle("knn-with-sidebar", !sidebarButton(false));
  const observer = new ResizeObserver(() => setTimeout(follow));
  for (const element of [canvas.root, document.getElementById("stSidebar")]) if (element) observer.observe(element);
  canvas.root.addEventListener("knn-settings", () => {
    const isInSight = !sidebarButton(false) && (page.contains("knn-with-settings") || !page.contains("knn-on-stage"));
    if (page.toggle("knn-with-settings", !isInSight)) sidebarButton(false)?.click();
  });
  canvas.root.addEventListener("knn-staged", ({ detail: isStaged }) => {
    if (isStaged && innerWidth <= DRAWER_WIDTH) sidebarButton(true)?.click();
    page.toggle("knn-on-stage", isStaged);
    page.remove("knn-with-settings");
  });
}

export function show(component) {
  setStateValue = component.setStateValue;
  if (!canvas) {
    token = component.data;
    canvas = new Canvas(beside("plotly.min.js"));
    canvas.ready.then(() => converse(canvas, token, onFrame, closeStreamlitsOutageDialog));
    new Lecturer(canvas, token);
    watchSidebar();
  }
  if (canvas.root.parentElement !== component.parentElement && component.parentElement.isConnected) {
    component.parentElement.append(canvas.root);
    canvas.drawSoon();
  }
}
