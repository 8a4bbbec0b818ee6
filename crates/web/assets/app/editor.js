// The editor: rules on one side, and questions about them on the other.

import { el, fill, prose, spoken } from "../report/dom.js";
import { ask as askQuietly, pause, successive } from "./api.js";
import { CodeArea } from "./code.js";
import { draftTools, lastDraft } from "./drafts.js";
import { linkTo } from "./link.js";
import { exampleTitle, settingsInForce } from "./overview.js";
import { diagnosticsOf, download, drawDiagnostic } from "./panel.js";
import { QuestionBox, linkAway } from "./question.js";

/** @typedef {import("./link.js").Link} Link @typedef {import("./code.js").Mark} Mark
 * @typedef {import("./api.js").Diagnostic} Diagnostic */

/** The server's name for typed rules that stand in for no file. */
const TYPED_FILE = "editor.rules";
const TYPING_PAUSE = 250;
const FILE_MARK = /^# file:(.*)$/gm;
const SECOND_FILE = "to keep that file in this box too, paste it above, under a line `# file: NAME`";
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

/** An example without its test lines, the first of which gives the question.
 * @param {string} text @returns {Record<string, string>} */
function exampleInputs(text) {
  const [, ask, expr] = text.match(/^#> (?:\[.*?\] )?(odds|sim|solve) '([^']*)'/m) ?? [];
  return { ask, expr, text: text.replace(/^#>.*\n/gm, "").replace(/\n{3,}/g, "\n\n") };
}

/** Completes a link that has no text yet, and gives the text.
 * @param {import("./main.js").Visit} visit @param {any} library @returns {Promise<string>} */
async function openingText({ link, ask }, { games, examples }) {
  const [rules, example] = [link.get("rules"), examples.find(({ name }) => name === link.get("example"))];
  const typed = link.get("text");
  if (typed !== undefined) return typed;
  if (games.includes(rules) || rules?.endsWith("/")) {
    const used = games.includes(rules) ? rules : `"${rules}"`;
    const text = `use ${used}\n\n# Your own functions and strategies go here.\n`;
    link.set({ rules: undefined, text });
  } else if (rules) return (await ask({ command: "source", rules })).text;
  else if (example) link.set({ ...exampleInputs(example.text), example: undefined });
  else if (link.get("expr")) link.set({ text: "" });
  else link.set(lastDraft() ?? STARTER);
  return link.get("text") ?? "";
}

/** Gives a link that has no question one about the first fight. Rules that do not load have none to offer.
 * @param {import("./main.js").Visit} visit */
async function suggestQuestion({ link, ask }) {
  const outline = await ask({ command: "outline", ...link.rules }).catch(() => undefined);
  const fight = outline?.fights[0];
  if (!fight) return;
  // Without a strategy it would take the first legal option, which says little about a fight.
  const expr = `${fight.name}()`;
  const { strategies } = await ask({ command: "outline", ...link.rules, expr });
  link.set({ ask: link.get("ask") ?? "sim", expr, strategy: link.get("strategy") ?? strategies[0]?.name });
}

/** Links to what the rules declare.
 * @param {Link} link @param {import("./overview.js").Outline} outline @returns {HTMLElement} */
function offers(link, { calculators, fights, claims }) {
  const links = [
    ...calculators.map(({ name, label, doc }) => ({ label: spoken(label, doc), page: "calc", inputs: { calc: name } })),
    ...fights.map(({ name }) => ({ label: `Play ${name}()`, page: "play", inputs: { expr: `${name}()` } })),
    ...(claims > 0 ? [{ label: "Audit", page: "audit", inputs: {} }] : []),
  ];
  const badge = ({ label, page, inputs }) => el("a", { class: "badge", href: linkAway(link, page, inputs) }, label);
  return el("div", { class: "badges" }, el("span", { class: "good" }, "No errors"), links.map(badge));
}

/** @param {Mark} fault @param {CodeArea} code @returns {HTMLElement} */
function faultButton({ warning, message, hints, place }, code) {
  const isImport = /^\s*use "/.test(code.text.split("\n")[place.line - 1] ?? "");
  return el(
    "button",
    { type: "button", class: warning ? "fault warning" : "fault", onclick: () => code.goTo(place) },
    el("strong", {}, `Line ${place.line}: `, prose(message)),
    [...hints, ...(isImport ? [SECOND_FILE] : [])].map((hint) => el("div", {}, prose(hint))),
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

/** Saves the text, or each of its files if one uses another. @param {string} file @param {string} text */
function downloadRules(file, text) {
  const [opening, ...marked] = text.split(FILE_MARK);
  const files = marked.flatMap((name, at) => (at % 2 ? [] : [[name.trim(), marked[at + 1].trimStart()]]));
  const isSplit = files.some(([name]) => text.includes(`use "${name}"`));
  const wanted = isSplit ? [[file, opening], ...files].filter(([, own]) => own.trim()) : [[file, text]];
  wanted.forEach(([name, own]) => download(name.replace(/.*\//, ""), own, "text/plain"));
}

class Editor {
  #link;
  #file;
  #nextSignal;
  /** What the last check found, and what the last question ran into. @type {Record<string, Diagnostic[]>} */
  #faults = { checked: [], met: [] };
  /** @type {import("./overview.js").Outline | undefined} */
  #outline;
  #offers = el("div");

  verdict = el("div", { class: "verdict", "aria-live": "polite" });

  /** @param {import("./main.js").Visit} visit @param {string} text */
  constructor(visit, text) {
    const { link, signal } = visit;
    [this.#link, this.#file, this.#nextSignal] = [link, link.get("rules") ?? TYPED_FILE, successive(signal)];
    this.code = new CodeArea(text, () => {
      link.set({ text: this.code.text });
      this.#faults = { checked: [], met: [] };
      this.#check(true);
    });
    this.question = new QuestionBox(visit, (faults) => {
      this.#faults.met = faults.filter((fault) => this.#isHere(fault));
      this.#showFaults();
    });
    const onKey = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && this.question.run();
    addEventListener("keydown", onKey, { signal });
    link.addEventListener("change", () => this.#showOffers(), { signal });
    this.#check(false);
    this.question.open();
  }

  download() {
    downloadRules(this.#file, this.code.text);
  }

  /** @param {Diagnostic} fault @returns {fault is Mark} */
  #isHere(fault) {
    const folder = this.#file.replace(/[^/]*$/, "");
    const marked = [...this.code.text.matchAll(FILE_MARK)].map(([, name]) => folder + name.trim());
    return [this.#file, ...marked].includes(fault.place?.file ?? "");
  }

  /** @param {boolean} isEdit */
  async #check(isEdit) {
    const own = this.#nextSignal();
    const ask = (command) => askQuietly({ command, ...this.#link.rules }, own);
    try {
      if (isEdit) await pause(TYPING_PAUSE, own);
      const [{ ok, diagnostics }, { names }] = await Promise.all([ask("check"), ask("names")]);
      this.code.names.update(names);
      this.#outline = ok ? await ask("outline") : undefined;
      this.#faults.checked = diagnostics.filter((fault) => !fault.warning || this.#isHere(fault));
      this.#showFaults();
      if (isEdit || !ok) this.question.follow(ok);
    } catch (error) {
      if (own.aborted) return;
      fill(this.verdict, diagnosticsOf(error).map(drawDiagnostic));
      this.question.expire("The rules could not be checked.");
    }
  }

  #showFaults() {
    const { checked, met } = this.#faults;
    const faults = [...met.filter(({ text }) => !checked.some((known) => known.text === text)), ...checked];
    this.code.mark(faults.filter((fault) => this.#isHere(fault)));
    this.#showOffers();
    fill(
      this.verdict,
      faults.every(({ warning }) => warning) && this.#offers,
      faults.map((fault) => (this.#isHere(fault) ? faultButton(fault, this.code) : drawDiagnostic(fault))),
    );
  }

  /** The links hold the question, so they follow it. Their nodes stay, since one may be under the pointer. */
  #showOffers() {
    const [fresh, shown] = [this.#outline && offers(this.#link, this.#outline), this.#offers];
    if (fresh?.textContent !== shown.textContent) return void fill(shown, fresh);
    const links = fresh.querySelectorAll("a");
    shown.querySelectorAll("a").forEach((anchor, at) => (anchor.href = links[at].href));
  }
}

/** @param {import("./main.js").Visit} visit @returns {Promise<any>} */
export async function editorPage(visit) {
  const { link, signal, ask } = visit;
  const library = await ask({ command: "library" });
  const text = await openingText(visit, library);
  if (!link.get("expr") && link.get("ask") !== "diff") await suggestQuestion(visit);
  signal.throwIfAborted();
  const editor = new Editor(visit, text);
  const save = el("button", { type: "button", onclick: () => editor.download() }, "Download");
  const tools = el(
    "div",
    { class: "tools" },
    el("h1", {}, "Editor"),
    link.get("rules") && el("span", { class: "note" }, `${link.get("rules")} · edits stay in the browser`),
    el("div", { class: "actions" }, draftTools(visit, text), exampleMenu(library.examples), save),
  );
  const rules = el("div", { class: "stack" }, tools, settingsInForce(link), editor.code.node, editor.verdict);
  return el("div", { class: "editor" }, rules, editor.question.node);
}
