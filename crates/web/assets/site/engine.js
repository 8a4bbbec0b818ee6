// Fetches and compiles the engine once, and keeps the workers that run it.

import { fromText } from "./base85.js";
import { edition, program } from "./edition.js";

/** @typedef {{line?: string, bytes?: number, isWaiting?: boolean, crash?: {cause: string, detail?: string}}} Report */

export const CORES = Math.max(1, navigator.hardwareConcurrency || 1);
/** A worker's memory never shrinks, so one that has grown past this is not kept. */
const MOST_IDLE_BYTES = 400e6;

/** @type {Promise<{module: WebAssembly.Module, script: string}> | undefined} */
let loading;
/** The last one has worked most recently. @type {EngineWorker[]} */
const idle = [];

/** @returns {Promise<Response>} */
export async function fetchEngine() {
  const engine = edition?.engine ?? "";
  const response = typeof engine === "string" ? await fetch(engine) : new Response(fromText(engine));
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response;
}

async function compile() {
  // The page unpacks it, so that no host has to be set up for compression or for WebAssembly's type.
  const bytes = (await fetchEngine()).body?.pipeThrough(new DecompressionStream("gzip"));
  const response = new Response(bytes, { headers: { "Content-Type": "application/wasm" } });
  const script = URL.createObjectURL(new Blob([program.scripts["site/worker.js"]], { type: "text/javascript" }));
  return { module: await WebAssembly.compileStreaming(response), script };
}

/** After a failure, the next call tries again. @returns {Promise<{module: WebAssembly.Module, script: string}>} */
export function loadEngine() {
  loading ??= compile().catch((error) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

export class EngineWorker {
  /** Counts the workers that have work. */
  static busy = 0;

  #worker;
  #bytes = 0;
  #isBusy = false;
  /** The files that it has been given, as JSON. */
  #files = "{}";
  /** The rules that it has loaded, by which it is picked for later requests. */
  #rules = "";
  /** @type {(report: Report) => void} */
  onReport = () => {};

  /** @param {{module: WebAssembly.Module, script: string}} engine */
  constructor({ module, script }) {
    this.#worker = new Worker(script);
    this.#worker.onmessage = ({ data }) => {
      this.#bytes = data.bytes ?? this.#bytes;
      this.onReport(data);
    };
    this.#worker.onerror = ({ message }) => this.onReport({ crash: { cause: "bug", detail: message } });
    this.#worker.postMessage({ module, cores: CORES });
  }

  /** Gives a worker that has no work, to be released or stopped later.
   * @param {{module: WebAssembly.Module, script: string}} engine @param {string} [rules] @returns {EngineWorker} */
  static take(engine, rules) {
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
    this.#isBusy = isBusy;
    this.onReport = () => {};
  }
}
