// Runs the engine in a worker. It imports nothing, since a page on disk cannot start a worker that is a module.

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
/** Where a browser has these, the engine can wait for other workers. @type {any} */
const { Suspending, promising } = WebAssembly;

/** @type {any} */
let engine;
/** The messages that the engine has yet to take. @type {Uint8Array[]} */
const inbox = [];
/** The places in the engine's table whose generated code is gone. @type {number[]} */
const freePlaces = [];
/** The engine says why it is about to trap. @type {{cause: string, detail?: string} | undefined} */
let doom;
let resume = () => {};

/** An address past 2 GiB comes as a negative number. @param {number} address @param {number} length */
const bytesAt = (address, length) => new Uint8Array(engine.memory.buffer, address >>> 0, length);

/** @param {number} address @param {number} length @returns {number} */
function link(address, length) {
  try {
    const { run } = new WebAssembly.Instance(new WebAssembly.Module(bytesAt(address, length)), { engine }).exports;
    const place = freePlaces.pop() ?? engine.__indirect_function_table.grow(1);
    engine.__indirect_function_table.set(place, run);
    return place;
  } catch (error) {
    console.warn("These runs are interpreted, since the browser refused their code.", error);
    return 0;
  }
}

/** @param {number} place */
function unlink(place) {
  engine.__indirect_function_table.set(place, null);
  freePlaces.push(place);
}

function wait() {
  postMessage({ isWaiting: true });
  return new Promise((resolve) => (resume = () => resolve(undefined)));
}

/** @param {WebAssembly.Module} module @param {number} cores */
function start(module, cores) {
  const host = {
    has_helpers: () => cores > 1 && Suspending !== undefined,
    wait: Suspending ? new Suspending(wait) : wait,
    message_length: () => inbox[0].length,
    take_message: (address) => bytesAt(address, inbox[0].length).set(inbox.shift() ?? []),
    send_message: (address, length) =>
      postMessage({ line: decoder.decode(bytesAt(address, length)), bytes: engine.memory.buffer.byteLength }),
    panicked: (address, length) => (doom = { cause: "bug", detail: decoder.decode(bytesAt(address, length)) }),
    out_of_memory: () => (doom = { cause: "memory" }),
  };
  const clock = { milliseconds: () => performance.now() };
  /** @type {any} */
  const imports = { host, clock, jit: { link, unlink } };
  // The reader of workbooks brings imports of wasm-bindgen's, which it calls only to write a file.
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    (imports[from] ??= {})[name] ??= () => {
      throw new Error(`the engine called ${name}`);
    };
  }
  engine = new WebAssembly.Instance(module, imports).exports;
  engine.start();
}

/** Browsers have no common type for these errors. The engine's own stack overflows into addresses that do not exist.
 * @param {unknown} error @returns {{cause: string, detail?: string}} */
function diagnose(error) {
  const detail = String(error);
  if (/out of memory|capacity overflow/i.test(doom?.detail ?? detail)) return { cause: "memory" };
  return doom ?? { cause: /call stack|recursion|out of bounds/i.test(detail) ? "stack" : "bug", detail };
}

addEventListener("message", async ({ data: { module, cores, call, messages = [] } }) => {
  doom = undefined;
  try {
    inbox.push(...messages.map((text) => encoder.encode(text)));
    if (module) start(module, cores);
    else if (call === "answer" && promising) await promising(engine.answer)();
    else if (call) engine[call]();
    else resume();
  } catch (error) {
    postMessage({ crash: diagnose(error) });
  }
});
