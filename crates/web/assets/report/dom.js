// Builds elements. Strings always become text nodes, which is what keeps users' text from being markup.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

/** Lists may nest to any depth.
 * @typedef {Node | string | number | null | undefined | false | any[]} Child */

/** @param {Child[]} children @returns {(Node | string)[]} */
function present(children) {
  return /** @type {any[]} */ (children).flat(Infinity).filter((child) => child || child === 0);
}

/** @template {HTMLElement | SVGElement} T
 * @param {T} node @param {Record<string, any>} attributes @param {Child[]} children @returns {T} */
function dressed(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null || value === false) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach(([key, text]) => node.style.setProperty(key, text));
    else node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

/** @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, any>} attributes @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]} */
export function el(tag, attributes = {}, ...children) {
  return dressed(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Record<string, any>} attributes @param {...Child} children @returns {SVGElement} */
export function svg(tag, attributes = {}, ...children) {
  return dressed(document.createElementNS(SVG_NAMESPACE, tag), attributes, children);
}

/** Replaces a node's children. @template {Element} T @param {T} node @param {...Child} children @returns {T} */
export function fill(node, ...children) {
  node.replaceChildren(...present(children));
  return node;
}

/** A row of buttons of which one is pressed.
 * @param {string[]} names @param {string} chosen @param {(name: string) => void} onChoose @returns {HTMLElement} */
export function segments(names, chosen, onChoose) {
  const press = (name) => buttons.forEach((button, at) => (button.ariaPressed = String(names[at] === name)));
  const choose = (name) => {
    press(name);
    onChoose(name);
  };
  const buttons = names.map((name) => el("button", { type: "button", onclick: () => choose(name) }, name));
  press(chosen);
  return el("div", { class: "segments", role: "group" }, buttons);
}

/** @param {string} label @param {() => string} text @returns {HTMLElement} */
export function copyButton(label, text) {
  const copy = async () => {
    button.textContent = await navigator.clipboard.writeText(text()).then(
      () => "Copied",
      () => "Not allowed to copy",
    );
    setTimeout(() => (button.textContent = label), 1500);
  };
  const button = el("button", { type: "button", class: "quiet", onclick: copy }, label);
  return button;
}

/**
 * `best_stats` as "Best stats". An abbreviation is spelt as in `doc`.
 * @param {string} name @param {string} [doc] @returns {string}
 */
export function spoken(name, doc) {
  const abbreviations = doc?.match(/\b\w+[A-Z]\w*/g) ?? [];
  const spelt = (word, at) =>
    abbreviations.find((known) => known.toLowerCase() === word) ??
    (at === 0 && word === word.toLowerCase() ? word.charAt(0).toUpperCase() + word.slice(1) : word);
  return name.replaceAll("_", " ").trim().split(" ").map(spelt).join(" ");
}

/** A `##` text, whose `backquoted` parts are code. @param {string} text @returns {Child[]} */
export function prose(text) {
  return text.split("`").map((part, at) => (at % 2 ? el("code", {}, part) : part));
}
