// The browser's end of the channel: number each gesture, keep one batch in flight, resend after a break.

const REST_MS = 140;

export class Link {
  log = []; // [number, gesture] for all that the stored copy lacks, so that a new server can catch up
  count = 0;
  sent = 0;
  acknowledged = 0;
  seen = 0;
  lastInput = 0;
  isMuted = false; // while the canvas shows someone else's picture

  constructor(store, sight, onReport) {
    Object.assign(this, { store, sight, onReport });
  }

  // With `merge`, an unsent gesture of the same kind and stroke gives way to this one.
  report(gesture, merge = false) {
    if (this.isMuted && gesture.type !== "rest") return;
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

  // Takes up the gestures that the last page left unanswered. Their numbers go on from the stored copy's.
  resume(log, upTo) {
    [this.log, this.count] = [log, log.at(-1)?.[0] ?? upTo];
  }

  forget(upTo) {
    this.log = this.log.filter(([number]) => number > upTo);
  }

  // A session that this page has not met starts from the stored copy.
  async connect(session, transmit) {
    let greeting = {};
    if (session !== this.session) {
      const { upTo, isAbandoned, ...stored } = await this.store.offer();
      if (isAbandoned) this.log = [];
      [greeting, this.seen, this.acknowledged] = [stored, 0, upTo];
    }
    [this.offeredTo, this.transmit] = [session, transmit];
    this.log.push([++this.count, { type: "resize" }]);
    this.send(greeting);
  }

  disconnect() {
    this.transmit = null;
  }

  accept(frame) {
    Object.assign(this, { session: frame.session, seen: frame.serial, acknowledged: frame.acknowledged, isPending: frame.pending });
    this.restAt = Math.max(this.lastInput + REST_MS, performance.now() + frame.pause * 1000);
    this.flush();
  }

  flush() {
    if (!this.transmit || this.acknowledged < this.sent) return;
    clearTimeout(this.timer);
    if (this.count > this.acknowledged) this.send();
    else if (this.isPending) {
      this.timer = setTimeout(() => this.report({ type: "rest" }), this.restAt - performance.now());
    }
  }

  send(greeting = {}) {
    const gestures = this.log.filter(([number]) => number > this.acknowledged);
    this.sent = this.count;
    this.transmit({ session: this.offeredTo, seen: this.seen, gestures, ...this.sight(), ...greeting });
  }
}
