// What a published page says of itself.

/** Files are in Base64, by their paths.
 * @typedef {{rules: string[], files: Record<string, string>, set?: Record<string, string>}} Subject
 * @typedef {{engine: {path: string, integrity: string}[] | import("./base85.js").Text,
 *   subject?: Subject | null, manual?: string | null, offline?: string}} Edition */

/** @param {string} id @returns {any} */
function data(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? "null");
}

/** It is null under `theorycraft serve`. @type {Edition | null} */
export const edition = data("edition");
/** @type {{scripts: Record<string, string>, blankPage: string, version: string}} */
export const program = Reflect.get(document.getElementById("program") ?? {}, "program");
/** The page as it came, before any script drew on it. */
export const untouchedPage = edition ? `<!doctype html>\n${document.documentElement.outerHTML}\n` : "";
