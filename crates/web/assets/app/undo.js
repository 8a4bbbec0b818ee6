// A bar that offers to take back what was just removed.

import { el } from "../report/dom.js";

export function withdrawUndo() {
  document.querySelector(".undo")?.remove();
}

/** The offer stands until the next one, or until the page is left. @param {string} done @param {() => void} undo */
export function offerUndo(done, undo) {
  const onclick = () => {
    withdrawUndo();
    undo();
  };
  withdrawUndo();
  document.body.append(
    el(
      "div",
      { class: "undo", role: "status" },
      done,
      el("button", { type: "button", onclick }, "Undo"),
      el("button", { type: "button", class: "quiet", "aria-label": "Dismiss", onclick: withdrawUndo }, "✕"),
    ),
  );
}
