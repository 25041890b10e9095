// What the browser keeps: each tab's own work, and the pieces listed as Recent work. The server says what a piece is.

import { openDatabase, takeFormat1, textOf, transact } from "./database.js";

export const MAX_PIECES = 100;
const WARN_FROM = 90;
const MAX_TABS = 20;
const MAX_ATTEMPTS = 3;

const randomKey = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
const latest = (forms, time) => [...forms].sort((a, b) => b[time] - a[time] || b.used - a.used);
const whole = (key, head, when, name) => ({ key, head, when, name, detail: "Open it to see it", isWhole: true });

export class Store {
  tab = { key: randomKey(), when: 0, upTo: 0, attempts: 0 }; // with its form, once it has one
  texts = {}; // of that form's data
  unanswered = []; // the gestures that the last page in this tab left behind
  inherited = []; // [key, form] for what an earlier release stored
  coincidences = new Set(); // pieces that this page's work happened to equal, and must not replace
  waiting = [];
  queue = Promise.resolve();

  // `tell` takes a sentence for the user, and whether it is a warning. `name` keeps labs on one origin apart.
  // A guest, such as a frame in a course page, adds to Recent work but has no tab to take up or to leave.
  constructor(tell, { name, isGuest }) {
    Object.assign(this, { tell, name, isGuest, tabKey: `knnLabTab${name}`, gesturesKey: `knnLabGestures${name}` });
    this.ready = isGuest ? Promise.resolve() : this.load().catch(() => this.fail());
  }

  fail() {
    this.tell("This browser cannot keep your work. Make room in Recent work, or save a scene file under Share.", true);
  }

  // Runs `work` after all that was asked before it.
  transact(work) {
    const result = this.queue.then(async () => transact(await this.database(), work));
    this.queue = result.catch(() => {});
    return result;
  }

  async database() {
    if (this.opened) return this.opened;
    const opened = await openDatabase(this.name);
    opened.onclose = opened.onversionchange = () => {
      opened.close();
      this.opened = null;
      this.tell("This browser's storage was cleared, and Recent work with it. What you do next is kept again.", true);
    };
    return (this.opened = opened);
  }

  async load() {
    if (!this.name) await takeFormat1((tab, { text, when }) => {
      this.inherited.push([tab, text]);
      return this.transact(async (shelves) => {
        await shelves.put("tabs", { key: tab, head: text, when, used: when, upTo: 0, attempts: 0 });
        await shelves.put("pieces", whole(tab, text, when, "Work from an earlier release"));
      });
    });
    // Only a page that has gone leaves its gestures. A duplicated tab finds none, and so gets a key of its own.
    const [earlierKey, left] = [sessionStorage[this.tabKey], JSON.parse(sessionStorage[this.gesturesKey] ?? "null")];
    this.stay();
    if (left && earlierKey) this.tab.key = earlierKey;
    sessionStorage[this.tabKey] = this.tab.key;
    await this.transact(async (shelves) => {
      const tabs = await shelves.all("tabs");
      this.source = tabs.find(({ key }) => key === earlierKey) ?? latest(tabs, "when")[0];
      if (this.source) [this.tab, this.texts] = [{ ...this.source, key: this.tab.key }, await shelves.texts(this.source)];
      for (const { key } of latest(tabs, "used").slice(MAX_TABS)) if (key !== this.source.key) await shelves.remove("tabs", key);
    });
    if (this.source?.key !== earlierKey) this.tab.upTo = 0;
    this.unanswered = (left ?? []).filter(([number]) => number > this.tab.upTo);
  }

  // A page that is closing cannot wait for the database.
  leave(gestures) {
    try {
      if (!this.isGuest) sessionStorage[this.gesturesKey] = JSON.stringify(gestures);
    } catch {
      // Storage is off or full. The next page starts from the stored form alone.
    }
  }

  stay() {
    if (!this.isGuest) sessionStorage.removeItem(this.gesturesKey);
  }

  // The tab's work, for a new session. Work that has never got an answer may be what stops the server.
  async offer() {
    const isAbandoned = Boolean(this.tab.head) && this.tab.attempts >= MAX_ATTEMPTS;
    if (isAbandoned) {
      await this.setAside();
      this.tell("Your last work did not open after several tries. It is set aside in Recent work.", true);
    }
    const { head, data, upTo } = this.tab;
    if (!head) return { upTo, isAbandoned };
    this.tab.attempts++;
    await this.transact((shelves) => this.putTab(shelves, { ...this.tab, used: Date.now() }, this.texts)).catch(() => {});
    return { upTo, stored: textOf(this.tab, this.texts), held: data ?? [] };
  }

  async putTab(shelves, tab, texts) {
    if (!this.isGuest) await shelves.put("tabs", tab, texts);
  }

  setAside() {
    const [{ head, data, key, upTo }, texts] = [this.tab, this.texts];
    this.tab = { key, upTo, when: 0, attempts: 0 };
    return this.transact(async (shelves) => {
      const isListed = (await shelves.all("pieces")).some((piece) => piece.isWhole && piece.head === head);
      if (!isListed) await shelves.put("pieces", { ...whole(randomKey(), head, Date.now(), "Set aside"), data }, texts);
      for (const tab of await shelves.all("tabs")) {
        if (tab.head === head && String(tab.data) === String(data)) await shelves.remove("tabs", tab.key);
      }
    }).catch(() => this.fail());
  }

