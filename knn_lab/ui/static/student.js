// A student's page: it follows the class, sends answers, and can turn into a lab of the student's own.

import { Canvas } from "./main.js";
import { Panel } from "./panel.js";
import { Line, beside, converse, newSecret, store, stored } from "./sockets.js";

const code = new URL(location.href).searchParams.get("class").trim().toUpperCase();
const KEPT = "knnLabStudent"; // For one class at a time: a made-up name for this device, and its last answer.
const [PHONE, DARK] = ["(max-width: 640px)", "(prefers-color-scheme: dark)"].map((query) => matchMedia(query));

const BAR = `
<header>
  <span role="status">Joining…</span>
  <button type="button" id="knn-recent-work" hidden>Recent work</button>
  <button type="button" id="knn-explore-copy" hidden>Explore a copy</button>
  <button type="button" id="knn-follow" class="knn-primary" hidden>Back to the class</button>
</header>
<div class="knn-task"></div><p role="alert"></p>`;

class Student {
  parts = {}; // of the class's picture
  isFollowing = true;

  constructor() {
    const kept = stored("localStorage", KEPT);
    this.kept = kept?.code === code ? kept : { code, device: newSecret() };
    store("localStorage", KEPT, this.kept);
    this.canvas = new Canvas(beside("plotly.min.js"), { isGuest: true, hasPanel: true });
    this.bar = Object.assign(document.createElement("section"), { className: "knn-lab knn-student", innerHTML: BAR });
    document.querySelector("main").append(this.bar, this.canvas.root);
    document.body.prepend(new Panel(this.canvas).element);
    new ResizeObserver(() => document.body.style.setProperty("--above", `${this.bar.offsetHeight}px`)).observe(this.bar);
    this.watch();
    this.setFollowing(true);
    this.join();
  }

  find(selector) {
    return this.bar.querySelector(selector);
  }

  watch() {
    const { canvas } = this;
    this.find("#knn-explore-copy").onclick = () => this.line.send({ type: "copy" });
    this.find("#knn-follow").onclick = () => this.setFollowing(true);
    this.find("#knn-recent-work").onclick = () => canvas.openDialog("recent");
    this.find(".knn-task").onclick = ({ target }) => {
      const { value } = target.closest("[data-value]")?.dataset ?? {};
      if (value) this.answer([Number(value)]);
    };
    this.find(".knn-task").onsubmit = (event) => {
      event.preventDefault();
      this.answer([...event.target.querySelectorAll("input, select")].map(({ value }) => Number(value)));
    };
    canvas.find(".knn-maps").addEventListener("click", (event) => {
      const pixel = canvas.plane.pixelOf(event);
      if (this.isFollowing && this.parts.class?.takes_taps && canvas.plane.isInside(pixel)) this.answer(canvas.plane.placeOf(pixel));
    });
    // A phone that has slept may hold a socket that is dead without knowing it.
    document.addEventListener("visibilitychange", () => document.hidden || this.join());
    for (const query of [PHONE, DARK]) query.onchange = () => this.join();
  }

  join() {
    if (this.isOver) return;
    this.line?.close();
    const layout = (PHONE.matches ? "phone" : "wide") + (DARK.matches ? " dark" : "");
    this.line = new Line("follow", {
      hello: () => {
        this.isFresh = true;
        return JSON.stringify({ code, device: this.kept.device, layout });
      },
      onMessage: (message) => this.receive(message),
      onDrop: () => this.drawBar(this.waitsBecause ?? "Reconnecting…"),
      pause: () => 500 + 2000 * Math.random(), // so that a whole class does not come back at once
    });
  }

  receive({ parts, task, kept, refused, copy, wait, over }) {
    this.waitsBecause = wait;
    if (parts) this.show(parts);
    if (task !== undefined) this.confirm(task, kept, refused);
    if (copy) this.explore(copy);
    if (over) {
      this.isOver = true;
      this.line.close();
      store("localStorage", KEPT);
      this.parts = { ...this.parts, class: { excuse: over }, "html:class": "" };
    }
    this.drawBar(wait);
  }

  show(parts) {
    const before = this.parts.class;
    this.parts = { ...(this.isFresh ? {} : this.parts), ...parts };
    // A question is about the class's scene, so it calls an explorer back.
    const { task, may_copy } = this.parts.class;
    if (!this.isFollowing && task && !may_copy && (task !== before?.task || before.may_copy)) this.setFollowing(true);
    const shown = this.isFollowing && this.parts.state && this.draw(this.isFresh || !this.canvas.parts.state ? null : parts);
    this.isFresh = false;
    Promise.resolve(shown).then(() => this.line.send({ type: "seen" }));
    // A restarted server may not have had the last answer yet.
    if (this.kept.task === this.parts.class.task && !this.isCounted) this.send();
  }

