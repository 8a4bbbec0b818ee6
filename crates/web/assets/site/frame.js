// What a published page adds around the workbench, before that starts.

import { linkTo } from "../app/link.js";
import { el } from "../report/dom.js";
import { edition } from "./edition.js";
import { loadEngine } from "./engine.js";
import { acceptDrops } from "./opening.js";
import { askWorkers } from "./transport.js";

const { subject, manual, offline } = edition ?? {};

if (subject) {
  const settings = Object.entries(subject.set ?? {}).map(([name, value]) => [`set.${name}`, value]);
  const start = linkTo("rules", { rules: subject.rules[0], ...Object.fromEntries(settings) });
  document.querySelector(".brand")?.setAttribute("href", start);
  if (location.hash.length <= 2) history.replaceState(null, "", start);
}
if (manual) document.getElementById("theme")?.before(el("a", { href: manual }, "Manual"));
acceptDrops();
// This stands for the server's route, for scripts and the console.
Object.assign(globalThis, { theorycraft: { ask: (request) => askWorkers(request, new AbortController().signal) } });

// The copy for offline use waits, so as not to slow the first answer. The site works without it, and a request reports
// an engine that did not load.
loadEngine()
  .then(() => (offline ? navigator.serviceWorker?.register(offline) : null))
  .catch(() => {});
