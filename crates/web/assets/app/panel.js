// The place where an answer appears: its progress, the button that cancels it, and its errors.

import { el, fill, prose, spoken } from "../report/dom.js";
import { Refusal, ask, pause, successive } from "./api.js";
import { showSettingFaults } from "./fields.js";
import { fieldOfPlace, settingOf } from "./wording.js";

/** @typedef {import("./api.js").Diagnostic} Diagnostic
 * @typedef {(request: object, drawSoFar?: (report: any) => any) => Promise<any>} Ask */

const TYPING_PAUSE = 160;

/** The lines that a fault points into. Those of a file are folded away, since a player need not read them.
 * @param {Diagnostic} fault @returns {HTMLElement | false} */
function excerpt(fault) {
  const { place, text = "" } = fault;
  if (!place || settingOf(fault)) return false;
  const lines = text.split("\n").filter((line) => /^\s*\d*\s*\| /.test(line));
  const [code, field] = [el("pre", {}, lines.join("\n")), fieldOfPlace(place)];
  const where = field ? `In “${field}”` : `In ${place.file}, line ${place.line}`;
  return el("details", { open: !!field }, el("summary", {}, where), code);
}

/** @param {Diagnostic} fault @returns {HTMLElement} */
export function drawDiagnostic(fault) {
  const setting = settingOf(fault);
  return el(
    "div",
    { class: fault.warning ? "fault warning" : "fault", role: "alert" },
    el("strong", {}, setting && `The setting “${spoken(setting)}”: `, prose(fault.message)),
    fault.hints.map((hint) => el("div", {}, prose(hint))),
    excerpt(fault),
  );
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
      let hasAsked = false;
      const content = await work((request, drawSoFar) => {
        hasAsked = true;
        return ask(request, signal, (progress) => {
          if (progress.report && drawSoFar) this.#showSoFar(drawSoFar(progress.report));
          this.#showProgress(progress, started);
        });
      });
      signal.throwIfAborted();
      this.placeFaults([]);
      if (hasAsked) showSettingFaults([]);
      fill(this.#body, content);
      this.#enter("done", []);
    } catch (error) {
      if (signal.aborted) return;
      showSettingFaults(diagnosticsOf(error));
      this.#enter("failed", this.placeFaults(diagnosticsOf(error)).map(drawDiagnostic));
    }
  }

  /** Cancels the work, and marks the answer as out of date. @param {string} reason */
  expire(reason) {
    this.#nextSignal();
    this.#enter("stale", el("p", { class: "notice" }, reason));
  }

  #cancel() {
    this.#nextSignal();
    const again = el("button", { type: "button", onclick: this.#again }, "Run again");
    this.#enter("stale", el("p", { class: "notice" }, "Cancelled. ", again));
    again.focus();
  }

  #enter(state, faults) {
    this.node.dataset.state = state;
    this.node.ariaBusy = String(state === "working");
    // Only the answer to the present question can be shared.
    for (const button of this.#body.querySelectorAll(".share button")) {
      button.toggleAttribute("disabled", state !== "done");
    }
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
