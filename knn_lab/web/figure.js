// Saving or copying the figure that the server composes. Plotly turns it into a picture.

import { download } from "./recent.js";

export class FigureSaver {
  wish = null; // what the server is to compose, while the dialog is open

  constructor(lab, dialog) {
    Object.assign(this, { lab, dialog, preview: dialog.querySelector("img"), status: dialog.querySelector("[role=status]") });
    dialog.addEventListener("change", () => this.ask());
    dialog.addEventListener("close", () => this.ask());
    dialog.addEventListener("click", ({ target }) => target.dataset.format && this.hand(target.dataset.format));
  }

  show() {
    this.dialog.showModal();
    this.ask();
  }

  ask() {
    this.wish = this.dialog.open ? Object.fromEntries(new FormData(this.dialog.querySelector("form"))) : null;
    this.lab.link.report({ type: "resize" }, true);
    this.draw();
  }

  // The last figure may be of an earlier wish, or of the scene before a gesture that is still on its way.
  get figure() {
    const { figure, is_outdated } = this.lab.parts;
    return this.wish && !is_outdated && !this.lab.awaits(({ type }) => type !== "rest") && figure ? figure : null;
  }

  picture(format, scale) {
    const { data, layout } = structuredClone(this.figure);
    return Plotly.toImage({ data, layout }, { format, width: layout.width, height: layout.height, scale });
  }

  async draw() {
    const { figure } = this;
    if (figure === this.drawn) return;
    this.drawn = figure;
    for (const button of this.dialog.querySelectorAll("[data-format]")) button.disabled = !figure?.data;
    this.status.textContent = figure ? figure.problem : "Drawing…";
    this.preview.classList.toggle("knn-waiting", !figure?.data);
    const source = figure?.data && (await this.picture("svg", 1));
    if (source && figure === this.drawn) this.preview.src = source;
  }

  async hand(format) {
    const file = async (type) => (await fetch(await this.picture(type, type === "svg" ? 1 : this.figure.scale))).blob();
    if (format !== "copy") return download(await file(format), `knn-figure.${format}`);
    try {
      await navigator.clipboard.write([new ClipboardItem({ "image/png": file("png") })]);
      this.status.textContent = "Copied. Paste it into your slides.";
    } catch {
      this.status.textContent = "The browser lets a page copy pictures only over HTTPS or on this computer. Save it instead.";
    }
  }
}
