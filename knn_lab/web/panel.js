// The settings, for a page with no sidebar, and a site's Share dialog. visitor/panel.py fills the parts.

import { watchForm } from "./controls.js";
import { download } from "./recent.js";
import { dialog } from "./shell.js";

const DRAWER = matchMedia("(max-width: 900px)");
const MAX_FILE_BYTES = 30_000_001; // Enough for host.py to see that a file is too large.

const form = (name) => `<div class="knn-form" data-part="panel ${name}"></div>`;
const section = (name, content = form(name)) => `<details><summary>${name}</summary>${content}</details>`;
const copier = (name, label) =>
  `<label class="knn-copy"><span>${label}</span><input readonly name="${name}"><button type="button" data-copy>Copy</button></label>`;

const SHARE = `
<label class="knn-start"><input type="checkbox" checked> Begin at the lesson's first step</label>
<label class="knn-consent"><input type="checkbox"> Put uploaded data in a link. Anyone with the link can read it.</label>
${copier("link", "A link that brings back exactly this")}${copier("snippet", "The same, to embed in a course page")}
<p class="knn-too-large">This is too large for a link. Save it as a file instead.</p>
<div class="knn-savers"><button type="button" id="knn-save-file"></button><button type="button" id="knn-open-file">Open a scene or lesson file</button></div>
<input type="file" accept=".json,.toml" hidden>
<p class="knn-note">Points as CSV and the Python script need the full lab, which opens these links and files too.</p>`;

const PANEL = `
<header>
  <h1>KNN Lab</h1><button type="button" data-shows="lessons">Lessons</button><button type="button" data-shows="share" data-site>Share</button>
  <button type="button" id="knn-close-panel" aria-label="Close the settings">×</button>
</header>
<div class="knn-data">${form("data")}<button type="button" id="knn-recent-work">Recent work</button></div>
${section("Adjust the data", form("adjust"))}${form("model")}
${["Map", "Vote", "Evaluate", "Break it"].map((name) => section(name)).join("")}
${section("Make a lesson", '<div class="knn-draft" data-part="panel draft"></div>')}
<div data-part="panel about"></div>
<p class="knn-note" data-site>This site runs in your browser, with up to 20,000 points. Your own tables, the check with scikit-learn
and a live class need the full lab. <a href="licences.txt">Licences and credits</a></p>`;

export class Panel {
  // `python` is a site's, and `address` where that is published.
  constructor(canvas, python, address) {
    Object.assign(this, { canvas, python, address });
    const dialogs = dialog("lessons", "Lessons", '<div data-part="panel lessons"></div>') + dialog("share", "Share", SHARE);
    this.element = Object.assign(document.createElement("div"), {
      className: "knn-lab knn-settings",
      innerHTML: `<aside id="knn-panel" aria-label="Settings">${PANEL}</aside>${dialogs}`,
    });
    for (const one of this.element.querySelectorAll("[data-site]")) one.hidden = !python;
    for (const one of this.element.querySelectorAll(".knn-form")) watchForm(canvas, one);
    this.element.addEventListener("click", (event) => this.click(event));
    this.find(".knn-consent input").onchange = () => this.drawShare();
    this.find(".knn-start input").onchange = () => this.share();
    this.find("[type=file]").onchange = ({ target }) => this.open(target);
    canvas.root.addEventListener("knn-drawn", () => canvas.fill(this.element));
    canvas.root.addEventListener("knn-settings", () => this.show(!this.isOpen));
    canvas.root.addEventListener("knn-staged", () => this.show(false));
    canvas.root.addEventListener("click", ({ target }) => DRAWER.matches && !target.closest("#knn-settings") && this.show(false));
  }

  find(selector) {
    return this.element.querySelector(selector);
  }

  // On a wide screen and off the stage, the panel is in sight anyway.
  show(isOpen) {
    this.isOpen = document.body.classList.toggle("knn-with-settings", isOpen);
    for (const [name, value] of Object.entries({ controls: "knn-panel", expanded: isOpen })) {
      this.canvas.find("#knn-settings").setAttribute(`aria-${name}`, value);
    }
  }

  click({ target }) {
    const [button, box] = [target.closest("button"), target.closest("dialog")];
    const { gesture, shows, copy } = button?.dataset ?? {};
    if (gesture) this.canvas.link.report(JSON.parse(gesture));
    if (target === box || gesture || button?.matches(".knn-close")) box?.close();
    else if (shows === "share") this.share();
    else if (shows) this.find(`#knn-${shows}`).showModal();
    else if (copy !== undefined) copyFrom(button);
    else if (button?.id === "knn-close-panel") this.show(false);
    else if (button?.id === "knn-recent-work") this.canvas.openDialog("recent");
    else if (button?.id === "knn-open-file") this.find("[type=file]").click();
    else if (button?.id === "knn-save-file") download(this.shared.file, this.shared.name);
  }

  async share() {
    await this.python.whenLive;
    this.shared = JSON.parse(await this.python.ask("share", this.address, this.find(".knn-start input").checked));
    this.find(".knn-consent input").checked = false;
    this.drawShare();
    if (!document.querySelector("dialog[open]")) this.find("#knn-share").showModal();
  }

  drawShare() {
    const { shared } = this;
    const isAllowed = !shared.is_private || this.find(".knn-consent input").checked;
    this.find(".knn-consent").hidden = !shared.is_private || !shared.link;
    this.find(".knn-start").hidden = shared.kind !== "lesson";
    this.find(".knn-too-large").hidden = Boolean(shared.link);
    this.find("#knn-save-file").textContent = `Save as a ${shared.kind} file`;
    for (const box of this.element.querySelectorAll(".knn-copy input")) {
      box.value = (isAllowed && shared[box.name]) || "";
      box.parentElement.hidden = !box.value;
    }
  }

  async open(chooser) {
    const [file] = chooser.files;
    if (!file) return;
    const content = new Uint8Array(await file.slice(0, MAX_FILE_BYTES).arrayBuffer());
    chooser.value = "";
    this.find("#knn-share").close();
    this.show(false);
    this.python.draw("open_file", file.name, content);
  }
}

// Plain HTTP has no navigator.clipboard.
function copyFrom(button) {
  button.previousElementSibling.select();
  button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  setTimeout(() => (button.textContent = "Copy"), 3000);
}
