// The browser's end of the channel: number each gesture, keep one batch in flight, resend until acknowledged.

import { randomName } from "./store.js";

const RESEND_MS = 700;
const REST_MS = 140;

export class Link {
  client = randomName();
  log = []; // [number, gesture] for all that the stored copy lacks, so that a new server can catch up
  count = 0;
  sent = 0;
  acknowledged = 0;
  seen = 0;
  attempt = 0;
  lastInput = 0;

  constructor(store, screen, onReport) {
    Object.assign(this, { store, screen, onReport });
    // A restarted server ignores a fragment until the whole page has run, which Streamlit does not always ask for.
    const app = document.querySelector("[data-testid=stApp]");
    const wake = () => app.dataset.testConnectionState === "CONNECTED" && document.querySelector(".st-key-wake button")?.click();
    new MutationObserver(wake).observe(app, { attributeFilter: ["data-test-connection-state"] });
  }

  // With `merge`, an unsent gesture of the same kind and stroke gives way to this one.
  report(gesture, merge = false) {
    const [number, last] = this.log.at(-1) ?? [];
    if (merge && number > this.sent && last.type === gesture.type && last.stroke === gesture.stroke) {
      this.log.pop();
      if (gesture.to) gesture.at = last.at;
    }
    this.log.push([++this.count, gesture]);
    this.onReport();
    if (gesture.type !== "rest") this.lastInput = performance.now();
    this.flush();
  }

  resume(log) {
    [this.log, this.count] = [log, log.at(-1)?.[0] ?? 0];
  }

  forget(upTo) {
    this.log = this.log.filter(([number]) => number > upTo);
  }

  // Says whether the frame is news, and meant for this page.
  accept(frame) {
    if (frame.session !== this.session) {
      Object.assign(this, { session: frame.session, isGreeted: false, seen: 0, acknowledged: 0 });
      this.log.push([++this.count, { type: "resize" }]);
      this.send();
    }
    if (frame.client !== this.client || frame.serial <= this.seen) return false;
    Object.assign(this, { isGreeted: true, seen: frame.serial, acknowledged: frame.acknowledged, isPending: frame.pending });
    this.restAt = Math.max(this.lastInput + REST_MS, performance.now() + frame.pause * 1000);
    this.flush();
    return true;
  }

  flush() {
    if (!this.isGreeted || this.acknowledged < this.sent) return;
    clearTimeout(this.timer);
    if (this.count > this.acknowledged) this.send();
    else if (this.isPending) {
      this.timer = setTimeout(() => this.report({ type: "rest" }), this.restAt - performance.now());
    }
  }

  send(wait = RESEND_MS) {
    const { session, client, seen } = this;
    const gestures = this.log.filter(([number]) => number > this.acknowledged);
    const stored = this.isGreeted ? null : this.store.text;
    this.sent = this.count;
    this.setState("batch", { session, client, seen, gestures, stored, screen: this.screen(), attempt: ++this.attempt });
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.send(Math.min(wait * 1.5, 3000)), wait + (stored?.length ?? 0) / 5000);
  }
}
