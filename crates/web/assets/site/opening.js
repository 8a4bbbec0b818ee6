// Opens the files and folders that a visitor picks or drops, and lists them.

import { linkTo } from "../app/link.js";
import { drawDiagnostic } from "../app/panel.js";
import { el } from "../report/dom.js";
import { edition } from "./edition.js";
import { areFilesKept, base64, openFiles, setOpenFiles } from "./files.js";

const MOST_FILES = 500;
const MOST_BYTES = 32 << 20;
const PACK_LIST = /(^|\/)theorycraft\.pack$/;

/** @typedef {[path: string, file: File]} Picked */

/** @param {string} path @returns {boolean} */
const isHidden = (path) => /(^|\/)\./.test(path);

function showAgain() {
  dispatchEvent(new Event("hashchange"));
}

/** @param {any} entry @param {Picked[]} found */
async function gather(entry, found) {
  if (isHidden(entry.name) || found.length > MOST_FILES) return;
  if (entry.isFile) {
    found.push([entry.fullPath.slice(1), await new Promise((take, fail) => entry.file(take, fail))]);
    return;
  }
  const reader = entry.createReader();
  const more = () => new Promise((take, fail) => reader.readEntries(take, fail));
  for (let entries = await more(); entries.length > 0; entries = await more()) {
    for (const inner of entries) await gather(inner, found);
  }
}

/** New rules are shown at once. Anything else leaves the visitor on the page, which is worked out again.
 * @param {Picked[]} picked */
async function open(picked) {
  if (picked.length > MOST_FILES || picked.reduce((bytes, [, file]) => bytes + file.size, 0) > MOST_BYTES) {
    throw new Error(`they pass the limit of ${MOST_FILES} files or ${MOST_BYTES >> 20} MiB`);
  }
  const before = openFiles();
  const added = await Promise.all(picked.map(async ([path, file]) => [path, await base64(file)]));
  setOpenFiles({ ...before, ...Object.fromEntries(added) });
  const fresh = picked.map(([path]) => path).filter((path) => !Object.hasOwn(before, path));
  const packs = fresh.filter((path) => PACK_LIST.test(path)).map((path) => path.replace(PACK_LIST, "$1") || "./");
  const rules = packs.length > 0 ? packs : fresh.filter((path) => path.endsWith(".rules"));
  const target = rules.length === 1 ? linkTo("rules", { rules: rules[0] }) : linkTo("home");
  if (rules.length === 0 || target === location.hash) showAgain();
  else location.hash = target;
}

/** @param {Error} error */
function refuse(error) {
  const fault = {
    message: `cannot open these files: ${error.message}`,
    hints: ["pick only the rules and their tables"],
  };
  document.querySelector("main")?.prepend(drawDiagnostic(fault));
}

/** @param {string} label @param {boolean} takesFolder @returns {HTMLElement[]} */
export function opener(label, takesFolder) {
  const input = el("input", { type: "file", multiple: true, hidden: true, "aria-label": label });
  input.webkitdirectory = takesFolder;
  input.onchange = () => {
    const picked = [...(input.files ?? [])].map(
      (file) => /** @type {Picked} */ ([file.webkitRelativePath || file.name, file]),
    );
    input.value = "";
    open(picked.filter(([path]) => !isHidden(path))).catch(refuse);
  };
  return [el("button", { type: "button", onclick: () => input.click() }, label), input];
}

export function acceptDrops() {
  const hasFiles = (event) => !event.defaultPrevented && event.dataTransfer?.types.includes("Files");
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    // The items can be read only while the event lasts.
    const items = [...(event.dataTransfer?.items ?? [])].map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    const read = async () => {
      /** @type {any[]} */
      const found = [];
      for (const [entry, file] of items) {
        if (entry) await gather(entry, found);
        else if (file) found.push([file.name, file]);
      }
      return found;
    };
    read().then(open).catch(refuse);
  });
}

/** The home page's part about the visitor's files. A served workbench has its folder instead.
 * @returns {HTMLElement | null} */
export function openFileList() {
  if (!edition) return null;
  const paths = Object.keys(openFiles()).sort();
  const row = (path) => {
    const onclick = () => {
      setOpenFiles(Object.fromEntries(Object.entries(openFiles()).filter(([other]) => other !== path)));
      showAgain();
    };
    return el(
      "li",
      {},
      path,
      el("button", { type: "button", class: "quiet", "aria-label": `Close ${path}`, onclick }, "Close"),
    );
  };
  const keeping = areFilesKept()
    ? "It keeps a copy until you close them."
    : "It cannot keep them after this page is closed.";
  return el(
    "div",
    { class: "open-files" },
    el(
      "p",
      { class: "note" },
      `Drop your rules and tables anywhere on the page. They never leave this browser. ${keeping}`,
    ),
    el("div", {}, opener("Open files", false), opener("Open a folder", true)),
    paths.length > 0 &&
      el("details", {}, el("summary", {}, `Open files: ${paths.length}`), el("ul", {}, paths.map(row))),
  );
}
