// Completion and help for the editing area.

import { el, fill, prose } from "../report/dom.js";
import { wordBefore } from "./code-names.js";
import { typeIn } from "./code-keys.js";
import { tokenKinds } from "./highlight.js";

/** @typedef {import("./code-names.js").Name} Name */

const MOST_OFFERED = 8;
const LONGEST_SIGNATURE = 160;
/** The list opens by itself once a word is this long. */
const LETTERS_TO_OPEN = 2;

/** @param {Name | undefined} name @returns {any} */
function drawHelp(name) {
  if (!name) return null;
  const isLong = name.signature.length > LONGEST_SIGNATURE;
  const signature = isLong ? name.signature.slice(0, LONGEST_SIGNATURE).replace(/,[^,]*$/, ", …") : name.signature;
  return [el("code", {}, signature), " ", prose(name.doc.replaceAll("\n", " "))];
}

export class Hints {
  #box;
  #lines;
  #names;
  /** @type {Name[]} */
  #offered = [];
  #active = 0;
  /** Enter starts a new line unless the player has moved through the list. */
  #hasMoved = false;
  #list = el("ul", { class: "completions", id: "completions", role: "listbox", "aria-label": "Completions" });
  #tip = el("div", { class: "tip", role: "tooltip" });

  /** These lie over the code. */
  nodes = [this.#list, this.#tip];
  /** The help for the name at the caret, which serves a keyboard and a touch screen. */
  help = el("p", { class: "note caret-help", "data-empty": "Put the caret in a name to read about it." });

  /** @param {HTMLTextAreaElement} box @param {HTMLElement} lines Those that are drawn under it.
   * @param {import("./code-names.js").Names} names */
  constructor(box, lines, names) {
    [this.#box, this.#lines, this.#names] = [box, lines, names];
    box.setAttribute("aria-controls", this.#list.id);
    box.ariaAutoComplete = "list";
    box.addEventListener("input", (event) => {
      const { inputType, data } = /** @type {InputEvent} */ (event);
      const isTyped = data?.length === 1 || inputType === "insertCompositionText";
      if (isTyped || (this.#offered.length > 0 && inputType.startsWith("delete"))) this.#open(LETTERS_TO_OPEN);
      else this.#offer([]);
    });
    box.addEventListener("keyup", () => this.#offered.length === 0 && this.#helpAtCaret());
    box.addEventListener("click", () => this.#offer([]));
    box.addEventListener("blur", () => this.#offer([]));
    box.addEventListener("mousemove", (event) => this.#hover(event));
    box.addEventListener("mouseleave", () => fill(this.#tip));
    this.#list.onmousedown = (event) => event.preventDefault();
  }

  /** Whether the key was for the list. @param {KeyboardEvent} event @returns {boolean} */
  press({ key, ctrlKey, shiftKey }) {
    const [count, step] = [this.#offered.length, { ArrowDown: 1, ArrowUp: -1 }[key]];
    fill(this.#tip);
    if (key === " " && ctrlKey) this.#open(0);
    else if (count === 0) return false;
    else if (step) {
      this.#hasMoved = true;
      this.#activate((this.#active + step + count) % count);
    } else if ((key === "Tab" && !shiftKey) || (key === "Enter" && this.#hasMoved)) this.#accept(this.#active);
    else if (key === "Escape") this.#offer([]);
    else {
      if (/^(Arrow|Home|End|Page|Enter)/.test(key)) this.#offer([]);
      return false;
    }
    return true;
  }

  /** @param {number} letters How long the word must be, unless it follows a dot. */
  #open(letters) {
    const { value, selectionStart } = this.#box;
    const typed = wordBefore(value, selectionStart);
    const before = value.slice(0, selectionStart - typed.length);
    const line = before.slice(before.lastIndexOf("\n") + 1);
    const isProse = /doc|comment|string/.test(tokenKinds(`${line}x`).at(-1) ?? "");
    const isNew = /\b(let|var|fn|calc|struct|enum|table|strategy|choose|tally) +$/.test(line);
    const isMember = /[\p{L}_\])]\d*\.$/u.test(line);
    if (isProse || isNew || (typed.length < letters && !isMember)) return this.#offer([]);
    const fitting = this.#names.after(before).filter(({ name }) => name.toLowerCase().startsWith(typed.toLowerCase()));
    const ranked = fitting.toSorted((a, b) => +b.name.startsWith(typed) - +a.name.startsWith(typed));
    const distinct = [...Map.groupBy(ranked, ({ name }) => name).values()].map(([first]) => first);
    this.#offer(distinct.filter(({ name }) => name !== typed).slice(0, MOST_OFFERED));
    this.#place(this.#list, before.split("\n").length - 1, [...line].length);
  }

  /** @param {Name[]} names */
  #offer(names) {
    [this.#offered, this.#hasMoved] = [names, false];
    const option = ({ name, kind }, at) =>
      el(
        "li",
        { role: "option", id: `completion-${at}`, onclick: () => this.#accept(at) },
        name,
        el("span", { class: "note" }, kind),
      );
    fill(this.#list, names.map(option));
    this.#activate(0);
  }

  /** @param {number} active */
  #activate(active) {
    this.#active = active;
    [...this.#list.children].forEach((option, at) => (option.ariaSelected = String(at === active)));
    this.#box.setAttribute("aria-activedescendant", this.#list.children[active]?.id ?? "");
    if (this.#offered.length > 0) fill(this.help, drawHelp(this.#offered[active]));
    else this.#helpAtCaret();
  }

  /** @param {number} at */
  #accept(at) {
    const { value, selectionStart } = this.#box;
    typeIn(
      this.#box,
      selectionStart - wordBefore(value, selectionStart).length,
      selectionStart,
      this.#offered[at].name,
    );
    this.#offer([]);
  }

  #helpAtCaret() {
    fill(this.help, drawHelp(this.#names.at(this.#box.value, this.#box.selectionStart)));
  }

  /** @param {MouseEvent} event */
  #hover({ clientX, clientY, buttons }) {
    const rows = [...this.#lines.children];
    const [first, texts] = [rows[0].getBoundingClientRect(), this.#box.value.split("\n")];
    const row = Math.floor((clientY - first.top) / first.height);
    // The gutter's width is set in `ch`, so it also measures a character.
    const style = getComputedStyle(rows[0]);
    const gutter = parseFloat(style.paddingLeft);
    const column = Math.floor(((clientX - first.left - gutter) / gutter) * Number(style.getPropertyValue("--gutter")));
    const line = texts[row] ?? "";
    const isCode = /[\p{L}\p{N}_]/u.test(line[column] ?? "") && !/doc|comment/.test(tokenKinds(line)[column] ?? "");
    const offset = texts.slice(0, row).reduce((sum, text) => sum + text.length + 1, column);
    const isIdle = buttons === 0 && this.#offered.length === 0;
    fill(this.#tip, isCode && isIdle && drawHelp(this.#names.at(this.#box.value, offset)));
    if (isCode) this.#place(this.#tip, row, column - wordBefore(line, column).length);
  }

  /** Puts a box under a place in the text, or wherever it fits in the window.
   * @param {HTMLElement} node @param {number} row @param {number} column */
  #place(node, row, column) {
    const line = this.#lines.children[row];
    const [{ left, top, bottom }, style] = [line.getBoundingClientRect(), getComputedStyle(line)];
    const x = left + parseFloat(style.paddingLeft) * (1 + column / Number(style.getPropertyValue("--gutter")));
    const y = bottom + node.offsetHeight < (visualViewport?.height ?? innerHeight) ? bottom : top - node.offsetHeight;
    node.style.translate = `${Math.max(0, Math.min(x, innerWidth - node.offsetWidth - 16))}px ${Math.max(0, y)}px`;
  }
}
