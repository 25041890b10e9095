// Draws what the server sends, and holds what only the hand knows: the tool, the chosen class, the drag.
// There is no k-NN in any of these files.

import { watchControls, watchKeys } from "./inputs.js";
import { Link } from "./link.js";
import { CONFIG, Plane, decode } from "./plane.js";
import { watchChart, watchMap, watchPad } from "./pointer.js";
import { SHELL, TOOLS } from "./shell.js";
import { Store } from "./store.js";

class Canvas {
  parts = {};
  shown = {};
  tool = "draw";
  label = 0;
  strokes = Date.now();
  isLarge = false;

  constructor(plotlyUrl) {
    this.root = Object.assign(document.createElement("div"), { className: "knn-lab", innerHTML: SHELL });
    this.plane = new Plane(this.find(".knn-map"));
    this.twin = new Plane(this.find(".knn-twin"));
    this.store = new Store(() => {
      this.warning = "This browser cannot keep your work. Save a scene file under Share.";
      this.drawSoon();
    });
    this.link = new Link(this.store, () => this.reportedScreen ?? this.screen(), () => (this.plane.element.dataset.idle = false));
    // Gestures that the server has not yet answered survive a reload too.
    addEventListener("pagehide", () => this.store.leave(this.link.log));
    this.store.ready.then(() => this.link.resume(this.store.unanswered));
    document.head.append(Object.assign(document.createElement("script"), { src: plotlyUrl, onload: () => this.drawSoon() }));
    watchMap(this);
    watchChart(this, this.find(".knn-chart"));
    watchPad(this, this.find(".knn-board"));
    watchControls(this);
    watchKeys(this);
    const resizes = new ResizeObserver(() => this.drawSoon());
    for (const selector of [".knn-map", ".knn-chart"]) resizes.observe(this.find(selector));
    // A change of theme shows only in the CSS variables, and so in a transition of the colour.
    this.root.addEventListener("transitionend", (event) => event.target === this.root && this.drawSoon());
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  newStroke() {
    return ++this.strokes;
  }

  screen() {
    this.plane.measure();
    this.twin.measure();
    const [width, height] = this.plane.size;
    const [red, green, blue] = getComputedStyle(this.root).color.match(/[\d.]+/g)?.map(Number) ?? [];
    return { width, height, dark: red + green + blue > 384, large: this.isLarge };
  }

  receive(frame) {
    if (!this.link.accept(frame)) return;
    const decoded = Promise.all([...(frame.parts.map_images ?? []), ...(frame.parts.twin_images ?? [])].map(decode));
    this.queue = Promise.all([this.queue, decoded]).then(() => this.take(frame));
  }

  take(frame) {
    Object.assign(this.parts, frame.parts);
    this.frame = frame;
    const { saved_head, saved_tail, state, box } = this.parts;
    if (frame.parts.saved_head || frame.parts.saved_tail) this.store.keep(saved_head + saved_tail);
    this.link.forget(frame.stored);
    if (state && !this.awaits(({ name }) => name === "k")) this.k = state.k;
    if (box && !this.awaits(({ type }) => type === "view")) this.plane.box = box;
    this.drawSoon();
  }

  // Whether a gesture of this kind is newer than the picture, which must then not undo it on screen.
  awaits(test) {
    return this.link.log.some(([number, gesture]) => number > this.frame.acknowledged && test(gesture));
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
    this.drawK(true);
  }

  nudgeK(by) {
    this.setK(Math.min(this.k + by, this.parts.state.most));
  }

  choose(choice) {
    Object.assign(this, choice);
    this.drawChoices();
  }

  get target() {
    return this.find(".knn-value input")?.valueAsNumber ?? this.label;
  }

  togglePresenting() {
    this.isLarge = document.body.classList.toggle("knn-presenting");
    this.find("#knn-present").setAttribute("aria-pressed", this.isLarge);
    this.plane.zoom = this.twin.zoom = this.isLarge ? 1.45 : 1;
    this.drawSoon();
  }

  titledChart() {
    const [{ data, layout }, { width, height }] = [this.parts.chart, this.shown.chart];
    const title = { text: this.find("[data-part=chart] h2").innerHTML, x: 0.02, y: 0.98, font: { size: layout.font.size } };
    return { data, layout: { ...layout, title, width, height: height + 30, margin: { ...layout.margin, t: layout.margin.t + 30 } } };
  }

  save(what, format) {
    const { data, layout } = what === "map" ? this.plane.whole() : this.titledChart();
    const paper_bgcolor = getComputedStyle(this.root).backgroundColor;
    const size = { width: layout.width, height: layout.height, scale: format === "png" ? 2 : 1 };
    Plotly.downloadImage({ data, layout: { ...layout, paper_bgcolor } }, { format, filename: `knn-${what}`, ...size });
    this.find("#knn-saves").hidePopover();
  }

  drawSoon() {
    this.request ??= requestAnimationFrame(() => {
      this.request = null;
      if (window.Plotly && this.parts.state && this.root.isConnected) this.draw();
    });
  }

  draw() {
    const { parts, plane, twin, root, link, frame } = this;
    const { board, lens, points } = parts.state;
    Object.assign(root.dataset, { board, lens });
    this.drawText();
    this.drawChoices();
    this.drawK();
    this.drawFields();
    for (const name of ["histogram", "chart"]) this.find(`.knn-${name}`).hidden = !parts[name];
    const ghost = this.find(".knn-ghost");
    if (!this.isHolding && !this.awaits(({ stroke }) => stroke === Number(ghost.dataset.stroke))) {
      [plane.isQueryHeld, ghost.dataset.kind] = [false, ""];
    }
    const [screen, before] = [this.screen(), this.reportedScreen];
    this.reportedScreen = screen;
    if (JSON.stringify(screen) !== JSON.stringify(before)) link.report({ type: "resize" }, true);
    twin.box = plane.box;
    for (const [name, one] of Object.entries({ map: plane, twin })) {
      Object.assign(one, { shapes: parts.shapes, figure: parts[name], images: parts[`${name}_images`], query: parts[`${name}_query`] }).draw();
    }
    for (const name of ["histogram", "chart"]) this.drawChart(name);
    for (const name of ["undo", "redo"]) this.find(`#knn-${name}`).setAttribute("aria-disabled", !parts.history[name]);
    for (const button of root.querySelectorAll("[data-save]")) button.disabled = !parts[button.dataset.save];
    Object.assign(this.find("progress"), { hidden: frame.progress >= 1, value: frame.progress });
    Object.assign(plane.element.dataset, { points, frame: frame.serial, idle: frame.acknowledged >= link.count && !frame.pending });
  }

  drawText() {
    const focused = document.activeElement?.id;
    for (const element of this.root.querySelectorAll("[data-part]")) {
      const html = this.parts[`html:${element.dataset.part}`] ?? "";
      if (html !== element.shownHtml) element.innerHTML = element.shownHtml = html;
    }
    if (focused && document.activeElement === document.body) document.getElementById(focused)?.focus();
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
    const hint = this.warning ?? (this.parts.state?.board === "map" ? TOOLS[this.tool][2] : "");
    if (this.find(".knn-hint").textContent !== hint) this.find(".knn-hint").textContent = hint;
    const slider = this.find(".knn-value input");
    if (!slider) return;
    if (this.value !== undefined) slider.value = this.value;
    this.find(".knn-value output").textContent = `Draw with value ${Number(slider.valueAsNumber.toPrecision(4))}`;
  }

  drawK(isOwnChange = false) {
    const [box, slider] = this.root.querySelectorAll(".knn-k input");
    if (isOwnChange || box.shownK !== this.k) box.value = box.shownK = this.k;
    slider.setAttribute("aria-valuetext", this.k);
    // Logarithmic, so that small values are easy to hit.
    if (!slider.matches(":active")) slider.value = Math.log(this.k) / Math.log(Math.max(this.parts.state.most, 2));
  }

  drawFields() {
    const [holder, fields] = [this.find(".knn-fields"), this.parts.fields];
    const names = JSON.stringify(fields.map(({ feature, name }) => [feature, name]));
    if (names !== this.shown.fields) {
      this.shown.fields = names;
      holder.replaceChildren(...(fields.length ? ["Query"] : []), ...fields.map(({ feature, name }) => {
        const label = Object.assign(document.createElement("label"), { title: name, innerHTML: `<span></span><input type="number" step="any">` });
        [label.firstChild.textContent, label.lastChild.name] = [name, feature];
        return label;
      }));
    }
    holder.querySelectorAll("input").forEach((input, i) => {
      const isBeingTyped = input === document.activeElement && input.shownValue === fields[i].value;
      if (!isBeingTyped && !this.awaits(({ type }) => type === "type")) input.value = input.shownValue = fields[i].value;
    });
  }

  drawChart(name) {
    const [element, figure] = [this.find(`.knn-${name}`), this.parts[name]];
    const [width, height, last] = [element.clientWidth, element.clientHeight, this.shown[name] ?? {}];
    if (figure && (figure !== last.figure || width !== last.width || height !== last.height)) {
      Plotly.react(element, figure.data, { ...structuredClone(figure.layout), width, height }, CONFIG);
    }
    this.shown[name] = { figure, width, height };
  }
}

// Streamlit may remount the component, so the canvas lives here and is attached again.
let canvas;

export async function show({ parentElement, data, setStateValue }, plotlyUrl) {
  canvas ??= new Canvas(plotlyUrl);
  if (canvas.root.parentElement !== parentElement && parentElement.isConnected) {
    parentElement.append(canvas.root);
    canvas.drawSoon();
  }
  canvas.link.setState = setStateValue;
  await canvas.store.ready;
  canvas.receive(data);
}
