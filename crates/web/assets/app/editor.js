// @ts-nocheck
// The editor: rules on one side, and questions about them on the other.

import { el, fill, prose, spoken } from "../report/dom.js";
import { ask as askQuietly, pause, successive } from "./api.js";
import { CodeArea } from "./code.js";
import { draftTools, lastDraft } from "./drafts.js";
import { linkTo } from "./link.js";
import { exampleTitle, settingsInForce } from "./overview.js";
import { diagnosticsOf, download, drawDiagnostic } from "./panel.js";
import { QuestionBox } from "./question.js";

/** The server's name for typed rules that stand in for no file. */
const TYPED_FILE = "editor.rules";
const STARTER = {
  expr: "swing(5, 14)",
  text: `## A sword against armour

## A 20 always hits, and rolls twice the dice.
fn swing(bonus: Int, armour: Int) -> Int {
    let roll = d20
    if roll == 20 { 4d6 + 3 }
    else if roll + bonus >= armour { 2d6 + 3 }
    else { 0 }
}
`,
};

/** An example without its test lines, the first of which gives the question. @param {string} text @returns {object} */
function exampleInputs(text) {
  const [, ask, expr] = text.match(/^#> (?:\[.*?\] )?(odds|sim|solve) '([^']*)'/m) ?? [];
  return { ask, expr, text: text.replace(/^#>.*\n/gm, "").replace(/\n{3,}/g, "\n\n") };
}

/** Completes a link that has no text yet, and gives the text.
 * @param {import("./main.js").Visit} visit @param {any} library @returns {Promise<string>} */
async function openingText({ link, ask }, { games, examples }) {
  const [rules, example] = [link.get("rules"), examples.find(({ name }) => name === link.get("example"))];
  if (link.get("text") !== undefined) return link.get("text");
  if (games.includes(rules) || rules?.endsWith("/")) {
    const text = `use ${games.includes(rules) ? rules : `"${rules}"`}\n\n# Your own functions and strategies go here.\n`;
    link.set({ rules: undefined, text });
  } else if (rules) return (await ask({ command: "source", rules })).text;
  else if (example) link.set({ ...exampleInputs(example.text), example: undefined });
  else if (link.get("expr")) link.set({ text: "" });
  else link.set(lastDraft() ?? STARTER);
  return link.get("text");
}

/** Gives a link that has no question one about the first fight. Rules that do not load have none to offer.
 * @param {import("./main.js").Visit} visit */
async function suggestQuestion({ link, ask }) {
  const fight = await ask({ command: "outline", ...link.rules }).then(
    ({ fights }) => fights[0],
    () => undefined,
  );
  if (fight) link.set({ ask: link.get("ask") ?? "sim", expr: `${fight.name}()` });
}

/** Links to what the rules declare. @param {Link} link @param {import("./overview.js").Outline} outline @returns {any} */
function offers(link, { calculators, claims }) {
  const calculator = ({ name }) => el("a", { class: "badge", href: link.beside("calc", { calc: name }) }, spoken(name));
  const links = [
    ...calculators.map(calculator),
    claims > 0 && el("a", { class: "badge", href: link.beside("audit") }, "Audit"),
  ];
  return el("div", { class: "badges" }, el("span", { class: "good" }, "No errors"), links);
}

/** @param {import("./api.js").Diagnostic} fault @param {CodeArea} code @returns {HTMLElement} */
function faultButton({ warning, message, hints, place }, code) {
  return el(
    "button",
    { type: "button", class: warning ? "fault warning" : "fault", onclick: () => code.goTo(place) },
    el("strong", {}, `Line ${place.line}: `, prose(message)),
    hints.map((hint) => el("div", {}, prose(hint))),
  );
}

/** @param {{name: string, text: string}[]} examples @returns {HTMLElement} */
function exampleMenu(examples) {
  const entry = ({ name, text }) => el("a", { href: linkTo("editor", { example: name }) }, exampleTitle(name, text));
  const starter = el("a", { href: linkTo("editor", STARTER) }, exampleTitle("", STARTER.text));
  return el(
    "details",
    { class: "menu" },
    el("summary", { class: "button" }, "Examples"),
    el("nav", { class: "card" }, starter, examples.map(entry)),
  );
}

/** @param {import("./main.js").Visit} visit @returns {Promise<any>} */
export async function editorPage(visit) {
  const { link, signal, ask } = visit;
  const library = await ask({ command: "library" });
  const text = await openingText(visit, library);
  if (!link.get("expr")) await suggestQuestion(visit);
  signal.throwIfAborted();
  const [file, nextSignal] = [link.get("rules") ?? TYPED_FILE, successive(signal)];
  const verdict = el("div", { class: "verdict", "aria-live": "polite" });
  const question = new QuestionBox(visit, () => {});

  const check = async (isEdit) => {
    const own = nextSignal();
    const isHere = ({ place }) => place?.file === file;
    try {
      if (isEdit) await pause(250, own);
      const { ok, diagnostics } = await askQuietly({ command: "check", ...link.rules }, own);
      const faults = diagnostics.filter((fault) => isHere(fault) || !fault.warning);
      const outline = ok && (await askQuietly({ command: "outline", ...link.rules }, own));
      code.mark(faults.filter(isHere));
      fill(
        verdict,
        ok && offers(link, outline),
        faults.map((fault) => (isHere(fault) ? faultButton(fault, code) : drawDiagnostic(fault))),
      );
      if (ok) question.offerStrategies(outline.strategies.map(({ name }) => name));
      if (isEdit || !ok) question.follow(ok);
    } catch (error) {
      if (!own.aborted) fill(verdict, diagnosticsOf(error).map(drawDiagnostic));
    }
  };
  const code = new CodeArea(text, () => {
    link.set({ text: code.text });
    check(true);
  });
  const runOnShortcut = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && question.run();
  addEventListener("keydown", runOnShortcut, { signal });
  check(false);
  question.run();

  const save = el(
    "button",
    { type: "button", onclick: () => download(file.split("/").at(-1), code.text, "text/plain") },
    "Download",
  );
  const note = link.get("rules") && el("span", { class: "note" }, `${file} · edits stay in the browser`);
  return el(
    "div",
    { class: "editor" },
    el(
      "div",
      { class: "stack" },
      el(
        "div",
        { class: "tools" },
        el("h1", {}, "Editor"),
        note,
        el("div", { class: "actions" }, draftTools(visit, text), exampleMenu(library.examples), save),
      ),
      settingsInForce(link),
      code.node,
      verdict,
    ),
    question.node,
  );
}
