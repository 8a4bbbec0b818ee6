// Answers a request as the server would, in a worker. Aborting the signal ends that worker.

import { toText } from "./base85.js";
import { Crew } from "./crew.js";
import { program, untouchedPage } from "./edition.js";
import { CORES, EngineWorker } from "./engine.js";
import { allFiles } from "./files.js";
import { fetchEngine, loadFirstPart, loadWhole } from "./parts.js";

/** Long work must leave room for quick requests, so there may be more workers than cores. */
const MOST_AT_ONCE = Math.max(8, CORES + 1);
const BEAT = 150;
const CRASHES = {
  memory: ["the work ran out of memory", "ask for less, close other tabs, or use the command line"],
  stack: [
    "the work ran out of stack, because the rules are nested too deeply for this browser",
    "split the longest expression or chain of definitions, or use the command line",
  ],
  bug: ["the work failed unexpectedly"],
};

/** These are worth trying on the engine's first part. */
const FIRST_COMMANDS = ["library", "outline", "form", "calc"];

/** The first part serves until a request needs more, since a browser has to optimise the whole engine afresh. */
let needsWhole = false;

/** @param {string} message @param {(string | undefined)[]} hints @returns {object} */
function failure(message, ...hints) {
  return { error: { diagnostics: [{ message, hints: hints.filter(Boolean) }] } };
}

/** Gives the reply's last line.
 * @param {any} request @param {AbortSignal} signal
 * @param {(progress: import("../app/api.js").Progress) => void} [onProgress] @returns {Promise<any>} */
export async function askWorkers(request, signal, onProgress) {
  if (request.command === "blank_page") return { answer: { page: program.blankPage, version: program.version } };
  let progress = { done: 0, total: 0, interim: "", report: null };
  const beat = setInterval(() => signal.aborted || onProgress?.(progress), BEAT);
  try {
    if (request.command === "blank_edition") {
      return { answer: { page: untouchedPage, engine: toText(await fetchEngine()) } };
    }
    const workOn = async (engine) => {
      while (EngineWorker.busy >= MOST_AT_ONCE && !signal.aborted) await new Promise((wake) => setTimeout(wake, BEAT));
      return signal.aborted ? {} : work(engine, request, signal, (latest) => (progress = latest));
    };
    const last = !needsWhole && FIRST_COMMANDS.includes(request.command) && (await workOn(await loadFirstPart()));
    if (last) return last;
    const whole = await loadWhole();
    needsWhole = true;
    return await workOn(whole);
  } catch (error) {
    const hint = "check the connection, and that this browser is recent and allows WebAssembly";
    return failure("the engine could not be loaded", hint, String(error));
  } finally {
    clearInterval(beat);
  }
}

/** Gives null if the first part crashes, as it does on calling a function that it lacks.
 * @param {import("./parts.js").Engine} engine @param {any} request @param {AbortSignal} signal
 * @param {(progress: any) => void} onProgress @returns {Promise<any>} */
function work(engine, request, signal, onProgress) {
  const [leader, crew] = [EngineWorker.take(engine, request.rules ?? ""), new Crew(engine)];
  return new Promise((resolve) => {
    const end = (last, isSound) => {
      signal.removeEventListener("abort", abort);
      crew.dismiss();
      if (isSound) leader.release();
      else leader.stop();
      resolve(last);
    };
    const abort = () => end({}, false);
    signal.addEventListener("abort", abort);
    leader.onReport = ({ line = "{}", crash }) => {
      const reply = JSON.parse(line);
      if (crash && !engine.isWhole) end(null, false);
      else if (crash) end(failure(CRASHES[crash.cause][0], CRASHES[crash.cause][1] ?? crash.detail), false);
      else if (reply.next) leader.send(null, JSON.stringify(crew.nextForLeader()));
      else if (reply.share) crew.begin(reply.share);
      else if (reply.progress) onProgress(reply.progress);
      else end(reply, true);
    };
    leader.open(allFiles());
    leader.send("answer", JSON.stringify(request));
  });
}
