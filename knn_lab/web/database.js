// IndexedDB, as promises. A tab's work and a piece of recent work are both a form: a head, and keys into `data`.

const FORMS = ["tabs", "pieces"];

export const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

export function openDatabase(name) {
  const opening = indexedDB.open(`knn-lab-work${name}`, 1);
  opening.onupgradeneeded = () => {
    opening.result.createObjectStore("data");
    for (const shelf of FORMS) {
      opening.result.createObjectStore(shelf, { keyPath: "key" }).createIndex("data", "data", { multiEntry: true });
    }
  };
  return done(opening);
}

// A form with no `data` is whole in its head.
export const textOf = ({ head, data }, texts) => (data ? `${head}${data.map((key) => texts[key]).join(",")}]}` : head);

// One transaction. Data lasts as long as some form names it.
class Shelves {
  loosened = new Set();

  constructor(transaction) {
    this.shelf = (name) => transaction.objectStore(name);
  }

  get(name, key) {
    return done(this.shelf(name).get(key));
  }

  all(name) {
    return done(this.shelf(name).getAll());
  }

  async texts(form) {
    const keys = form.data ?? [];
    return Object.fromEntries(await Promise.all(keys.map(async (key) => [key, await this.get("data", key)])));
  }

  async put(name, form, texts = {}) {
    await this.remove(name, form.key);
    for (const key of form.data ?? []) {
      if (key in texts && !(await done(this.shelf("data").getKey(key)))) this.shelf("data").put(texts[key], key);
    }
    this.shelf(name).put(form);
  }

  async remove(name, key) {
    const form = await this.get(name, key);
    for (const data of form?.data ?? []) this.loosened.add(data);
    if (form) this.shelf(name).delete(key);
    return form;
  }

  async sweep() {
    for (const key of this.loosened) {
      const counts = await Promise.all(FORMS.map((name) => done(this.shelf(name).index("data").count(key))));
      if (!counts.some(Boolean)) this.shelf("data").delete(key);
    }
  }
}

// All of `work` is stored, or none of it.
export async function transact(database, work) {
  const transaction = database.transaction([...FORMS, "data"], "readwrite");
  const ended = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  const shelves = new Shelves(transaction);
  const working = work(shelves).then((result) => shelves.sweep().then(() => result));
  working.catch(() => transaction.error || transaction.abort()).catch(() => {});
  return (await Promise.all([working, ended]))[0];
}

// Format 1 had a database of its own, with a whole form for each tab. A page of that release may still have it open.
export async function takeFormat1(keep) {
  const opening = indexedDB.open("knn-lab");
  opening.onupgradeneeded = () => opening.transaction.abort();
  const old = await done(opening).catch(() => null);
  if (!old) return;
  const tabs = (mode) => old.transaction("tabs", mode).objectStore("tabs");
  for (const key of await done(tabs().getAllKeys())) {
    const record = await done(tabs().get(key));
    if (record) await keep(key, record);
    await done(tabs("readwrite").delete(key));
  }
  old.close();
}
