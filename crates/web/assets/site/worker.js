// Runs the engine in a worker. It imports nothing, since a page on disk cannot start a worker that is a module.

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
/** Where a browser has these, the engine can wait for other workers. @type {any} */
const { Suspending, promising } = WebAssembly;

/** @type {any} */
let engine;
/** The messages that the engine has yet to take. @type {Uint8Array[]} */
const inbox = [];
/** These came from other workers, and have been read. @type {ArrayBufferLike[]} */
const spareBuffers = [];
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

/** @param {Function} work It gives a promise, which the engine waits for. */
const suspending = (work) => (Suspending ? new Suspending(work) : work);

/** Posts some of the engine's memory. A new buffer for each round would cost much of what a helper saves.
 * @param {any} worker @param {number} address @param {number} length */
function postBytes(worker, address, length) {
  const spare = spareBuffers.pop();
  const bytes = new Uint8Array(spare && spare.byteLength >= length ? spare : new ArrayBuffer(2 * length), 0, length);
  bytes.set(bytesAt(address, length));
  worker.postMessage({ messages: [bytes] }, [bytes.buffer]);
}

/** @param {number} address */
function takeMessage(address) {
  const message = inbox.shift() ?? new Uint8Array();
  bytesAt(address, message.length).set(message);
  // Only what `postBytes` sent has room to spare.
  if (message.buffer.byteLength > message.length) spareBuffers.push(message.buffer);
}

/** The imports by which the engine learns a play with workers of its own.
 * @param {WebAssembly.Module} module @param {string} source This script's text. */
function helperImports(module, source) {
  /** @type {{worker: Worker, reply?: Promise<Uint8Array | null>}[]} */
  const helpers = [];
  let script;
  return {
    start_helper() {
      try {
        // In a page on disk, a worker may not load the address that it came from.
        script ??= URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
        const worker = new Worker(script);
        worker.postMessage({ module, cores: 1 });
        worker.postMessage({ call: "help_to_learn" });
        helpers.push({ worker });
        return true;
      } catch (error) {
        console.warn("The play is learnt on one core, since the browser refused another worker.", error);
        return false;
      }
    },
    send_to_helper(index, address, length) {
      const { worker, reply: hasReplied } = helpers[index];
      helpers[index].reply = new Promise((resolve) => {
        // The engine can do without a helper that fails to start. After that, a helper's crash ends the request.
        const fail = (crash) => (hasReplied ? postMessage({ crash }) : resolve(null));
        worker.onmessage = ({ data }) => (data.crash ? fail(data.crash) : resolve(data.messages[0]));
        worker.onerror = (event) => (event.preventDefault(), fail({ cause: "bug", detail: event.message }));
      });
      postBytes(worker, address, length);
    },
    wait_for_helper: suspending(async (index) => {
      const reply = await helpers[index].reply;
      if (reply) inbox.push(reply);
      return Boolean(reply);
    }),
    helper_count: () => helpers.length,
    stop_helpers: () => helpers.splice(0).forEach(({ worker }) => worker.terminate()),
    send_to_leader: (address, length) => postBytes(self, address, length),
  };
}

/** @param {WebAssembly.Module} module @param {number} cores @param {string} source */
function start(module, cores, source) {
  const host = {
    other_cores: () => (Suspending ? cores - 1 : 0),
    wait: suspending(() => new Promise((resolve) => (resume = () => resolve(undefined)))),
    message_length: () => inbox[0].length,
    take_message: takeMessage,
    send_message: (address, length) =>
      postMessage({ line: decoder.decode(bytesAt(address, length)), bytes: engine.memory.buffer.byteLength }),
    panicked: (address, length) => (doom = { cause: "bug", detail: decoder.decode(bytesAt(address, length)) }),
    out_of_memory: () => (doom = { cause: "memory" }),
  };
  const clock = { milliseconds: () => performance.now() };
  /** @type {any} */
  const imports = { host, clock, helpers: helperImports(module, source), jit: { link, unlink } };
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

addEventListener("message", async ({ data: { module, cores, source, call, messages = [] } }) => {
  doom = undefined;
  try {
    inbox.push(...messages.map((it) => (typeof it === "string" ? encoder.encode(it) : it)));
    if (module) start(module, cores, source);
    else if (["answer", "help_to_learn"].includes(call) && promising) await promising(engine[call])();
    else if (call) engine[call]();
    else resume();
  } catch (error) {
    postMessage({ crash: diagnose(error) });
  }
});
