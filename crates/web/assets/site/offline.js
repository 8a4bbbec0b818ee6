// The service worker, which keeps a copy of the site for when there is no connection.

/** `publish` fills this in. */
const STOCK = { version: "", paths: [""] };
/** @type {any} */
const service = self;
/** Other sites on the same host share its caches. */
const OWNER = `theorycraft ${service.registration.scope} `;

service.addEventListener("install", (event) => {
  // The browser's own cache may hold the pages of an older version.
  const requests = STOCK.paths.map((path) => new Request(path, { cache: "no-cache" }));
  const stored = caches.open(OWNER + STOCK.version).then((cache) => cache.addAll(requests));
  event.waitUntil(stored.then(() => service.skipWaiting()));
});

service.addEventListener("activate", (event) => {
  const isOutdated = (name) => name.startsWith(OWNER) && name !== OWNER + STOCK.version;
  const cleared = caches
    .keys()
    .then((names) => Promise.all(names.filter(isOutdated).map((name) => caches.delete(name))));
  event.waitUntil(cleared.then(() => service.clients.claim()));
});

service.addEventListener("fetch", (event) => {
  const page =
    event.request.url.replace(/[?#].*/s, "") === `${service.registration.scope}index.html` ? "./" : event.request;
  const copy = async () => (await caches.match(page, { cacheName: OWNER + STOCK.version })) ?? Response.error();
  event.respondWith(fetch(event.request).catch(copy));
});
