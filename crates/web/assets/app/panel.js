// @ts-nocheck
// The place where an answer appears: its progress, the button that cancels it, and its errors.

import { copyButton, el, fill, prose } from "../report/dom.js";
import { Refusal, ask, pause, successive } from "./api.js";

/** @typedef {import("./api.js").Diagnostic} Diagnostic
 * @typedef {(request: object, drawSoFar?: (report: object) => any) => Promise<any>} Ask */

const TYPING_PAUSE = 160;

/** @param {Diagnostic} diagnostic @returns {HTMLElement} */
export function drawDiagnostic({ warning, message, hints, text, place }) {
  const words = [el("strong", {}, prose(message)), hints.map((hint) => el("div", {}, prose(hint)))];
  return el("div", { class: warning ? "fault warning" : "fault", role: "alert" }, place ? el("pre", {}, text) : words);
}

/** @param {unknown} error @returns {Diagnostic[]} */
export function diagnosticsOf(error) {
  return error instanceof Refusal ? error.diagnostics : [{ message: String(error), hints: [] }];
}

/** @param {string} name @param {string} text @param {string} type */
export function download(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

export class Panel {
  #bar = el("progress", { "aria-label": "Progress" });
  #status = el("span");
  #busy = el(
    "div",
    { class: "busy", hidden: true },
    this.#bar,
    this.#status,
    el("button", { type: "button", onclick: () => this.#cancel() }, "Cancel"),
  );
  #faults = el("div", { class: "faults" });
  #body = el("div", { class: "body" });
  #nextSignal;
  #again;

  node = el("div", { class: "answer" }, this.#busy, this.#faults, this.#body);
  /** Shows faults elsewhere, and gives back those to show here. @type {(faults: Diagnostic[]) => Diagnostic[]} */
  placeFaults = (faults) => faults;

  /** @param {AbortSignal} page */
  constructor(page) {
    this.#nextSignal = successive(page);
  }

  /** Cancels earlier work, and shows what `work` gives.
   * @param {(ask: Ask) => Promise<any>} work @param {{typing?: boolean}} options */
  async run(work, { typing = false } = {}) {
    const signal = this.#nextSignal();
    this.#again = () => this.run(work);
    this.#enter("working");
    try {
      if (typing) await pause(TYPING_PAUSE, signal);
      const started = Date.now();
      const content = await work((request, drawSoFar) =>
        ask(request, signal, (progress) => {
          if (progress.report && drawSoFar) this.#showSoFar(drawSoFar(progress.report));
          this.#showProgress(progress, started);
        }),
      );
      this.placeFaults([]);
      fill(this.#body, content);
      this.#enter("done", []);
    } catch (error) {
      if (!signal.aborted) this.#enter("failed", this.placeFaults(diagnosticsOf(error)).map(drawDiagnostic));
    }
  }

  /** Cancels the work, and marks the answer as out of date. @param {string} reason */
  expire(reason) {
    this.#nextSignal();
    this.#enter("stale", el("p", { class: "notice" }, reason));
  }

  /** Buttons that share the answer to `request`.
   * @param {import("./link.js").Link} link @param {string} title @param {object} [request] @returns {HTMLElement} */
  shareButtons(link, title, request) {
    const save = () =>
      this.run(async (askFor) => {
        const { page } = await askFor({ ...request, page: { title, link: link.address } });
        download(`${title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60)}.html`, page, "text/html");
        return [...this.#body.childNodes];
      });
    const saver = request && el("button", { type: "button", class: "quiet", onclick: save }, "Save as a page");
    return el(
      "div",
      { class: "share" },
      copyButton("Copy link", () => link.address),
      saver,
    );
  }

  #cancel() {
    this.#nextSignal();
    const again = el("button", { type: "button", onclick: this.#again }, "Run again");
    this.#enter("stale", el("p", { class: "notice" }, "Cancelled. ", again));
    again.focus();
  }

  #enter(state, faults) {
    this.node.dataset.state = state;
    this.node.setAttribute("aria-busy", state === "working");
    this.#busy.hidden = true;
    if (faults || this.#faults.querySelector(".notice")) fill(this.#faults, faults);
  }

  #showSoFar(content) {
    fill(this.#body, content);
    fill(this.#faults, []);
    this.node.dataset.state = "partial";
  }

  #showProgress({ done, total, interim }, started) {
    if (total > 0) this.#bar.value = done / total;
    else this.#bar.removeAttribute("value");
    const amount =
      total > 0 ? `${Math.floor((100 * done) / total)}%` : done > 0 ? `${done.toLocaleString("en")} so far` : "Working";
    this.#status.textContent = [amount, `${Math.floor((Date.now() - started) / 1000)} s`, interim]
      .filter(Boolean)
      .join(" · ");
    this.#busy.hidden = Date.now() - started < 280;
  }
}
