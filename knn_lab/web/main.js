// Draws what the server sends, and holds what only the hand knows: the tool, the chosen class, the drag.
// There is no k-NN in any of these files.

import { Chart } from "./chart.js";
import { watchForm, watchGuess } from "./controls.js";
import { drawEditor, watchEditor } from "./editor.js";
import { drawFields, showNumber } from "./fields.js";
import { FigureSaver } from "./figure.js";
import { watchControls, watchKeys } from "./inputs.js";
import { Link } from "./link.js";
import { Plane, decode } from "./plane.js";
import { watchChart, watchMap, watchPad } from "./pointer.js";
import { watchClosing } from "./presses.js";
import { RecentWork } from "./recent.js";
import { Records } from "./records.js";
import { SHELL, TOOLS } from "./shell.js";
import { Stage } from "./stage.js";
import { Store } from "./store.js";

const IS_TOUCH = matchMedia("(hover: none) and (pointer: coarse)").matches;
const NOTICE_MS = 8000;
const OUTAGE_MS = 2000;
const OUTAGE = "The lab is not answering. Keep this tab open, and your clicks will count once it is back.";

// A host gives it a place for `root`, calls `connect` once it is `ready`, and passes frames to `receive`.
export class Canvas {
  parts = {};
  tool = "draw";
  label = 0;
  marks = []; // what a host adds over the map
  strokes = Date.now();

  // `plotlyUrl` may be a promise. `name` and `isGuest` are for store.js.
  constructor(plotlyUrl, { name = "", isGuest = false, hasPanel = false } = {}) {
    this.root = Object.assign(document.createElement("div"), { className: "knn-lab", innerHTML: SHELL });
    this.plane = new Plane(this.find(".knn-map"));
    this.twin = new Plane(this.find(".knn-twin"));
    this.charts = { chart: new Chart(this.find(".knn-chart")), histogram: new Chart(this.find(".knn-histogram")) };
    this.store = new Store((...notice) => this.tell(...notice), { name, isGuest });
    this.records = new Records(this);
    this.stage = new Stage(this);
    this.saver = new FigureSaver(this, this.find("#knn-saves"));
    const sight = () => ({ screen: this.reportedScreen ?? this.screen(), focus: this.records.focus, wish: this.saver.wish, has_panel: hasPanel });
    this.link = new Link(this.store, sight, () => (this.plane.element.dataset.idle = false));
    this.recentWork = new RecentWork(this, this.find("#knn-recent"));
    this.ready = this.store.ready.then(() => this.resume());
    // Gestures that are not yet in the stored copy survive a reload too.
    addEventListener("pagehide", () => this.store.leave(this.link.log));
    addEventListener("pageshow", ({ persisted }) => persisted && this.store.stay());
    const script = Object.assign(document.createElement("script"), { onload: () => this.drawSoon() });
    Promise.resolve(plotlyUrl).then((src) => document.head.append(Object.assign(script, { src })));
    watchClosing(this);
    watchMap(this);
    watchChart(this, this.find(".knn-chart"));
    watchPad(this, this.find(".knn-board"));
    watchControls(this);
    for (const form of this.root.querySelectorAll(".knn-form")) watchForm(this, form);
    watchGuess(this, this.find(".knn-guess"));
    watchEditor(this);
    watchKeys(this);
    const resizes = new ResizeObserver(() => this.drawSoon());
    for (const selector of [".knn-map", ".knn-chart"]) resizes.observe(this.find(selector));
    // A change of theme shows only in the CSS variables, and so in a transition of the colour.
    this.root.addEventListener("transitionend", (event) => event.target === this.root && this.drawSoon());
  }

  resume() {
    const { link, store } = this;
    link.resume(store.unanswered, store.tab.upTo);
    for (const [key, form] of store.inherited.splice(0)) link.report({ type: "keep", key, form });
    // A link is opened once. After that, a reload keeps the edits.
    const address = new URL(location.href);
    const [scene, lesson] = ["scene", "lesson"].map((name) => address.searchParams.get(name));
    if (scene === null && lesson === null) return;
    link.report({ type: "visit", scene, lesson });
    if (store.isGuest) return;
    for (const name of ["scene", "lesson"]) address.searchParams.delete(name);
    history.replaceState(history.state, "", address);
  }

  connect(session, transmit) {
    this.outage = clearTimeout(this.outage);
    if (this.find(".knn-notice span").textContent === OUTAGE) this.tell("");
    this.link.connect(session, transmit);
  }

  disconnect() {
    this.link.disconnect();
    this.outage ??= setTimeout(() => this.tell(OUTAGE, true), OUTAGE_MS);
  }

