// Which of the compiler's names fit at a place in the text.

import { WORDS_OF_THE_LANGUAGE } from "./highlight.js";

/** The JSON of `names`.
 * @typedef {{name: string, kind: string, owner?: string | null, type?: string | null,
 *   signature: string, doc: string}} Name */

const WORD = String.raw`[\p{L}_][\p{L}\p{N}_]*`;
/** A name with any arguments and indexes, and the dot after it. */
const LINK = String.raw`(${WORD})(?:\([^()]*\))?((?:\[[^\[\]]*\])*)\.`;
const CHAIN = new RegExp(`(?:${LINK})*$`, "u");
const ITEM = new RegExp(
  String.raw`^(?:(?:override )?fn|calc|struct|strategy +\S+ +for|enum|table|claim|erratum|let) +(${WORD})?`,
  "gmu",
);
/** @type {Name[]} */
const KEYWORDS = WORDS_OF_THE_LANGUAGE.map((name) => ({ name, kind: "keyword", signature: "", doc: "" }));

export class Names {
  /** @type {Name[]} */
  #all = [];

  /** A function that is half typed is not checked, so its variables are kept from before. @param {Name[]} names */
  update(names) {
    const checked = new Set(names.filter(({ kind }) => kind === "variable").map(({ owner }) => owner));
    this.#all = [...this.#all.filter(({ kind, owner }) => kind === "variable" && !checked.has(owner)), ...names];
  }

  /** The names that can stand after this text, the nearest in scope first. @param {string} before @returns {Name[]} */
  after(before) {
    const item = [...before.matchAll(ITEM)].at(-1)?.[1];
    const isPart = ({ kind }) => kind === "variable" || kind === "field";
    const own = this.#all.filter((name) => isPart(name) && name.owner === item);
    let names = [...own, ...this.#all.filter((name) => !isPart(name)), ...KEYWORDS];
    const chain = before.slice(before.lastIndexOf("\n") + 1).match(CHAIN)?.[0] ?? "";
    for (const [, word, indexes] of chain.matchAll(new RegExp(LINK, "gu"))) {
      const base = names.find(({ name }) => name === word);
      names = this.#members(indexes ? base?.type?.replace(/^\[+|;.*$/g, "") : base?.type, base?.kind === "type");
    }
    return names;
  }

  /** What may follow a dot. @param {string | null | undefined} type @param {boolean} isTypeItself @returns {Name[]} */
  #members(type, isTypeItself) {
    const kinds = ["field", isTypeItself ? "variant" : "function"];
    return kinds.flatMap((kind) => this.#all.filter((name) => name.kind === kind && (!type || name.owner === type)));
  }

  /** What the word at an offset means. @param {string} text @param {number} offset @returns {Name | undefined} */
  at(text, offset) {
    const start = offset - wordBefore(text, offset).length;
    const [, word, call] = text.slice(start, start + 200).match(new RegExp(String.raw`^(${WORD})(\()?`, "u")) ?? [];
    const named = (names) => names.filter(({ name, signature }) => name === word && signature);
    const found = [
      ...named(this.after(text.slice(0, start))),
      ...named(this.#all).filter(({ kind }) => kind !== "variable"),
    ];
    return (call && found.find(({ kind }) => kind === "function" || kind === "type")) || found[0];
  }
}

/** The part of a word that ends at an offset. @param {string} text @param {number} offset @returns {string} */
export function wordBefore(text, offset) {
  return text.slice(Math.max(0, offset - 100), offset).match(/[\p{L}\p{N}_]*$/u)?.[0] ?? "";
}
