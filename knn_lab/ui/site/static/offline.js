// biome-ignore-all lint/correctness/noUndeclaredVariables: the build and the browser declare them
// The service worker, which keeps one build of the site for use offline. The build writes BUILD and FILES above this.

const SITE = `knn-lab ${registration.scope} `; // Several sites can share an origin.
const PATIENCE_MS = 3000;

addEventListener("install", (event) => {
  const requests = FILES.map((file) => new Request(file, { cache: file.startsWith(BUILD) ? "default" : "reload" }));
  event.waitUntil(caches.open(SITE + BUILD).then((cache) => cache.addAll(requests)).then(() => skipWaiting()));
});

addEventListener("activate", (event) => {
  const isOld = (name) => name.startsWith(SITE) && name !== SITE + BUILD;
  event.waitUntil(caches.keys().then((names) => Promise.all([clients.claim(), ...names.filter(isOld).map((name) => caches.delete(name))])));
});

const kept = (request) => caches.match(request, { cacheName: SITE + BUILD });

// The page itself comes from the host if that answers, since only it can tell of a newer build.
async function page() {
  const [copy, fresh] = [await kept("./"), fetch("./", { cache: "no-cache" })];
  if (!copy) return fresh;
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, copy));
  return Promise.race([fresh.then((response) => (response.ok && !response.redirected ? response : copy), () => copy), late]);
}

addEventListener("fetch", (event) => {
  const [path] = event.request.url.split(/[?#]/);
  if ([registration.scope, `${registration.scope}index.html`].includes(path)) event.respondWith(page());
  else if (FILES.includes(path.slice(registration.scope.length))) event.respondWith(kept(path).then((copy) => copy ?? fetch(event.request)));
});