  // News of the storage or the connection. A warning stays until it is dismissed.
  tell(text, isWarning = false) {
    const notice = this.find(".knn-notice");
    if (text && !isWarning && !notice.hidden && notice.classList.contains("knn-warning")) return;
    [notice.firstElementChild.textContent, notice.hidden] = [text, !text];
    notice.classList.toggle("knn-warning", isWarning);
    clearTimeout(this.noticeTimer);
    if (text && !isWarning) this.noticeTimer = setTimeout(() => this.tell(""), NOTICE_MS);
  }

  openDialog(name) {
    if (name === "recent") this.recentWork.show();
    else if (name === "saves") this.saver.show();
    else this.find(`#knn-${name}`).showModal();
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  newStroke() {
    return ++this.strokes;
  }

  screen() {
    this.plane.zoom = this.twin.zoom = this.stage.isLarge ? 1.45 : 1;
    for (const one of [this.plane, this.twin, ...Object.values(this.charts)]) one.measure();
    const [width, height] = this.plane.size;
    const [red, green, blue] = getComputedStyle(this.root).color.match(/[\d.]+/g)?.map(Number) ?? [];
    return { width, height, dark: red + green + blue > 384, large: this.stage.isLarge, touch: IS_TOUCH };
  }

  // A frame's storage, without its picture.
  keep(frame) {
    this.link.accept(frame);
    this.store.keep(frame.updates).then(() => {
      if (frame.is_stored) this.link.forget(frame.acknowledged);
      this.storedFrame = frame;
      this.drawIdle();
    });
  }

  // A stand-in is a picture from elsewhere, which answers no gesture.
  receive(frame) {
    if (!frame.isStandIn) this.keep(frame);
    const decoded = Promise.all([...(frame.parts.map_images ?? []), ...(frame.parts.twin_images ?? [])].map(decode));
    this.queue = Promise.all([this.queue, decoded]).then(() => this.take(frame)).catch(console.error);
  }

  take(frame) {
    Object.assign(this.parts, frame.parts);
    this.frame = frame;
    const { state, box, is_outdated } = this.parts;
    if (frame.parts.recent_work_requests) this.openDialog("recent");
    if (frame.parts.class_requests) this.stage.tellHost("class");
    // Until a slow scene's picture is ready, the last one stays, faded.
    this.root.classList.toggle("knn-outdated", Boolean(is_outdated));
    Object.assign(this.find("progress"), { hidden: frame.progress >= 1, value: frame.progress });
    if (state && !is_outdated && !this.awaits(({ name }) => name === "k")) this.k = state.k;
    if (box && !is_outdated && !this.awaits(({ type }) => type === "view")) this.plane.box = box;
    this.drawSoon();
  }

  // Whether a gesture of this kind is newer than the picture, which must then not undo it on screen.
  awaits(test) {
    return this.link.log.some(([number, gesture]) => number > this.frame.acknowledged && test(gesture));
  }

  mark(traces) {
    this.marks = traces;
    this.drawSoon();
  }

  look(box) {
    this.plane.box = box;
    this.link.report({ type: "view", box }, true);
    this.drawSoon();
  }

  setK(k, stroke) {
    k = Math.max(k, 1);
    if (k !== this.k) this.link.report({ type: "set", name: "k", value: k, stroke }, Boolean(stroke));
    this.k = k;
    this.drawK();
  }

  nudgeK(by) {
    this.setK(Math.min(this.k + by, Math.max(this.parts.state.most, this.k)));
  }

  choose(choice) {
    Object.assign(this, choice);
    if (choice.tool && choice.tool !== "draw") this.stage.showTools(true);
    this.drawChoices();
  }

  get target() {
    return this.find(".knn-value input")?.valueAsNumber ?? this.label;
  }

  drawSoon() {
    this.request ??= requestAnimationFrame(() => {
      this.request = null;
      if (window.Plotly && this.parts.state && this.root.isConnected) this.draw();
    });
  }

  draw() {
    const { parts, plane, twin, root, link, frame } = this;
    const { board, layout, points } = parts.state;
    Object.assign(root.dataset, { board, layout });
    if (this.source && this.source !== parts.state.source) this.stage.welcome.hidden = true;
    this.source = parts.state.source;
    this.stage.draw(root.classList.toggle("knn-in-lesson", Boolean(parts["html:lesson"])), Boolean(parts.editor));
    drawEditor(this, this.awaits(({ type }) => type === "write"));
    this.drawText();
    this.drawChoices();
    this.drawK();
    drawFields(this.find(".knn-fields"), parts.fields, this.awaits(({ type }) => type === "type" || type === "choose"));
    for (const name of ["histogram", "chart"]) this.find(`.knn-${name}`).hidden = !parts[name];
    const ghost = this.find(".knn-ghost");
    if (!this.isHolding && !this.awaits(({ stroke }) => stroke === Number(ghost.dataset.stroke))) {
      [plane.isQueryHeld, ghost.dataset.kind] = [false, ""];
    }
    const [screen, before] = [this.screen(), this.reportedScreen];
    this.reportedScreen = screen;
    if (JSON.stringify(screen) !== JSON.stringify(before)) link.report({ type: "resize" }, true);
    [twin.box, plane.marks] = [plane.box, this.marks];
    for (const [name, one] of Object.entries({ map: plane, twin })) {
      Object.assign(one, { shapes: parts.shapes, figure: parts[name], images: parts[`${name}_images`], query: parts[`${name}_query`] }).draw();
    }
    for (const [name, chart] of Object.entries(this.charts)) chart.draw(parts[name], parts.shapes);
    for (const name of ["undo", "redo"]) this.find(`#knn-${name}`).setAttribute("aria-disabled", !parts.history[name]);
    for (const [name, isOn] of Object.entries(parts.state.hidden)) this.find(`#knn-${name}`).setAttribute("aria-pressed", isOn);
    // A view's own buttons could give an open question's answer away.
    for (const button of root.querySelectorAll(".knn-side [data-part] button")) button.disabled = Boolean(parts["html:guess"]) && !parts.editor;
    this.records.draw();
    this.saver.draw();
    Object.assign(plane.element.dataset, { points, frame: frame.serial });
    this.drawnFrame = frame;
    this.drawIdle();
  }

  // Whether every gesture is answered, drawn and stored.
  drawIdle() {
    const frame = this.drawnFrame;
    const isCurrent = frame && frame === this.storedFrame && frame.acknowledged >= this.link.count;
    this.plane.element.dataset.idle = Boolean(isCurrent) && !frame.pending && !frame.is_host_behind;
  }

  // Gives each element with `data-part` its HTML. A host calls it for its own, on hearing `knn-drawn`.
  fill(root) {
    const focused = document.activeElement?.id;
    for (const element of root.querySelectorAll("[data-part]")) {
      const html = this.parts[`html:${element.dataset.part}`] ?? "";
      if (element.matches(".knn-form") && element.shownHtml !== undefined && this.awaits(({ type }) => type === "control" || type === "write")) continue;
      if (html !== element.shownHtml) element.innerHTML = element.shownHtml = html;
    }
    if (focused && document.activeElement === document.body) document.getElementById(focused)?.focus();
  }

  drawText() {
    this.fill(this.root);
    this.stage.tellHost("drawn");
    // A screen reader gets the verdict once the hand rests, not thirty times a second.
    clearTimeout(this.speaking);
    this.speaking = setTimeout(() => {
      const [spoken, verdict] = [this.find(".knn-spoken"), this.find(".knn-verdict").textContent];
      if (spoken.textContent !== verdict) spoken.textContent = verdict;
    }, 400);
  }

  drawChoices() {
    const chips = this.root.querySelectorAll("[data-label]");
    if (this.label >= chips.length) this.label = 0;
    chips.forEach((chip, label) => chip.setAttribute("aria-pressed", label === this.label));
    for (const button of this.root.querySelectorAll("[data-tool]")) button.setAttribute("aria-pressed", button.dataset.tool === this.tool);
    this.plane.element.dataset.using = this.tool;
    const hint = this.parts.state?.board === "map" ? TOOLS[this.tool][2].replace("Click", IS_TOUCH ? "Tap" : "Click") : "";
    if (this.find(".knn-hint").textContent !== hint) this.find(".knn-hint").textContent = hint;
    const slider = this.find(".knn-value input");
    if (!slider) return;
    // A value that was chosen for other data would mean nothing here.
    if (this.valueSource !== this.parts.state.source) this.value = undefined;
    this.valueSource = this.parts.state.source;
    if (this.value !== undefined) slider.value = this.value;
    this.find(".knn-value output").textContent = `Draw with value ${Number(slider.valueAsNumber.toPrecision(4))}`;
  }

  drawK() {
    const [box, slider] = this.root.querySelectorAll(".knn-k input");
    showNumber(box, this.k);
    slider.setAttribute("aria-valuetext", this.k);
    // Logarithmic, so that small values are easy to hit.
    if (!slider.matches(":active")) slider.value = Math.log(this.k) / Math.log(Math.max(this.parts.state.most, 2));
  }
}
