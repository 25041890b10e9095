// The saved form, kept in the browser. Each tab has its own; a new tab starts from the latest.

const KEPT_TABS = 12;
export const randomName = () => crypto.getRandomValues(new Uint32Array(2)).join("-");
const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

export class Store {
  text = null;

  constructor(onFailure) {
    this.onFailure = onFailure;
    this.ready = this.open().catch(onFailure);
  }

  async open() {
    this.tab = sessionStorage.knnLabTab ??= randomName();
    const opening = indexedDB.open("knn-lab", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("tabs").createIndex("when", "when");
    this.database = await done(opening);
    const tabs = this.database.transaction("tabs", "readwrite").objectStore("tabs");
    const oldestFirst = await done(tabs.index("when").getAllKeys());
    const from = oldestFirst.includes(this.tab) ? this.tab : oldestFirst.at(-1);
    if (from) this.text = (await done(tabs.get(from))).text;
    for (const tab of oldestFirst.slice(0, -KEPT_TABS)) if (tab !== from) tabs.delete(tab);
    if (from && from !== this.tab) this.write();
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
