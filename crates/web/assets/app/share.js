// The buttons under an answer, which share exactly that answer.

import { copyButton, el, fill } from "../report/dom.js";
import { ask } from "./api.js";
import { diagnosticsOf, download, drawDiagnostic } from "./panel.js";

/** `files` are the names and texts of the user's own files that the report was worked out from.
 * @typedef {{report: import("../report/report.js").Report, files?: [string, string][]}} Answer */

const DATA = '<script type="application/json" id="data">';

/** Nothing is worked out again, since the rules or the inputs may have changed meanwhile.
 * @param {string} title @param {object} data What `standalone.js` draws. */
async function savePage(title, data) {
  const { page, version } = await ask({ command: "blank_page" }, AbortSignal.timeout(30_000));
  // Without a `<`, no text in the data can end its element.
  const json = JSON.stringify({ ...data, title, version }).replaceAll("<", "\\u003c");
  const filled = page.replace(`${DATA}null`, () => DATA + json);
  download(`${title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60)}.html`, filled, "text/html");
}

/** Call this before asking, so that it holds the link of the question. The result makes the buttons for one answer,
 * or for two that are compared under their names.
 * @param {import("./link.js").Link} link @param {string} title
 * @returns {(answers: Answer[], names?: string[]) => HTMLElement} */
export function sharer(link, title) {
  const command = link.address;
  return (answers, names) => {
    const [report, other] = answers.map((answer) => answer.report);
    const files = [...new Map(answers.flatMap((answer) => answer.files ?? []))];
    const faults = el("div", { class: "faults" });
    const onclick = () =>
      savePage(title, { report, other, names, command, files }).then(
        () => fill(faults),
        (error) => fill(faults, diagnosticsOf(error).map(drawDiagnostic)),
      );
    const save = el("button", { type: "button", class: "quiet", onclick }, "Save as a page");
    const copy = copyButton("Copy link", () => command);
    return el("div", { class: "share" }, copy, save, faults);
  };
}