  // Resolves once these updates from the server, and all before them, are stored or have failed.
  keep(updates) {
    for (const update of updates) {
      if (update.set_aside) this.setAside();
      const texts = { ...this.texts, ...update.data };
      const when = update.is_change ? Date.now() : this.tab.when;
      this.tab = { pieces: this.tab.pieces, ...update.tab, key: this.tab.key, when, used: Date.now(), upTo: update.up_to, attempts: 0 };
      this.texts = Object.fromEntries(update.tab.data.map((key) => [key, texts[key]]));
      // During a drag, updates come faster than they can be written, and share a transaction.
      if (this.waiting.push({ ...update, tab: this.tab, texts }) === 1) this.writeWaiting();
    }
    return this.queue;
  }

  writeWaiting() {
    let updates;
    this.transact(async (shelves) => {
      updates = this.waiting.splice(0);
      const notices = [];
      for (const { pieces, texts, taken_over } of updates) {
        const older = await Promise.all(taken_over.map((key) => shelves.remove("pieces", key)));
        for (const piece of pieces) notices.push(await this.keepPiece(shelves, piece, texts, older[0]?.when));
      }
      await this.putTab(shelves, updates.at(-1).tab, updates.at(-1).texts);
      return notices.filter(Boolean).at(-1);
    }).then(
      (notice) => notice && this.tell(notice),
      () => {
        if (!updates) this.waiting = [];
        this.fail();
      },
    );
  }

  // Returns what the user should be told, if anything.
  async keepPiece(shelves, { replaces, has_left, ...piece }, texts, when = Date.now()) {
    const isEdit = replaces && replaces !== piece.key;
    const earlier = isEdit && !this.coincidences.has(replaces) && (await shelves.get("pieces", replaces));
    // What another tab shows, or showed when it closed, is that tab's to replace.
    const isShared = earlier && (await shelves.all("tabs")).some((tab) => tab.key !== this.tab.key && tab.pieces?.includes(replaces));
    if (earlier && !isShared) await shelves.remove("pieces", replaces);
    const stored = await shelves.get("pieces", piece.key);
    if (!stored) await shelves.put("pieces", { ...piece, when, title: earlier?.title }, texts);
    if (stored && replaces !== piece.key) this.coincidences.add(piece.key);
    else if (!has_left) this.coincidences.delete(piece.key);
    const warning = !stored && (!earlier || isShared) && (await makeRoom(shelves, piece.key));
    return warning || (has_left && `“${nameOf(stored ?? piece)}” is kept in Recent work.`);
  }

  async pieces() {
    return latest(await this.transact((shelves) => shelves.all("pieces")), "when");
  }

  textOf(piece) {
    return this.transact(async (shelves) => textOf(piece, await shelves.texts(piece)));
  }

  rename(key, title) {
    return this.transact(async (shelves) => {
      const piece = await shelves.get("pieces", key);
      if (piece) await shelves.put("pieces", { ...piece, title, isNextToGo: false });
    });
  }

  // One piece or, without a key, all. A closed tab's copy goes too, or a new tab would bring it back.
  forget(key) {
    return this.transact(async (shelves) => {
      for (const piece of await shelves.all("pieces")) if (!key || piece.key === key) await shelves.remove("pieces", piece.key);
      for (const tab of await shelves.all("tabs")) if (!key || tab.pieces?.includes(key)) await shelves.remove("tabs", tab.key);
    });
  }
}

export const nameOf = (piece) => piece.title || piece.name;

// Only a piece that an earlier warning has named is ever dropped.
async function makeRoom(shelves, newest) {
  let pieces = latest(await shelves.all("pieces"), "when").reverse();
  for (const piece of pieces.filter(({ isNextToGo }) => isNextToGo).slice(0, Math.max(pieces.length - MAX_PIECES, 0))) {
    await shelves.remove("pieces", piece.key);
    pieces = pieces.filter((other) => other !== piece);
  }
  if (pieces.length < WARN_FROM) return null;
  if (pieces.length < MAX_PIECES) return `Recent work holds ${pieces.length} of ${MAX_PIECES}. Once it is full, the oldest makes way.`;
  const isPrized = ({ title, is_lesson }) => Boolean(title || is_lesson);
  const order = pieces.filter(({ key }) => key !== newest).sort((a, b) => isPrized(a) - isPrized(b));
  const next = order.slice(0, pieces.length - MAX_PIECES + 1);
  for (const piece of next) await shelves.put("pieces", { ...piece, isNextToGo: true });
  const dated = (piece) => `“${nameOf(piece)}” of ${new Date(piece.when).toLocaleDateString()}`;
  return `Recent work is full. Next to go: ${next.slice(0, 3).map(dated).join(", ")}${next.length > 3 ? " and more" : ""}.`;
}
