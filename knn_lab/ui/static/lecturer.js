// Leading a class: its dialog, and its card on the projector. This browser keeps the secret, and the answers so far.

import { download, onceConfirmed } from "./recent.js";
import { dialog } from "./shell.js";
import { Line, newSecret, store, stored } from "./sockets.js";

const KEPT = "knnLabClass"; // { secret, record }
const LEADS = "knnLabLeadsClass"; // set in the one tab that the class follows

const feature = (number, name, low, high) => `
  <input name="name${number}" value="${name}" aria-label="Feature ${number}" maxlength="60" required>
  <label>from <input type="number" name="low${number}" value="${low}" step="any" required></label>
  <label>to <input type="number" name="high${number}" value="${high}" step="any" required></label>`;

const DIALOG = `
<div class="knn-invitation" data-class="invitation"></div>
<div class="knn-leading">
  <h2><span data-class="count">0</span> joined</h2>
  <div data-class="alone"></div>
  <h2>Ask on the spot</h2>
  <form id="knn-ask">
    <input name="text" maxlength="200" placeholder="Your own wording, if you like" aria-label="The question's wording">
    <button name="spot" value="class">Which class wins?</button><button name="spot" value="k">Which k is best?</button>
    <button name="spot" value="tap">Tap the boundary</button>
  </form>
  <p class="knn-note">A lesson's questions go to the class by themselves.</p>
  <details><summary>Make the class the data</summary><form id="knn-collect">
    ${feature(1, "Hours of sleep", 0, 14)}${feature(2, "Minutes to campus", 0, 120)}
    <input name="groups" value="Tea, Coffee" aria-label="The groups, with commas between them" required><button>Collect points</button>
  </form></details>
  <p role="alert"></p>
  <footer><button type="button" data-order='{"type":"csv"}'>Save the tallies</button><button type="button" id="knn-end">End the class</button></footer>
</div>`;

export class Lecturer {
  constructor(canvas, token) {
    Object.assign(this, { canvas, token });
    canvas.root.insertAdjacentHTML("beforeend", dialog("class", "The class", `<div class="knn-class-dialog">${DIALOG}</div>`));
    canvas.find(".knn-modes").insertAdjacentHTML("afterbegin", '<button type="button" id="knn-class-button" data-opens="class" hidden></button>');
    canvas.find(".knn-side").insertAdjacentHTML("afterbegin", `
      <section class="knn-poll" aria-label="The class's answers" hidden><div data-class="card"></div><div class="knn-steps" data-class="buttons"></div></section>`);
    this.dialog = canvas.find("#knn-class");
    canvas.root.addEventListener("knn-class", () => this.start());
    canvas.root.addEventListener("click", ({ target, detail }) => {
      const { order } = target.closest("[data-order]")?.dataset ?? {};
      if (order && detail < 2) this.order(JSON.parse(order));
    });
    this.dialog.addEventListener("submit", (event) => this.submit(event));
    onceConfirmed(canvas.find("#knn-end"), "End it, and forget its answers?", () => this.order({ type: "end" }));
    if (stored("sessionStorage", LEADS) && stored("localStorage", KEPT)) this.connect();
  }

  // A class that this browser has not ended is taken up again.
  start() {
    if (!this.line) this.connect();
    this.say("");
    if (!this.dialog.open) this.dialog.showModal();
  }

  connect() {
    this.kept = stored("localStorage", KEPT) ?? { secret: newSecret(), record: "{}" };
    store("sessionStorage", LEADS, true);
    const address = location.origin + location.pathname;
    this.line = new Line("lead", {
      hello: () => JSON.stringify({ secret: this.kept.secret, token: this.token, address, record: JSON.parse(this.kept.record) }),
      onMessage: (message) => this.receive(message),
      onDrop: () => {},
      pause: () => 500,
    });
  }

  order(order) {
    this.ordered = order.type;
    if (!this.line?.send(order)) this.say("The lab is not answering. Try again once it is back.");
  }

  submit(event) {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.target, event.submitter));
    const features = [1, 2].map((one) => ({ name: fields[`name${one}`]?.trim(), low: Number(fields[`low${one}`]), high: Number(fields[`high${one}`]) }));
    this.order(event.target.id === "knn-ask" ? { type: "ask", ...fields } : { type: "collect", features, groups: fields.groups });
  }

  say(text) {
    this.dialog.querySelector("[role=alert]").textContent = text;
    if (text && !this.dialog.open) this.canvas.tell(text);
  }

  receive({ invitation, html, taps, record, problem, done, over, moved }) {
    if (invitation) this.fill({ invitation });
    if (problem) this.say(problem);
    if (done) download(`\ufeff${done}`, "tallies.csv");
    else if (done === "" && ["ask", "collect"].includes(this.ordered)) {
      this.dialog.close();
      this.canvas.find("#knn-ask").reset();
    }
    if (over || moved) this.stop(over ?? "The class now follows another tab.", Boolean(over));
    if (!html) return;
    this.fill(html);
    this.show(true, html.count, taps);
    if (record === this.kept.record && stored("localStorage", KEPT)) return;
    this.kept.record = record;
    if (!store("localStorage", KEPT, this.kept)) this.say("This browser cannot keep the class's answers. Save the tallies before any restart.");
  }

  fill(html) {
    for (const [name, content] of Object.entries(html)) {
      const element = this.canvas.find(`[data-class=${name}]`);
      if (element.shownHtml !== content) element.innerHTML = element.shownHtml = content;
    }
  }

  show(isOn, count, taps) {
    const { canvas } = this;
    Object.assign(canvas.find("#knn-class-button"), { hidden: !isOn, textContent: `Class: ${count}` });
    canvas.find(".knn-poll").hidden = !isOn || !canvas.find("[data-class=card]").shownHtml;
    if (taps.length || canvas.marks.length) canvas.mark(taps);
  }

  stop(reason, forgets) {
    this.line.close();
    this.line = null;
    store("sessionStorage", LEADS);
    if (forgets) store("localStorage", KEPT);
    this.dialog.close();
    this.show(false, 0, []);
    this.canvas.tell(reason);
  }
}
