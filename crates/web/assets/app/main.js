// Shows the page that the address names. Leaving a page cancels its work.

import { el, fill } from "../report/dom.js";
import { sourcesPage } from "../site/sources.js";
import { currentLink } from "./link.js";
import { Panel } from "./panel.js";
import { browserStore } from "./storage.js";
import { withdrawUndo } from "./undo.js";
import { Refusal } from "./api.js";
import { auditPage, homePage, rulesPage } from "./overview.js";
import { calcPage } from "./calc.js";
import { editorPage } from "./editor.js";
import { playPage } from "./play.js";

/** @typedef {{link: import("./link.js").Link, signal: AbortSignal, ask: import("./panel.js").Ask}} Visit */

const PAGES = new Map(
  Object.entries({
    home: homePage,
    rules: rulesPage,
    audit: auditPage,
    calc: calcPage,
    editor: editorPage,
    play: playPage,
    sources: sourcesPage,
  }),
);
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let visit = new AbortController();

async function show() {
  visit.abort();
  withdrawUndo();
  visit = new AbortController();
  const [link, signal] = [currentLink(), visit.signal];
  const panel = new Panel(signal);
  panel.node.className = "page";
  fill(main, panel.node);
  await panel.run((ask) => {
    const unknown = { message: "this link is not one that this version knows", hints: ["start from the home page"] };
    const page = PAGES.get(link.page);
    if (!page) throw new Refusal([unknown]);
    return page({ link, signal, ask });
  });
  if (panel.node.dataset.state === "failed" && (link.get("rules") || link.get("text"))) {
    panel.node.append(el("a", { class: "button", href: link.beside("editor") }, "Open in the editor"));
  }
  if (!signal.aborted)
    document.title = [main.querySelector("h1")?.textContent, "Theorycraft"].filter(Boolean).join(" · ");
}

/** @param {string | undefined} theme */
function wear(theme) {
  if (theme) browserStore.set("theme", (document.documentElement.dataset.theme = theme));
}

document.getElementById("theme")?.addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  wear((document.documentElement.dataset.theme ?? system) === "dark" ? "light" : "dark");
});
addEventListener("hashchange", () => {
  main.focus();
  scrollTo(0, 0);
  show();
});
addEventListener("pagehide", () => visit.abort());
addEventListener("pageshow", (event) => event.persisted && show());
wear(browserStore.get("theme"));
show();
