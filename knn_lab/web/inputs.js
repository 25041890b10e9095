// The canvas's buttons, fields and keys.

import { meant } from "./controls.js";
import { touch, zoomAt } from "./pointer.js";
import { TOOLS } from "./shell.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function watchControls(lab) {
  const { root, link } = lab;
  let isOnce = false;
  root.addEventListener("click", (event) => {
    const [button, dialog] = [event.target.closest("button"), event.target.closest("dialog")];
    if (event.target === dialog || button?.matches(".knn-close")) return dialog.close();
    if (lab.isClosing && event.detail > 0 && !dialog) return;
    const { gesture, tool, label, opens } = button?.dataset ?? {};
    // The second half of a double click would act on whatever the first has brought.
    if (event.detail > 1 && isOnce) return;
    isOnce = Boolean(button?.closest("[data-once], .knn-guess"));
    if (gesture) link.report(meant(button, JSON.parse(gesture)));
    else if (tool) lab.choose({ tool });
    else if (label) lab.choose({ label: Number(label) });
    else if (opens) lab.openDialog(opens);
    else if (button?.id === "knn-notice-close") lab.tell("");
    else if (button?.id === "knn-present") lab.stage.present(!lab.stage.isPresenting);
    else if (button?.id === "knn-tools") lab.stage.showTools();
    else if (button?.id === "knn-settings") lab.stage.tellHost("settings");
    else if (button?.id === "knn-explore") lab.stage.welcome.hidden = true;
    else if (button?.id === "knn-new-class") lab.find(".knn-unused:not([aria-pressed=true])")?.click();
  });
  lab.find(".knn-chips").addEventListener("input", (event) => lab.choose({ value: event.target.valueAsNumber }));

  // A typed number counts at once, so a box never shows one value while the vote uses another.
  const [box, slider] = root.querySelectorAll(".knn-k input");
  let stroke;
  lab.find(".knn-fields").addEventListener("input", ({ target }) => {
    if (target.matches("select")) return link.report({ type: "choose", feature: Number(target.name), choice: target.selectedIndex });
    const typed = { type: "type", feature: Number(target.name), value: target.valueAsNumber };
    if (target.value !== "") link.report({ ...typed, stroke: (stroke ??= lab.newStroke()) });
  });
  box.addEventListener("input", () => box.validity.valid && lab.setK(box.valueAsNumber, (stroke ??= lab.newStroke())));
  for (const type of ["change", "focusout"]) {
    root.addEventListener(type, ({ target }) => {
      [stroke, target.shownValue] = [undefined, undefined];
      lab.drawSoon();
    });
  }
  slider.addEventListener("input", () => lab.setK(Math.round(lab.parts.state.most ** slider.valueAsNumber), (stroke ??= lab.newStroke())));
  // A browser moves the slider under a finger before it knows that the finger is scrolling.
  slider.addEventListener("pointercancel", () => stroke && link.report({ type: "takeback", stroke }));
  slider.addEventListener("keydown", (event) => {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    lab.nudgeK(ARROWS[event.key][0] - ARROWS[event.key][1]);
  });
}

function onMap(lab, event) {
  const { plane, link } = lab;
  // Until the last key's move is drawn, the map still has the query's old place.
  const at = lab.keyed?.number > lab.drawnFrame?.acknowledged ? lab.keyed.place : plane.queryPlace;
  if (!at) return false;
  if (ARROWS[event.key]) {
    const pixel = plane.pixelAt(at).map((value, side) => value + ARROWS[event.key][side] * (event.shiftKey ? 40 : 8));
    if (!event.repeat) lab.keyStroke = lab.newStroke();
    const place = plane.placeOf(pixel);
    link.report(touch(lab, "query", place, 1, { stroke: lab.keyStroke }), true);
    lab.keyed = { number: link.count, place };
  } else if (event.key === "Enter" || event.key === " ") link.report(touch(lab, "add", at, 9));
  else if (event.key === "Delete" || event.key === "Backspace") link.report(touch(lab, "erase", at, 12));
  else return false;
  return true;
}

function anywhere(lab, event) {
  // On a layout without Latin letters, a key stands for the letter in its place on a US keyboard.
  const isForeign = /^(?!\p{Script=Latin})\p{L}$/u.test(event.key);
  const inPlace = { BracketLeft: "[", BracketRight: "]" }[event.code] ?? event.code.replace("Key", "");
  const typed = isForeign ? inPlace : event.key;
  const key = typed.length === 1 ? typed.toLowerCase() : typed;
  const press = (button) => () => lab.link.report({ type: "press", button });
  const zoom = (factor) => () => zoomAt(lab, lab.plane.size.map((side) => side / 2), factor);
  // AltGr, which some keyboards need for brackets, arrives as Ctrl and Alt.
  if ((event.ctrlKey || event.metaKey) && !event.altKey) return { z: press(event.shiftKey ? "redo" : "undo"), y: press("redo") }[key];
  const tool = Object.keys(TOOLS).find((name) => TOOLS[name][1] === key);
  if (tool) return event.altKey ? null : () => lab.choose({ tool });
  if (/^[1-9]$/.test(key)) return () => lab.find(`[data-label="${key - 1}"]`)?.click();
  const usesArrows = event.altKey || event.target.closest?.("input:not([role=combobox]), select, [role=slider], [role=radiogroup], [role=menu]");
  const turns = { PageDown: press("next"), PageUp: press("back"), ...(!usesArrows && { ArrowRight: press("next"), ArrowLeft: press("back") }) };
  return {
    ...(lab.parts["html:lesson"] && turns),
    "[": () => lab.nudgeK(-1),
    "]": () => lab.nudgeK(1),
    "+": zoom(0.8),
    "=": zoom(0.8),
    "-": zoom(1.25),
    0: press("fit"),
    Escape: lab.stage.isPresenting && (() => lab.stage.present(false)),
    p: () => lab.stage.present(!lab.stage.isPresenting),
    a: press("conceal"),
    h: press("hide_query"),
    "?": () => lab.openDialog("shortcuts"),
  }[key];
}

export function watchKeys(lab) {
  let cameByTab = false;
  document.addEventListener("pointerdown", () => (cameByTab = false), true);
  // Captured, so that a clicker turns the page even while one of Streamlit's sliders has the focus.
  document.addEventListener("keydown", (event) => {
    cameByTab ||= event.key === "Tab";
    if (event.key === "?" && lab.find("#knn-shortcuts").open) return lab.find("#knn-shortcuts").close();
    if (!lab.parts.state || lab.link.isMuted || document.querySelector("[role=dialog], dialog[open]")) return;
    // A dropdown keeps the focus after a choice by mouse, but nobody is typing in it.
    const isIdleList = !cameByTab && event.target.matches?.("[role=combobox][aria-expanded=false]");
    const isTyping = !isIdleList && event.target.closest?.("textarea, input:not([type=range], [type=checkbox])");
    const isLabsUndo = (event.ctrlKey || event.metaKey) && lab.root.contains(event.target);
    if (isTyping && !isLabsUndo && (!event.key.startsWith("Page") || event.target.matches("textarea"))) return;
    if (event.target === lab.plane.element && onMap(lab, event)) return event.preventDefault();
    const act = anywhere(lab, event);
    if (!act) return;
    event.preventDefault();
    event.stopPropagation();
    act();
  }, true);
}
