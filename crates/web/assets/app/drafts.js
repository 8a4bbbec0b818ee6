// Typed rules, kept in the browser under their names.
//
// A tab changes a draft only while that draft still holds the text that the tab last saw. Otherwise it starts another,
// so no tab, example or file can overwrite what was typed elsewhere.

import { el, fill } from "../report/dom.js";
import { textBox } from "./control.js";
import { linkTo } from "./link.js";
import { browserStore } from "./storage.js";
import { offerUndo } from "./undo.js";

/** `name` is there once the user has given one, and `inputs` are those of a link to the editor.
 * @typedef {{key: string, name?: string, time: number, inputs: Record<string, string>}} Draft */

const PREFIX = "draft.";
/** Release 0.1.0 kept its one draft under this key, as a link. */
const SINGLE_DRAFT = "draft";
/** One edit that removes more characters than this, and most of the text, leaves the old text as a draft too. */
const LARGE_LOSS = 80;

/** @param {Draft} draft */
function save(draft) {
  browserStore.set(draft.key, JSON.stringify(draft));
}

/** @returns {string} */
function newKey() {
  return PREFIX + crypto.randomUUID();
}

/** The latest comes first. @returns {Draft[]} */
function allDrafts() {
  const query = browserStore.get(SINGLE_DRAFT)?.replace(/^[^?]*\?/, "");
  if (query) {
    const key = PREFIX + SINGLE_DRAFT;
    save({ key, time: Date.now(), inputs: Object.fromEntries(new URLSearchParams(query)) });
    if (browserStore.keeps(key)) browserStore.remove(SINGLE_DRAFT);
  }
  const drafts = browserStore.keys(PREFIX).map((key) => browserStore.getJson(key));
  return drafts.filter((draft) => typeof draft?.inputs?.text === "string").sort((a, b) => b.time - a.time);
}

/** The inputs of the draft that was edited last. @returns {Record<string, string> | undefined} */
export function lastDraft() {
  return allDrafts()[0]?.inputs;
}

/** @param {Draft} draft @returns {string} */
function nameOf({ name, inputs: { rules, text } }) {
  const declared = text.match(/^(?:fn|calc|strategy) +(\w+)/m) ?? text.match(/^use +(\S+)/m);
  return name || rules || (text.match(/^## *(\S.{0,50})/) ?? declared)?.[1] || "Untitled";
}

/** @param {string} before @param {string} after @returns {boolean} */
function isMostlyReplaced(before, after) {
  const kept = new Set(after.split("\n"));
  const lost = before.split("\n").filter((line) => !kept.has(line));
  const length = lost.length > 1 ? lost.join("\n").length : before.length - after.length;
  return length > Math.max(LARGE_LOSS, before.length / 2);
}

/** @returns {string} */
function whereKept() {
  return browserStore.keys(PREFIX).every((key) => browserStore.keeps(key)) && browserStore.keeps(PREFIX)
    ? `Drafts are kept in this browser, for ${location.host}, and not in the folder. Download one to have it as a file.`
    : "This browser keeps no more site data, so drafts end with this tab. Download your rules, or copy the address.";
}

/** The drafts, each with a button that deletes it. There is nothing if there are none. @returns {HTMLElement} */
export function draftList() {
  const node = el("div", { class: "drafts" });
  const entry = (draft) => {
    const onclick = (event) => {
      event.stopPropagation();
      browserStore.remove(draft.key);
      draw();
      offerUndo(`Deleted the draft “${nameOf(draft)}”.`, () => {
        save(draft);
        draw();
      });
    };
    const when = new Date(draft.time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
    const lines = draft.inputs.text.trimEnd().split("\n").length;
    return el(
      "li",
      {},
      el("a", { href: linkTo("editor", draft.inputs) }, nameOf(draft)),
      el("span", { class: "note" }, `${lines} ${lines === 1 ? "line" : "lines"} · ${when}`),
      el("button", { type: "button", class: "quiet", "aria-label": `Delete ${nameOf(draft)}`, onclick }, "Delete"),
    );
  };
  const draw = () => fill(node, el("ul", {}, allDrafts().map(entry)), el("p", { class: "note" }, whereKept()));
  return draw();
}

/** Keeps the link's text as a draft from its first edit on, and gives the menu of drafts.
 * @param {import("./main.js").Visit} visit @param {string} openingText @returns {HTMLElement} */
export function draftTools({ link, signal }, openingText) {
  let seen = openingText;
  const holdsSeen = ({ inputs }) => inputs.text === seen && inputs.rules === link.get("rules");
  let key = allDrafts().find(holdsSeen)?.key;
  /** @returns {Draft | undefined} */
  const own = () => [key && browserStore.getJson(key)].find((draft) => draft && holdsSeen(draft));
  const status = el("span", { class: "note" });
  const menu = el("div", { class: "card" });

  /** @param {Partial<Draft>} changes */
  const keep = (changes) => {
    const text = link.get("text") ?? seen;
    const earlier = isMostlyReplaced(seen, text) ? undefined : own();
    const draft = { key: newKey(), time: Date.now(), ...earlier, ...changes, inputs: { ...link.inputs, text } };
    save(draft);
    [key, seen] = [draft.key, text];
    showStatus();
  };
  const showStatus = () => {
    const [draft, rules] = [own(), link.get("rules")];
    const other = rules && allDrafts().find(({ inputs }) => inputs.rules === rules && inputs.text !== seen);
    if (draft) fill(status, browserStore.keeps(draft.key) ? `Kept as “${nameOf(draft)}”` : "Kept in the address only");
    else
      fill(status, other && el("a", { href: linkTo("editor", other.inputs) }, "Open your edited draft of this file"));
  };
  const onChange = () => {
    if ((link.get("text") ?? seen) !== seen) keep({ time: Date.now() });
    else if (own()) keep({});
  };
  const drawMenu = () => {
    const [list, draft] = [el("div", {}, draftList()), own()];
    const name = textBox({ value: draft?.name, placeholder: draft ? nameOf(draft) : "Give it a name to keep it" });
    name.oninput = () => {
      keep({ name: name.value.trim() });
      fill(list, draftList());
    };
    fill(menu, el("label", {}, "Name of this draft", name), list);
  };
  link.addEventListener("change", onChange, { signal });
  showStatus();
  const summary = el("summary", { class: "button", onclick: drawMenu }, "Drafts");
  return el("div", { class: "actions draft-tools" }, status, el("details", {}, summary, menu));
}
