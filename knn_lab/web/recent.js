// The list of recent work.

import { MAX_PIECES, nameOf } from "./store.js";

const ROW = `
  <img alt="">
  <div><input aria-label="Name" maxlength="200" title="Type to rename"><p class="knn-note"></p></div>
  <button type="button" data-act="open">Open</button>
  <button type="button" data-act="save" title="Save it as a file">Save</button>
  <button type="button" data-act="forget">Forget</button>`;
const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

// Forgetting cannot be undone, so it takes a second click, and the second half of a double click is none.
export function onceConfirmed(button, question, act) {
  const label = button.textContent;
  button.onclick = ({ detail }) => {
    if (button.textContent !== question) button.textContent = question;
    else if (detail < 2) act();
  };
  button.onblur = () => (button.textContent = label);
}

export function download(content, name) {
  const href = URL.createObjectURL(new Blob([content], { type: content.type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export class RecentWork {
  constructor({ store, link }, dialog) {
    Object.assign(this, { store, link, dialog });
    onceConfirmed(dialog.querySelector("#knn-forget-all"), "Forget all, for good?", () => this.forget());
  }

  async show() {
    await this.fill();
    if (!this.dialog.open) this.dialog.showModal();
  }

  async fill() {
    const pieces = await this.store.pieces().catch(() => []);
    this.dialog.querySelector("ul").replaceChildren(...pieces.map((piece) => this.row(piece)));
    this.dialog.querySelector("#knn-forget-all").hidden = !pieces.length;
    this.dialog.querySelector("footer p").textContent = pieces.length
      ? `${pieces.length} of at most ${MAX_PIECES}, kept in this browser. Click a name to change it.`
      : "Nothing yet. Whatever you make is kept here, in this browser.";
  }

  row(piece) {
    const row = Object.assign(document.createElement("li"), { innerHTML: ROW });
    const [name, [open, save, forget]] = [row.querySelector("input"), row.querySelectorAll("button")];
    if (piece.picture) row.querySelector("img").src = piece.picture;
    row.querySelector("p").textContent = [TIME.format(piece.when), piece.detail, piece.isNextToGo && "next to go"].filter(Boolean).join(" · ");
    name.value = nameOf(piece);
    name.oninput = () => this.store.rename(piece.key, name.value.trim()).catch(() => this.store.fail());
    name.addEventListener("keydown", ({ key }) => key === "Enter" && name.blur());
    row.querySelector("img").onclick = open.onclick = async () => {
      this.dialog.close();
      this.link.report({ type: "open", form: await this.store.textOf(piece) });
    };
    save.onclick = async () => download(await this.store.textOf(piece), `${name.value || "scene"}.knn.json`);
    onceConfirmed(forget, "For good?", () => this.forget(piece.key));
    return row;
  }

  async forget(key) {
    await this.store.forget(key).catch(() => this.store.fail());
    this.link.report({ type: "forget", key });
    await this.fill();
  }
}
