// Opens the working of a figure that is clicked.

import { el } from "../report/dom.js";
import { drawReport } from "../report/report.js";
import { Panel } from "./panel.js";

/** @param {object} request A request to `explain`. @param {HTMLElement} place What the dialog ends with. */
function openWorking(request, place) {
  const closed = new AbortController();
  const panel = new Panel(closed.signal);
  const close = el("button", { type: "button", class: "quiet", onclick: () => dialog.close() }, "Close");
  const onclose = () => {
    closed.abort();
    dialog.remove();
  };
  const dialog = el(
    "dialog",
    { class: "card explanation", "aria-label": "Working", onclose, onclick: (it) => it.target === dialog && close.click() },
    el("div", {}, el("div", { class: "tools" }, el("h2", {}, "Why this number?"), close), panel.node),
  );
  place.after(dialog);
  dialog.showModal();
  panel.run(async (ask) => drawReport((await ask(request)).report));
}

/** Makes each figure of a drawn answer a button. Tables are drawn again when they are sorted or switched from a chart,
 * so the answer listens for them.
 * @param {HTMLElement} drawn @param {object} request The one that was answered. @returns {HTMLElement} */
export function explainable(drawn, request) {
  const dress = () =>
    drawn.querySelectorAll("[data-figure]:not([tabindex])").forEach((figure) => {
      Object.assign(figure, { tabIndex: 0, role: "button", title: "Show the working" });
    });
  const open = ({ target }) => {
    const figure = target.closest("[data-figure]")?.dataset.figure;
    const place = /** @type {HTMLElement} */ (drawn.closest(".answer") ?? drawn);
    if (figure) openWorking({ ...request, command: "explain", figure }, place);
  };
  drawn.addEventListener("click", open);
  drawn.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(/** @type {HTMLElement} */ (event.target).dataset.figure)) return;
    // The key would otherwise go on to press the dialog's first button.
    event.preventDefault();
    open(event);
  });
  new MutationObserver(dress).observe(drawn, { childList: true, subtree: true });
  dress();
  return drawn;
}
