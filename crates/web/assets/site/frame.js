// What a published page adds around the workbench, before that starts.

import { linkTo } from "../app/link.js";
import { el } from "../report/dom.js";
import { edition } from "./edition.js";
import { EngineWorker } from "./engine.js";
import { acceptDrops } from "./opening.js";
import { loadFirstPart, loadWhole } from "./parts.js";
import { askWorkers } from "./transport.js";

const IDLE_MILLISECONDS = 500;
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

/** @returns {Promise<void>} */
async function whenIdle() {
  do await new Promise((wake) => setTimeout(wake, IDLE_MILLISECONDS));
  while (EngineWorker.busy > 0 || performance.now() - EngineWorker.lastChange < IDLE_MILLISECONDS);
}

// The rest of the engine and the copy for offline use wait, so as not to slow the first answer. The site works without
// the copy, and a request reports an engine that did not load.
loadFirstPart()
  .then(whenIdle)
  .then(loadWhole)
  .then(() => (offline ? navigator.serviceWorker?.register(offline) : null))
  .catch(() => {});
