// The rules to read, and the button that publishes them as one file.

import { Panel, download } from "../app/panel.js";
import { el, fill } from "../report/dom.js";
import { codeBlock } from "../report/report.js";

const EDITION = /(<script type="application\/json" id="edition">)[^<]*/;

/** @param {import("../app/main.js").Visit} visit @returns {Promise<any>} */
export async function sourcesPage({ link, ask }) {
  const { files } = await ask({ command: "sources", ...link.rules });
  const file = ([name, text], place) => {
    // A game has many files, so each is drawn when it is opened.
    const body = el("div");
    const ontoggle = () => fill(body, codeBlock(text));
    return el("details", { ontoggle, open: place === 0 }, el("summary", {}, name.replace(/^bundled:/, "")), body);
  };
  const back = el("a", { href: link.beside("rules") }, "‹ Back");
  return [
    el("header", { class: "heading" }, back, el("h1", {}, "The rules")),
    el("div", { class: "card sources" }, files.map(file)),
  ];
}

/** @param {import("../app/main.js").Visit} visit @param {string} title @returns {HTMLElement} */
export function publisher({ link, signal }, title) {
  const panel = new Panel(signal);
  const onclick = () =>
    panel.run(async (ask) => {
      const { page, engine } = await ask({ command: "blank_edition" });
      const subject = { ...(await ask({ command: "portable", ...link.rules })), set: link.rules.set };
      // Without a `<`, no text in the data can end its element.
      const json = JSON.stringify({ engine, subject }).replaceAll("<", "\\u003c");
      const name = `${title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60)}.html`;
      download(
        name,
        page.replace(EDITION, (_, tag) => tag + json),
        "text/html",
      );
      return el("p", { class: "note" }, `Saved as ${name}.`);
    });
  panel.node.className = "outcome";
  return el(
    "section",
    { class: "shelf publisher" },
    el("h2", {}, "Pass it on"),
    el("p", { class: "note" }, "One file holds these calculators and fights, and works in a browser with no install."),
    el("div", {}, el("button", { type: "button", onclick }, "Publish as one file")),
    panel.node,
  );
}
