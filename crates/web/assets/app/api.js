// Sends a request to the server, or on a static site to a worker. Aborting the signal stops the work.

import { edition } from "../site/edition.js";
import { askWorkers } from "../site/transport.js";
import { pageHints, rewordNotes } from "./wording.js";

/** @typedef {{warning?: boolean, message: string, hints: string[], text?: string, input?: string | null,
 *   place?: {file: string, line: number, column: number, end_line: number, end_column: number} | null}} Diagnostic
 * @typedef {{done: number, total: number, interim: string, report: object | null}} Progress */

/** A request that got no answer. */
export class Refusal extends Error {
  /** @param {Diagnostic[]} diagnostics */
  constructor(diagnostics) {
    super(diagnostics[0].message);
    this.diagnostics = diagnostics;
  }
}

/** @param {Response} response @returns {AsyncGenerator<any>} */
async function* jsonLines({ body }) {
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    yield* lines.map((line) => JSON.parse(line));
  }
}

/** Gives the reply's last line.
 * @param {object} request
 * @param {AbortSignal} signal @param {(progress: Progress) => void} [onProgress] @returns {Promise<any>} */
async function askServer(request, signal, onProgress) {
  const options = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
    signal,
  };
  /** @type {any} */
  let last = {};
  try {
    for await (last of jsonLines(await fetch("/api/v1/ask", options))) {
      if (last.progress) onProgress?.(last.progress);
    }
  } catch {
    // A broken connection is reported below, as one that ended early is.
  }
  return last;
}

/** @param {object} request
 * @param {AbortSignal} signal @param {(progress: Progress) => void} [onProgress] @returns {Promise<any>} */
export async function ask(request, signal, onProgress) {
  const last = await (edition ? askWorkers : askServer)(request, signal, onProgress);
  signal.throwIfAborted();
  if (last.answer?.report) rewordNotes(last.answer.report);
  if (last.answer) return last.answer;
  const gone = { message: "the workbench does not answer", hints: ["is `theorycraft serve` still running?"] };
  throw new Refusal(last.error?.diagnostics.map((fault) => ({ ...fault, hints: pageHints(fault.hints) })) ?? [gone]);
}

/** Each call of the result aborts the signal that it gave before.
 * @param {AbortSignal} page @returns {() => AbortSignal} */
export function successive(page) {
  let current = new AbortController();
  return () => {
    current.abort();
    current = new AbortController();
    return AbortSignal.any([page, current.signal]);
  };
}

/** Waits for a pause in the typing.
 * @param {number} milliseconds @param {AbortSignal} signal @returns {Promise<void>} */
export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}
