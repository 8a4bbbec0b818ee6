// The pages that list things: home, one set of rules, and its audit.

import { el, fill, prose, spoken } from "../report/dom.js";
import { drawReport } from "../report/report.js";
import { openFileList } from "../site/opening.js";
import { publisher } from "../site/sources.js";
import { ask as askQuietly } from "./api.js";
import { WITH_CHARACTER } from "./characters.js";
import { draftList, lastDraft } from "./drafts.js";
import { explainable } from "./explain.js";
import { linkTo } from "./link.js";
import { Panel } from "./panel.js";
import { sharer } from "./share.js";

/** @typedef {import("./main.js").Visit} Visit @typedef {{name: string, label: string, doc: string}} Entry
 * @typedef {{title: string, doc: string, calculators: Entry[], fights: Entry[], strategies: Entry[],
 *   settings: (Entry & {input: import("./control.js").Input, assumed: boolean})[], claims: number}} Outline */

/** @param {number} number @param {string} noun @returns {string | false} */
function count(number, noun) {
  return number > 0 && `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {string} href @param {string} title @param {string} doc @returns {HTMLElement} */
function tile(href, title, doc = "") {
  const about = doc === title ? "" : doc.split("\n\n")[0];
  return el("a", { class: "card tile", href }, el("h3", {}, title), el("p", {}, prose(about)));
}

/** @param {string} title @param {HTMLElement[]} tiles @returns {HTMLElement | false} */
function shelf(title, tiles) {
  return (
    tiles.length > 0 && el("section", { class: "shelf" }, el("h2", {}, title), el("div", { class: "tiles" }, tiles))
  );
}

/** @param {import("./link.js").Link} link @param {Outline} outline @returns {string} */
function rulesTitle(link, outline) {
  return outline.title || link.get("rules") || "Your rules";
}

/** Settings follow a player from page to page, so a page without their form names them.
 * @param {import("./link.js").Link} link @returns {HTMLElement | false} */
export function settingsInForce(link) {
  const badges = Object.entries(link.group("set.")).map(([name, value]) =>
    el("span", { class: "badge" }, `${spoken(name)}: ${value}`),
  );
  const clear = () => {
    link.setGroup("set.", {});
    location.reload();
  };
  const button = el("button", { type: "button", class: "quiet", onclick: clear }, "Clear");
  return badges.length > 0 && el("div", { class: "badges" }, "With your settings:", badges, button);
}

/** A page's title, under a link to the rules that it belongs to.
 * @param {import("./link.js").Link} link
 * @param {Outline} outline @param {string} title @param {string} doc @returns {HTMLElement} */
export function heading(link, outline, title, doc) {
  const question = link.get("back");
  const page = question === undefined && link.get("text") === undefined ? "rules" : "editor";
  const target = () => link.beside(page, Object.fromEntries(new URLSearchParams(question)));
  const back = el("a", { href: target() }, `‹ ${rulesTitle(link, outline)}`);
  link.addEventListener("change", () => (back.href = target()));
  return el("header", { class: "heading" }, back, el("h1", {}, title), doc && doc !== title && el("p", {}, prose(doc)));
}

/** @param {Visit} visit @returns {Promise<any>} */
export async function homePage({ ask, signal }) {
  const { games, examples, folder, files } = await ask({ command: "library" });
  const game = (rules) => {
    const node = tile(linkTo("rules", { rules }), spoken(rules));
    const describe = ({ title, doc, calculators, fights, claims }) => {
      const facts = [
        count(calculators.length, "calculator"),
        count(fights.length, "fight"),
        count(claims, "audited claim"),
      ];
      const badges = facts.filter(Boolean).map((fact) => el("span", { class: "badge" }, fact));
      fill(node, el("h3", {}, title), el("p", {}, prose(doc)), el("div", { class: "badges" }, badges));
    };
    // A tile without its description still leads to the game's page, which shows the fault.
    askQuietly({ command: "outline", rules }, signal).then(describe, () => {});
    return node;
  };
  const file = (rules) => el("li", {}, el("a", { href: linkTo("rules", { rules }) }, rules));
  const example = ({ name, text }) => tile(linkTo("editor", { example: name }), exampleTitle(name, text));
  return [
    el(
      "header",
      { class: "heading" },
      el("h1", {}, "Know the odds before you play"),
      el(
        "p",
        {},
        "Pick a game for its calculators, or write a game's rules and ask for the odds, the best play and the best build.",
      ),
    ),
    shelf("Games", games.map(game)),
    lastDraft() &&
      el("section", { class: "shelf" }, el("h2", {}, "Your drafts"), el("div", { class: "card" }, draftList())),
    el(
      "section",
      { class: "shelf" },
      el("h2", {}, `Rules files in ${folder ?? "this folder"}`),
      files.length > 0
        ? el("ul", { class: "card files" }, files.map(file))
        : el("p", { class: "note" }, prose("There are none. Files that end in `.rules` appear here.")),
      openFileList(),
    ),
    shelf("Write your own, from an example", examples.map(example)),
  ];
}

/** @param {string} name @param {string} text @returns {string} */
export function exampleTitle(name, text) {
  return text.match(/^## *(.+?)(\.( .*)?)?$/m)?.[1] ?? name;
}

/** @param {Visit} visit @returns {Promise<any>} */
export async function rulesPage({ link, signal, ask }) {
  const outline = await ask({ command: "outline", ...link.rules });
  const calculator = ({ name, label, doc }) =>
    tile(link.beside("calc", { ...WITH_CHARACTER, calc: name }), spoken(label, doc), doc);
  const fight = ({ name, label, doc }) =>
    tile(link.beside("play", { ...WITH_CHARACTER, expr: `${name}()` }), spoken(label, doc), doc);
  const audit = tile(
    link.beside("audit"),
    "Audit",
    `${count(outline.claims, "statement")}, each beside its true figure.`,
  );
  const sources = tile(link.beside("sources"), "Read the rules", "Every formula behind these answers.");
  const editor = tile(
    link.beside("editor"),
    "Ask your own question",
    "Odds, simulation, the best play and sweeps, in the editor.",
  );
  return [
    el(
      "header",
      { class: "heading" },
      el("a", { href: linkTo("home") }, "‹ Home"),
      el("h1", {}, rulesTitle(link, outline)),
      el("p", {}, prose(outline.doc)),
    ),
    settingsInForce(link),
    shelf("Calculators", outline.calculators.map(calculator)),
    shelf("Play a fight", outline.fights.map(fight)),
    shelf("Look deeper", outline.claims > 0 ? [audit, editor, sources] : [editor, sources]),
    publisher({ link, signal, ask }, rulesTitle(link, outline)),
  ];
}

/** @param {Visit} visit @returns {Promise<any>} */
export async function auditPage({ link, signal, ask }) {
  const outline = await ask({ command: "outline", ...link.rules });
  const [panel, request] = [new Panel(signal), { command: "audit", ...link.rules }];
  const title = `Audit of ${rulesTitle(link, outline)}`;
  panel.run(async (askFor) => {
    const [share, answer] = [sharer(link, title), await askFor(request)];
    return [explainable(drawReport(answer.report), request), share([answer])];
  });
  const doc = "Each statement of the guide, checked against the rules. The wrong ones come first. Click a verdict for its working.";
  return [heading(link, outline, "Audit", doc), settingsInForce(link), el("div", { class: "card audit" }, panel.node)];
}
