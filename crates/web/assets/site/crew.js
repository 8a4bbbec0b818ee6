// Hands out the tasks of one request: to the worker that leads it, and to a helper on each core that is free.

import { CORES, EngineWorker } from "./engine.js";

/** Work that ends sooner than this is not worth starting a helper for. */
const MILLISECONDS_ALONE = 40;

/** @typedef {{job: string, tasks: string[], next: number, lent: Set<number>,
 *   results: [number, string | null][]}} Round */

export class Crew {
  #engine;
  /** @type {Round} */
  #round = { job: "", tasks: [], next: 0, lent: new Set(), results: [] };
  /** The helpers that are at a task. @type {Set<EngineWorker>} */
  #helpers = new Set();
  #recruiting;

  /** @param {import("./parts.js").Engine} engine */
  constructor(engine) {
    this.#engine = engine;
  }

  /** Replaces any earlier tasks. @param {{job: string, tasks: string[]}} shared */
  begin({ job, tasks }) {
    this.#round = { job, tasks, next: 0, lent: new Set(), results: [] };
    this.#recruiting ??= setInterval(() => this.#recruit(), MILLISECONDS_ALONE);
  }

  /** Gives a task's index, and its result unless the leader is to do it. Rather than wait, the leader takes one back.
   * @returns {[number, string | null]} */
  nextForLeader() {
    const round = this.#round;
    const found = round.results.pop();
    if (found) return found;
    const index = round.next < round.tasks.length ? round.next++ : Math.max(...round.lent);
    round.lent.delete(index);
    return [index, null];
  }

  dismiss() {
    clearInterval(this.#recruiting);
    for (const helper of this.#helpers) helper.stop();
  }

  #recruit() {
    while (EngineWorker.busy < CORES && this.#round.next < this.#round.tasks.length) {
      this.#employ(EngineWorker.take(this.#engine));
    }
  }

  /** @param {EngineWorker} helper */
  #employ(helper) {
    const round = this.#round;
    this.#helpers.delete(helper);
    if (round.next >= round.tasks.length || EngineWorker.busy > CORES) return helper.release();
    const index = round.next++;
    round.lent.add(index);
    this.#helpers.add(helper);
    helper.onReport = ({ line }) => {
      if (round.lent.delete(index)) round.results.push([index, line ? JSON.parse(line).answer : null]);
      if (line) return this.#employ(helper);
      // Another helper would crash as this one has.
      clearInterval(this.#recruiting);
      helper.stop();
    };
    helper.send("help", round.job, round.tasks[index]);
  }
}
