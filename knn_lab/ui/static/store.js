// The saved form, kept in the browser. Each tab has its own; a new tab starts from the latest.

const KEPT_TABS = 12;
const SMALL = 1e6;
export const randomName = () => crypto.getRandomValues(new Uint32Array(2)).join("-");
const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

export class Store {
  text = null;
  unanswered = [];

  constructor(onFailure) {
    this.onFailure = onFailure;
    this.ready = this.open().catch(onFailure);
  }

  async open() {
    this.tab = sessionStorage.knnLabTab ??= randomName();
    const opening = indexedDB.open("knn-lab", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("tabs").createIndex("when", "when");
    const database = await done(opening);
    const tabs = database.transaction("tabs", "readwrite").objectStore("tabs");
    const oldestFirst = await done(tabs.index("when").getAllKeys());
    const from = oldestFirst.includes(this.tab) ? this.tab : oldestFirst.at(-1);
    if (from) this.text = (await done(tabs.get(from))).text;
    for (const tab of oldestFirst.slice(0, -KEPT_TABS)) if (tab !== from) tabs.delete(tab);
    if (sessionStorage.knnLabLeft) [this.text, this.unanswered] = JSON.parse(sessionStorage.knnLabLeft);
    sessionStorage.removeItem("knnLabLeft");
    this.database = database;
    if (this.text) this.write();
  }

  // A page that is closing cannot wait for the database.
  leave(unanswered) {
    if (this.database && (this.text ?? "").length < SMALL) sessionStorage.knnLabLeft = JSON.stringify([this.text, unanswered]);
  }

  keep(text) {
    this.text = text;
    if (this.isWriting) this.isStale = true;
    else if (this.database) this.write();
  }

  write() {
    [this.isWriting, this.isStale] = [true, false];
    const transaction = this.database.transaction("tabs", "readwrite");
    transaction.objectStore("tabs").put({ text: this.text, when: Date.now() }, this.tab);
    transaction.oncomplete = transaction.onabort = () => {
      this.isWriting = false;
      if (transaction.error) this.onFailure();
      else if (this.isStale) this.write();
    };
    transaction.commit();
  }
}
