// Starts a self-contained page, from the data inside it.

import { el, spoken } from "./dom.js";
import { figureList } from "./bars.js";
import { drawComparison } from "./compare.js";
import { codeBlock, drawReport, titled } from "./report.js";

const data = JSON.parse(String(document.getElementById("data")?.textContent));
const { report, other, names, title, command, files, version } = data;
const inputList = ({ inputs }, side) => {
  const summary = el("summary", {}, other ? `Inputs of ${names[side]}` : "Inputs");
  const figures = figureList(inputs.map((input) => ({ ...input, label: spoken(input.label) })));
  return inputs.length > 0 && el("details", { class: "card inputs", open: !!title }, summary, figures);
};
const fileText = ([name, text]) => el("details", {}, el("summary", {}, name), codeBlock(text));

if (title) document.title = title;
document.body.append(
  el(
    "main",
    { class: title === undefined ? "embedded" : "standalone" },
    title && el("h1", {}, title),
    el("div", { class: "card" }, other ? drawComparison([report, other], names) : drawReport(report)),
    [report, other].filter(Boolean).map(inputList),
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