  // Without changes, the whole picture.
  draw(changes) {
    const { canvas, parts } = this;
    const gone = Object.fromEntries(Object.keys(changes ? {} : canvas.parts).map((name) => [name, null]));
    canvas.receive({ parts: { ...gone, ...(changes ?? parts) }, serial: 0, acknowledged: Infinity, updates: [], progress: 1, isStandIn: true });
    return canvas.queue;
  }

  answer(value) {
    Object.assign(this.kept, { task: this.parts.class.task, value });
    store("localStorage", KEPT, this.kept);
    [this.isCounted, this.refusal] = [false, ""];
    this.send();
    this.drawBar();
  }

  send() {
    this.line.send({ type: "answer", task: this.kept.task, value: this.kept.value });
  }

  // The server says what it has from this device, on joining and after each answer.
  confirm(task, value, refused) {
    if (refused) [this.refusal, this.kept.task, this.kept.value] = [{ task, text: refused }, this.counted?.task, this.counted?.value];
    else if (value) this.counted = { task, value };
    else this.counted = null;
    if (value && this.kept.task !== task) Object.assign(this.kept, this.counted);
    this.isCounted = Boolean(this.counted) && String([this.counted.task, this.counted.value]) === String([this.kept.task, this.kept.value]);
    store("localStorage", KEPT, this.kept);
  }

  drawBar(trouble) {
    const { task, excuse, may_copy, takes_taps } = this.parts.class ?? {};
    const [box, html] = [this.find(".knn-task"), this.parts["html:class"] ?? ""];
    if (box.shown !== task + html) [box.innerHTML, box.shown] = [html, task + html];
    const value = task && this.kept.task === task ? this.kept.value : null;
    for (const button of box.querySelectorAll("[data-value]")) button.setAttribute("aria-pressed", Number(button.dataset.value) === value?.[0]);
    box.querySelectorAll("input, select").forEach((field, place) => {
      if (value && !field.value && field !== document.activeElement) field.value = value[place];
    });
    const isOpen = takes_taps || box.querySelector("button:enabled");
    const receipt = value && (this.isCounted ? `✓ Counted.${isOpen ? " You can still change it." : ""}` : "Sending…");
    this.find("[role=alert]").textContent = (this.refusal?.task === task && this.refusal?.text) || receipt || "";
    this.find("[role=status]").textContent = trouble ?? (excuse || (this.isFollowing ? "Following the class" : "Your own copy"));
    this.find("#knn-explore-copy").hidden = !this.isFollowing || !may_copy || Boolean(trouble);
    this.find("#knn-follow").hidden = this.isFollowing || this.isOver;
    this.find("#knn-recent-work").hidden = this.isFollowing;
    document.body.classList.toggle("knn-without-picture", this.isFollowing && !this.parts.state);
    const tap = this.isFollowing && value?.length === 2 && { mode: "markers", x: [value[0]], y: [value[1]], marker: { symbol: "x", size: 18, color: "#E5383B" } };
    if (tap || this.canvas.marks.length) this.canvas.mark(tap ? [tap] : []);
  }

  explore(form) {
    const { canvas } = this;
    this.own?.close();
    this.setFollowing(false);
    let isFirst = true;
    canvas.link.report({ type: "open", form });
    this.own = converse(canvas, newSecret(), (frame) => {
      const gone = Object.fromEntries(Object.keys(isFirst ? canvas.parts : {}).map((name) => [name, null]));
      isFirst = false;
      if (!this.isFollowing) return canvas.receive({ ...frame, is_host_behind: false, parts: { ...gone, ...frame.parts } });
      // Back in the class, the lab stays only until all its work is stored.
      canvas.keep(frame);
      if (frame.is_stored && frame.acknowledged >= canvas.link.count) this.leaveOwnLab();
    });
  }

  leaveOwnLab() {
    this.own.close();
    this.canvas.link.disconnect();
  }

  setFollowing(isOn) {
    const { canvas } = this;
    if (isOn && this.own) canvas.link.report({ type: "rest" });
    canvas.records.highlight(null);
    this.isFollowing = canvas.link.isMuted = document.body.classList.toggle("knn-following", isOn);
    for (const part of canvas.root.querySelectorAll(".knn-plane, .knn-board, .knn-top, .knn-k, .knn-fields, .knn-chart")) part.inert = isOn;
    if (isOn && this.parts.state) this.draw(null);
    this.drawBar(this.parts.class ? undefined : "Joining…");
  }
}

new Student();
