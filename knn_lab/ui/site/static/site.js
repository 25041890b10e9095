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

// It is the opening scene's, so it is of no use where a link or earlier work will open.
async function showFirstPicture(canvas, python) {
  await canvas.ready;
  if (canvas.store.tab.head || canvas.link.log.length) return;
  const { width, height, dark } = canvas.screen();
  const offBy = SETTINGS.shapes.map((shape) => Math.abs(Math.log((shape * height) / width)));
  const parts = await (await fetch(beside(`first-${dark ? "dark" : "light"}-${offBy.indexOf(Math.min(...offBy))}.json`))).json();
  if (!python.isLive) canvas.receive({ parts, serial: 0, acknowledged: 0, updates: [], progress: 1, pause: 0, isStandIn: true });
}

function whenSeen(element) {
  return new Promise((resolve) => new IntersectionObserver((entries) => entries.some((one) => one.isIntersecting) && resolve()).observe(element));
}

document.documentElement.classList.toggle("knn-embedded", isEmbedded);
if (isEmbedded) await whenSeen(document.documentElement);
news.textContent = "Starting Python. You can click already: nothing is lost.";

const plotly = scriptAddress("plotly.bin");
const canvas = new Canvas(plotly, { name: ` ${beside("..")}`, isGuest: isEmbedded });
const python = new Python(canvas);
document.querySelector("main").append(canvas.root);
if (isEmbedded) {
  address.searchParams.delete("embed");
  canvas.find(".knn-modes").append(Object.assign(document.createElement("a"), { href: address, target: "_blank", textContent: "Open the lab ↗" }));
} else document.body.prepend(new Panel(canvas, python, beside("..")).element);

// The first picture gets the line and the processor to itself.
await Promise.allSettled([showFirstPicture(canvas, python), plotly]);
python.start();
// Only HTTPS and loopback have service workers, and some private windows refuse them.
python.whenLive.then(() => navigator.serviceWorker?.register(beside("../offline.js"))).catch(() => {});
