// Runs a test program that was built for WebAssembly. It cannot print, so a failure is a trap with its stack.

import { readFileSync } from "node:fs";

let linked = 0;

/** A module that is refused fails the tests here, although a browser's worker would interpret its runs. */
function link(address, length) {
  const module = new WebAssembly.Module(new Uint8Array(engine.memory.buffer, address, length));
  const place = engine.__indirect_function_table.grow(1);
  engine.__indirect_function_table.set(place, new WebAssembly.Instance(module, { engine }).exports.run);
  linked += 1;
  return place;
}

const imports = {
  clock: { milliseconds: () => performance.now() },
  jit: { link, unlink: (place) => engine.__indirect_function_table.set(place, null) },
};
const engine = (await WebAssembly.instantiate(readFileSync(process.argv[2]), imports)).instance.exports;
process.exitCode = engine.main(0, 0);
console.log(`The tests ran ${linked} generated modules, and ended with status ${process.exitCode}.`);
