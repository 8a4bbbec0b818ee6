// Fetches and compiles the engine, which comes in two parts so that a first answer need not wait for all of it.
//
// The first part is a whole module, in which the functions that calculators seldom call only trap. The second part has
// those functions. `scripts/pack-engine.js` writes both.

import { fromText } from "./base85.js";
import { edition, program } from "./edition.js";
import { Reader, isStub, joined, withBodies } from "./functions.js";

/** @typedef {{module: WebAssembly.Module, script: string, isWhole: boolean}} Engine */

/** The first part begins with a signature and its own length, in four bytes each. */
const HEADER_BYTES = 8;

/** Calls `load` once, or again after a failure.
 * @template T @param {() => Promise<T>} load @returns {() => Promise<T>} */
function once(load) {
  /** @type {Promise<T> | undefined} */
  let loading;
  return () =>
    (loading ??= load().catch((error) => {
      loading = undefined;
      throw error;
    }));
}

const embedded = once(async () => {
  const bytes = fromText(/** @type {import("./base85.js").Text} */ (edition?.engine));
  const length = new DataView(bytes.buffer).getUint32(4, true);
  return [bytes.slice(0, length), bytes.slice(length)];
});

/** @param {number} part @returns {Promise<Uint8Array<ArrayBuffer>>} */
async function fetchPart(part) {
  if (!Array.isArray(edition?.engine)) return (await embedded())[part];
  // The host may have a newer engine by now, whose part would not fit the other.
  const { path, integrity } = edition.engine[part];
  const response = await fetch(path, { integrity });
  if (!response.ok) throw new Error(`status ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

/** The engine's file, as `publish` reads it. @returns {Promise<Uint8Array>} */
export async function fetchEngine() {
  return joined(await Promise.all([0, 1].map(fetchPart)));
}

/** @param {string} path @returns {string} */
function addressOf(path) {
  return URL.createObjectURL(new Blob([program.scripts[path]], { type: "text/javascript" }));
}

/** @param {{script: string, decoder: WebAssembly.Module}} unpacker @param {Uint8Array} packed
 * @returns {Promise<Uint8Array<ArrayBuffer>>} */
function unpack({ script, decoder }, packed) {
  const worker = new Worker(script);
  worker.postMessage({ decoder, packed });
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = (event) => (event.preventDefault(), reject(new Error(event.message)));
  }).finally(() => worker.terminate());
}

const unpackFirst = once(async () => {
  const [decoder, packed] = new Reader(await fetchPart(0), HEADER_BYTES).list();
  const unzipped = new Blob([decoder.slice()]).stream().pipeThrough(new DecompressionStream("gzip"));
  const unpacker = {
    script: addressOf("site/unpack.js"),
    decoder: await WebAssembly.compile(await new Response(unzipped).arrayBuffer()),
  };
  return { unpacker, bytes: await unpack(unpacker, packed), script: addressOf("site/worker.js") };
});

/** @type {() => Promise<Engine>} */
export const loadFirstPart = once(async () => {
  const { bytes, script } = await unpackFirst();
  return { module: await WebAssembly.compile(bytes), script, isWhole: false };
});

/** @type {() => Promise<Engine>} */
export const loadWhole = once(async () => {
  const [{ unpacker, bytes, script }, packed] = await Promise.all([unpackFirst(), fetchPart(1)]);
  const rest = new Reader(await unpack(unpacker, packed));
  const whole = withBodies(bytes, (body) => (isStub(body) ? rest.run() : body));
  return { module: await WebAssembly.compile(whole), script, isWhole: true };
});
