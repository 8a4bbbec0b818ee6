// Splits the engine into its two parts, compresses them, and writes the file that `publish` reads.
// `crates/web/assets/site/parts.js` describes the parts. The arguments are the engine, the decoder and the file.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { STUB, isStub, joined, leb128, listOf, withBodies } from "../crates/web/assets/site/functions.js";
import { calledFunctions } from "./profile-engine.js";

const SIGNATURE = "TCE1";

/** @param {Uint8Array} input @returns {Uint8Array} */
function compressed(input) {
  const words = ["run", "--quiet", "--locked", "--package", "theorycraft-compress"];
  const cwd = fileURLToPath(new URL("..", import.meta.url));
  return execFileSync("cargo", words, { input, cwd, maxBuffer: Infinity, stdio: ["pipe", "pipe", "inherit"] });
}

const [engine, decoder] = process.argv.slice(2, 4).map((path) => readFileSync(path));
const called = calledFunctions(engine);
/** @type {ArrayLike<number>[]} */
const rest = [];
const first = withBodies(engine, (body, index) => {
  if (called[index] && !isStub(body)) return body;
  rest.push(leb128(body.length), body);
  return STUB;
});
const contents = listOf([gzipSync(decoder, { level: 9 }), compressed(first)]);
const header = Buffer.alloc(8, SIGNATURE);
header.writeUint32LE(header.length + contents.length, SIGNATURE.length);
writeFileSync(process.argv[4], joined([header, contents, compressed(joined(rest))]));
