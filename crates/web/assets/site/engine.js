// Keeps the workers that run the engine.

import { program } from "./edition.js";

/** @typedef {import("./parts.js").Engine} Engine */
/** @typedef {{line?: string, bytes?: number, crash?: {cause: string, detail?: string}}} Report */

export const CORES = Math.max(1, navigator.hardwareConcurrency || 1);
/** A worker's memory never shrinks, so one that has grown past this is not kept. */
const MOST_IDLE_BYTES = 400e6;

/** The last one has worked most recently. @type {EngineWorker[]} */
const idle = [];

export class EngineWorker {
  /** Counts the workers that have work. */
  static busy = 0;
  /** The time at which a worker last began or ended its work. */
  static lastChange = 0;

  #engine;
  #worker;
  #bytes = 0;
  #isBusy = false;
  /** The files that it has been given, as JSON. */
  #files = "{}";
  /** The rules that it has loaded, by which it is picked for later requests. */
  #rules = "";
  /** @type {(report: Report) => void} */
  onReport = () => {};

  /** @param {Engine} engine */
  constructor(engine) {
    this.#engine = engine;
    this.#worker = new Worker(engine.script);
    this.#worker.onmessage = ({ data }) => {
      this.#bytes = data.bytes ?? this.#bytes;
      this.onReport(data);
    };
    this.#worker.onerror = ({ message }) => this.onReport({ crash: { cause: "bug", detail: message } });
    this.#worker.postMessage({ module: engine.module, cores: CORES, source: program.scripts["site/worker.js"] });
  }

  /** Gives a worker that has no work, to be released or stopped later.
   * @param {Engine} engine @param {string} [rules] @returns {EngineWorker} */
  static take(engine, rules) {
    for (const worker of idle.splice(0)) {
      if (worker.#engine === engine) idle.push(worker);
      else worker.stop();
    }
    const place = idle.findLastIndex((worker) => worker.#rules === rules);
    const worker = idle.splice(place, 1)[0] ?? new EngineWorker(engine);
    worker.#rules = rules ?? worker.#rules;
    worker.#setBusy(true);
    return worker;
  }

  /** @param {string} files */
  open(files) {
    if (files !== this.#files) this.send("open_files", (this.#files = files));
  }

  /** Without a `call`, the messages are for an engine that is waiting.
   * @param {string | null} call @param {string[]} messages */
  send(call, ...messages) {
    this.#worker.postMessage({ call, messages });
  }

  release() {
    if (this.#bytes > MOST_IDLE_BYTES || idle.length > CORES) return this.stop();
    this.#setBusy(false);
    idle.push(this);
  }

  stop() {
    this.#setBusy(false);
    this.#worker.terminate();
  }

  /** @param {boolean} isBusy */
  #setBusy(isBusy) {
    EngineWorker.busy += Number(isBusy) - Number(this.#isBusy);
    EngineWorker.lastChange = performance.now();
    this.#isBusy = isBusy;
    this.onReport = () => {};
  }
}
