// Finds which of the engine's functions a visitor's first answer may call, by asking what the pages would.

import { Reader, joined, withBodies } from "../crates/web/assets/site/functions.js";

/** Each function sets a byte from here on. This is the far end of the stack, which no run comes near. */
const FIRST_MARK = 1024;
const [I32_CONST, I32_STORE8] = [0x41, 0x3a];

/** Ends a request that learns a play, which takes far longer than the rest of the engine takes to come. */
class Learning extends Error {}

/** @param {Uint8Array} body @param {number} index @returns {Uint8Array} */
function withMark(body, index) {
  const reader = new Reader(body);
  for (let locals = reader.number(); locals > 0; locals--, reader.at++) reader.number();
  const address = [0, 7, 14, 21].map((shift) => (((FIRST_MARK + index) >> shift) & 0x7f) | (shift < 21 ? 0x80 : 0));
  const mark = [I32_CONST, ...address, I32_CONST, 1, I32_STORE8, 0, 0];
  return joined([body.subarray(0, reader.at), mark, body.subarray(reader.at)]);
}

/** Starts the engine, as `worker.js` does.
 * @param {WebAssembly.Module} module @returns {{call: (name: string, message: object) => any, memory: any}} */
function start(module) {
  let [message, now] = [new Uint8Array(), 0];
  /** @type {any} */
  let reply;
  const bytesAt = (address, length) => new Uint8Array(engine.memory.buffer, address >>> 0, length);
  const host = {
    other_cores: () => 1,
    message_length: () => message.length,
    take_message: (address) => bytesAt(address, message.length).set(message),
    send_message(address, length) {
      reply = JSON.parse(new TextDecoder().decode(bytesAt(address, length)));
      if (reply.progress?.interim) throw new Learning();
    },
  };
  const link = (address, length) => {
    const { run } = new WebAssembly.Instance(new WebAssembly.Module(bytesAt(address, length)), { engine }).exports;
    return engine.__indirect_function_table.grow(1, run);
  };
  // This clock makes the same reports of progress on every machine, so that builds can be repeated.
  const clock = { milliseconds: () => (now += 50) };
  const helpers = {
    start_helper() {
      throw new Learning();
    },
  };
  const imports = { host, clock, helpers, jit: { link, unlink() {} } };
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    (imports[from] ??= {})[name] ??= () => {
      throw new Error(`the engine called ${name}`);
    };
  }
  /** @type {any} */
  const engine = new WebAssembly.Instance(module, imports).exports;
  engine.start();
  const call = (name, request) => {
    [message, reply] = [new TextEncoder().encode(JSON.stringify(request)), {}];
    engine[name]();
    if (reply.error) throw new Error(`${JSON.stringify(request)} gave ${JSON.stringify(reply.error)}`);
    return reply.answer;
  };
  return { call, memory: engine.memory };
}

/** A link from a friend has a form's main inputs typed out. @param {any} form @returns {Record<string, string>} */
function typedOut({ inputs }) {
  const main = inputs.filter((input) => input.default && input.first !== null);
  return Object.fromEntries(main.map((input) => [input.name, input.default]));
}

/** Says of each function whether it was called. @param {Uint8Array} bytes @returns {boolean[]} */
export function calledFunctions(bytes) {
  const called = [];
  const module = new WebAssembly.Module(withBodies(bytes, (body, at) => (called.push(false), withMark(body, at))));
  /** Asks a new engine, since one that has loaded the rules may take another path. Gives the last answer.
   * A request may be a function of the answer before it. */
  const visit = (files, ...requests) => {
    const { call, memory } = start(module);
    call("open_files", files);
    let answer;
    try {
      for (const request of requests) {
        answer = call("answer", typeof request === "function" ? request(answer) : request);
        new Uint8Array(memory.buffer, FIRST_MARK, called.length).forEach((mark, at) => (called[at] ||= mark > 0));
      }
    } catch (error) {
      if (!(error instanceof Learning)) throw error;
    }
    return answer;
  };
  const { games, examples } = visit({}, { command: "library" });
  const files = Object.fromEntries(examples.map(({ name, text }) => [name, Buffer.from(text).toString("base64")]));
  visit(files, { command: "library" }, ...Object.keys(files).map((rules) => ({ command: "outline", rules })));
  for (const rules of games) {
    for (const { name: calc } of visit({}, { command: "outline", rules, set: {} }).calculators) {
      const form = { command: "form", rules, set: {}, calc };
      visit({}, form, (answer) => ({ ...form, command: "calc", inputs: typedOut(answer) }));
    }
  }
  return called;
}
