// The canvas's host in a static site: Python runs in a worker, and a picture from the build stands in until it is ready.

import { Canvas } from "./main.js";
import { Panel } from "./panel.js";
import { SETTINGS } from "./settings.js";
import { scriptAddress } from "./unpack.js";

const MAX_STARTS = 3;
const beside = (name) => new URL(name, import.meta.url).href;
const address = new URL(location.href);
const isEmbedded = address.searchParams.has("embed");
const [banner, [news, progress]] = [document.getElementById("knn-start"), document.getElementById("knn-start").children];

class Python {
  calls = new Map();
  count = 0;
  starts = 0;

  constructor(canvas) {
    this.canvas = canvas;
    this.whenLive = new Promise((resolve) => (this.goLive = resolve));
  }

  start() {
    this.starts++;
    this.worker = new Worker(beside("worker.js"), { type: "module", name: isEmbedded ? "embedded" : "" });
    this.worker.onerror = ({ message }) => this.fail(message);
    this.worker.onmessage = ({ data }) => {
      if (data.failure) this.fail(data.failure);
      else if (data.progress) progress.value = 0.8 * data.progress;
      else if (data.session) this.connect(data.session);
      else {
        this.calls.get(data.call)(data.result);
        this.calls.delete(data.call);
      }
    };
  }

  async connect(session) {
    await this.canvas.ready;
    this.canvas.connect(session, (batch) => this.draw("answer", JSON.stringify(batch)));
  }

  ask(method, ...values) {
    this.worker.postMessage({ method, values, call: ++this.count });
    return new Promise((resolve) => this.calls.set(this.count, resolve));
  }

  // For a method that answers with a frame.
  async draw(method, ...values) {
    const frame = await this.ask(method, ...values);
    if (frame) this.canvas.receive(JSON.parse(frame));
    [this.isLive, banner.hidden] = [true, true];
    this.goLive();
  }

  // A new worker takes up the stored work and the gestures since, as a restarted server does.
  fail(reason) {
    console.error(reason);
    this.worker.terminate();
    this.canvas.link.disconnect();
    const triesAgain = this.starts < MAX_STARTS;
    [banner.hidden, progress.hidden] = [false, !triesAgain];
    news.textContent = triesAgain ? "Starting again…" : "The lab could not start. Check the connection, and reload. It needs a browser from 2024 or later.";
    if (triesAgain) this.start();
  }
}

// There is one for the opening scene and for each lesson, but none for a scene's link or for earlier work.
async function showFirstPicture(canvas, python) {
  await canvas.ready;
  const lesson = address.searchParams.get("lesson")?.toLowerCase();
  const number = lesson ? SETTINGS.lessons[lesson] : !canvas.store.tab.head && !canvas.link.log.length && 0;
  if (!Number.isInteger(number) || address.searchParams.has("scene")) return;
  canvas.stage.draw(Boolean(lesson), false);
  const { width, height, dark } = canvas.screen();
  const offBy = SETTINGS.shapes.map((shape) => Math.abs(Math.log((shape * height) / width)));
  const name = `first-${number}-${dark ? "dark" : "light"}-${offBy.indexOf(Math.min(...offBy))}.json`;
  const parts = await (await fetch(beside(name))).json();
  canvas.receive({ parts, serial: 0, acknowledged: 0, updates: [], progress: 1, isStandIn: true });
  news.textContent = "Starting Python. What you click now counts once it is ready.";
  // A ring shows that a click was heard.
  canvas.plane.element.addEventListener("click", () => {
    const places = canvas.link.log.filter(([, { type }]) => type === "add").map(([, { at }]) => at);
    const marker = { symbol: "circle-open", size: 12, color: "#85858C", line: { width: 2 } };
    if (!python.isLive) canvas.mark([{ mode: "markers", x: places.map(([x]) => x), y: places.map(([, y]) => y), marker }]);
  });
  python.whenLive.then(() => canvas.queue).then(() => canvas.mark([]));
}

// A frame in another host's page cannot keep work, so its link to the lab follows what is on show.
function addWayOut(canvas, python) {
  address.searchParams.delete("embed");
  const link = Object.assign(document.createElement("a"), { href: address, target: "_blank", textContent: "Open the lab ↗" });
  canvas.find(".knn-modes").append(link);
  let timer;
  canvas.root.addEventListener("knn-drawn", () => {
    link.textContent = canvas.parts.history.undo ? "Keep it in the lab ↗" : "Open the lab ↗";
    clearTimeout(timer);
    if (python.isLive) timer = setTimeout(async () => (link.href = JSON.parse(await python.ask("share", beside(".."), false)).link ?? address), 200);
  });
}

function whenSeen(element) {
  return new Promise((resolve) => new IntersectionObserver((entries) => entries.some((one) => one.isIntersecting) && resolve()).observe(element));
}

document.documentElement.classList.toggle("knn-embedded", isEmbedded);
if (isEmbedded) await whenSeen(document.documentElement);
news.textContent = "Starting Python…";

const plotly = scriptAddress("plotly.bin");
const canvas = new Canvas(plotly, { name: ` ${beside("..")}`, isGuest: isEmbedded, hasPanel: !isEmbedded });
const python = new Python(canvas);
document.querySelector("main").append(canvas.root);
if (isEmbedded) addWayOut(canvas, python);
else document.body.prepend(new Panel(canvas, python, beside("..")).element);

// The first picture gets the line and the processor to itself.
await Promise.allSettled([showFirstPicture(canvas, python), plotly]);
python.start();
// Only HTTPS and loopback have service workers, and some private windows refuse them.
python.whenLive.then(() => navigator.serviceWorker?.register(beside("../offline.js"))).catch(() => {});
