// Starts a self-contained page, from the data inside it.

import { el, spoken } from "./dom.js";
import { figureList } from "./bars.js";
import { codeBlock, drawReport, titled } from "./report.js";

const { report, title, command, files, version } = JSON.parse(String(document.getElementById("data")?.textContent));
const inputs = report.inputs.map((input) => ({ ...input, label: spoken(input.label) }));
const fileText = ([name, text]) => el("details", {}, el("summary", {}, name), codeBlock(text));

document.body.append(
  el(
    "main",
    { class: title === undefined ? "embedded" : "standalone" },
    title && el("h1", {}, title),
    el("div", { class: "card" }, drawReport(report)),
    inputs.length > 0 &&
      el("details", { class: "card inputs", open: !!title }, el("summary", {}, "Inputs"), figureList(inputs)),
    command &&
      el("div", { class: "card" }, titled("To get this answer again", codeBlock(command), files.map(fileText))),
    version && el("p", { class: "note" }, `Made with Theorycraft ${version}.`),
  ),
);

const frame = /** @type {HTMLElement | null} */ (window.frameElement);
if (frame) {
  const fit = () => (frame.style.height = `${document.documentElement.offsetHeight + 1}px`);
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(document.documentElement);
}
