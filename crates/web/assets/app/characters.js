// The player's characters for one game, kept in the browser by name.
//
// The library says which inputs describe the character. The address still holds every input, so a link gives the same
// answer to everyone, and opening one never changes a character.

import { el, fill } from "../report/dom.js";
import { textBox } from "./control.js";
import { browserStore } from "./storage.js";
import { offerUndo } from "./undo.js";

/** `values` holds what was typed, by each input's `character_key`.
 * @typedef {{id: string, name: string, values: Record<string, string | undefined>}} Character
 * @typedef {{current: string, all: Character[]}} Roster */

/** A link with this input opens with the character that was used last. */
export const WITH_CHARACTER = { character: "current" };
const FIRST = { id: "first", name: "My character", values: {} };

/** @param {string | undefined} text @param {[number, number] | null | undefined} limits @returns {boolean} */
function isBeyond(text, limits) {
  return !!limits && (Number(text) < limits[0] || Number(text) > limits[1]);
}

export class CharacterMenu {
  #link;
  #inputs;
  /** The keys whose values lie outside this form's limits. */
  #beyond;
  #onChange;
  #key;
  /** The character that the form shows. There is none while the form shows a link's own inputs.
   * @type {string | undefined} */
  #id;

  node = el("div", { class: "character" });

  /** @param {import("./link.js").Link} link @param {import("./control.js").Input[]} inputs
   * @param {(change: () => void) => void} onChange It runs a change to the link's inputs, and shows the result. */
  constructor(link, inputs, onChange) {
    [this.#link, this.#onChange] = [link, onChange];
    this.#key = `characters.${link.get("rules") ?? ""}`;
    const { current, all } = this.#roster;
    const latestFirst = all.toSorted((a, b) => Number(b.id === current) - Number(a.id === current));
    const shared = inputs.flatMap(({ name, limits, character_key: key }) => (key ? [{ name, limits, key }] : []));
    // A calculator for other levels than the character's asks a question of its own, which must not change them.
    const { values } = latestFirst[0];
    const isOwnQuestion = ({ name, limits, key }) =>
      isBeyond(values[key], limits) && link.get(`in.${name}`) !== values[key];
    this.#beyond = shared.filter(isOwnQuestion).map(({ key }) => key);
    this.#inputs = shared.filter(({ key }) => !this.#beyond.includes(key));
    if (link.get("character")) this.#enter(values);
    const isShown = ({ values }) => this.#inputs.every(({ name, key }) => link.get(`in.${name}`) === values[key]);
    this.#id = latestFirst.find(isShown)?.id;
    // A setting that every calculator asks for is remembered too, but makes no character by itself.
    this.node.hidden = shared.every(({ key }) => !key.includes("."));
    this.#draw();
  }

  /** Gives the character what the link now has for these inputs. @param {string[]} names */
  remember(names) {
    const changed = this.#inputs.filter(({ name }) => names.includes(name));
    if (changed.length > 0) this.#edit(({ values }) => Object.assign(values, this.#valuesOf(changed)));
  }

  /** It is read afresh each time, since another tab may have changed it. @returns {Roster} */
  get #roster() {
    const stored = browserStore.getJson(this.#key);
    return stored?.all?.length > 0 ? stored : { current: FIRST.id, all: [structuredClone(FIRST)] };
  }

  /** @param {Character[]} all */
  #save(all) {
    browserStore.set(this.#key, JSON.stringify({ current: this.#id, all }));
  }

  /** @param {(character: Character) => void} change */
  #edit(change) {
    const { all } = this.#roster;
    const shown = all.find(({ id }) => id === this.#id);
    if (!shown) return;
    change(shown);
    this.#save(all);
  }

  #valuesOf(inputs = this.#inputs) {
    return Object.fromEntries(inputs.map(({ name, key }) => [key, this.#link.get(`in.${name}`)]));
  }

  /** @param {Character["values"]} values */
  #enter(values) {
    const entries = this.#inputs.map(({ name, key }) => [`in.${name}`, values[key]]);
    this.#link.set({ ...Object.fromEntries(entries), character: undefined });
  }

  /** @param {string | undefined} id @param {Character["values"]} values @param {Character[]} all */
  #show(id, values, all = this.#roster.all) {
    this.#id = id;
    this.#save(all);
    this.#onChange(() => this.#enter(values));
    this.#draw();
  }

  /** @param {string} id */
  #choose(id) {
    const [{ all }, unsaved] = [this.#roster, this.#id === undefined && this.#valuesOf()];
    this.#show(id, all.find((character) => character.id === id)?.values ?? {}, all);
    if (unsaved) offerUndo("Your character replaced the link's inputs.", () => this.#show(undefined, unsaved));
    this.node.querySelector("select")?.focus();
  }

  /** @param {Character["values"]} values */
  #add(values) {
    const { all } = this.#roster;
    let number = all.length + 1;
    while (all.some(({ name }) => name === `Character ${number}`)) number += 1;
    const id = crypto.randomUUID();
    this.#show(id, values, [...all, { id, name: `Character ${number}`, values }]);
    this.#rename();
  }

  #rename() {
    const box = textBox({
      "aria-label": "Character's name",
      value: this.node.querySelector("option:checked")?.textContent,
    });
    box.oninput = () => this.#edit((character) => (character.name = box.value.trim() || character.name));
    // Only the box is replaced, so that the click which took the focus from it still lands.
    box.onblur = () => box.replaceWith(this.#select());
    box.addEventListener("keydown", ({ key }) => ["Enter", "Escape"].includes(key) && box.blur());
    this.node.querySelector("select")?.replaceWith(box);
    box.select();
  }

  #delete() {
    const { all } = this.#roster;
    const gone = all.find(({ id }) => id === this.#id);
    const rest = all.filter((character) => character !== gone);
    if (rest.length === 0) rest.push({ ...FIRST, id: crypto.randomUUID(), values: {} });
    this.#show(rest[0].id, rest[0].values, rest);
    if (!gone) return;
    offerUndo(`Deleted “${gone.name}”.`, () => this.#show(gone.id, gone.values, [...this.#roster.all, gone]));
  }

  #select() {
    const option = ({ id, name }) => el("option", { value: id, selected: id === this.#id }, name);
    const linked = this.#id === undefined && el("option", { selected: true, disabled: true }, "From this link");
    const onchange = ({ target }) => this.#choose(target.value);
    return el("select", { "aria-label": "Character", onchange }, linked, this.#roster.all.map(option));
  }

  /** A page that silently left these out would pass for the character's own. @returns {string[]} */
  #unusedFields() {
    const values = this.#roster.all.find(({ id }) => id === this.#id)?.values ?? {};
    const isUnused = (key) =>
      this.#link.page === "play" ? !this.#inputs.some((input) => input.key === key) : this.#beyond.includes(key);
    const keys = Object.keys(values).filter(isUnused);
    return keys.map((key) => key.slice(key.indexOf(".") + 1).replaceAll("_", " "));
  }

  #draw() {
    const button = (label, onclick) => el("button", { type: "button", class: "quiet", onclick }, label);
    const own = [
      button("New", () => this.#add({})),
      button("Rename", () => this.#rename()),
      button("Delete", () => this.#delete()),
    ];
    const note = browserStore.keeps(this.#key)
      ? "This browser remembers your character for the game's other pages."
      : "This browser keeps no site data, so your character ends with this tab.";
    const isLinked = this.#id === undefined;
    const unused = this.#unusedFields();
    fill(
      this.node,
      this.#select(),
      isLinked ? button("Keep as a character", () => this.#add(this.#valuesOf())) : own,
      el(
        "p",
        { class: "help" },
        isLinked ? "These inputs came with the link, and change none of your characters." : note,
      ),
      unused.length > 0 && el("p", { class: "help overrides" }, `This page does not use your ${unused.join(", ")}.`),
    );
  }
}
