// Takes the bodies of a WebAssembly module's functions out of it, and puts others in their place.

const CODE_SECTION = 10;
const HEADER_BYTES = 8;

/** The body of a function that has been left out, which traps. */
export const STUB = Uint8Array.of(0x00, 0x00, 0x0b);

/** @param {Uint8Array} body @returns {boolean} */
export const isStub = (body) => body.length === STUB.length && body.every((byte, at) => byte === STUB[at]);

/** Reads LEB128 numbers, and the runs of bytes that follow their lengths. */
export class Reader {
  /** @param {Uint8Array} bytes */
  constructor(bytes, at = 0) {
    this.bytes = bytes;
    this.at = at;
  }

  /** @returns {number} */
  number() {
    for (let [number, shift] = [0, 0]; ; shift += 7) {
      const byte = this.bytes[this.at++];
      number |= (byte & 0x7f) << shift;
      if (!(byte & 0x80)) return number;
    }
  }

  /** @returns {Uint8Array} */
  run() {
    const length = this.number();
    return this.bytes.subarray(this.at, (this.at += length));
  }

  /** @returns {Uint8Array[]} */
  list() {
    return Array.from({ length: this.number() }, () => this.run());
  }
}

/** @param {number} number @returns {number[]} */
export function leb128(number) {
  return number < 0x80 ? [number] : [0x80 | (number & 0x7f), ...leb128(number >>> 7)];
}

/** @param {ArrayLike<number>[]} pieces @returns {Uint8Array<ArrayBuffer>} */
export function joined(pieces) {
  const bytes = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  pieces.reduce((at, piece) => (bytes.set(piece, at), at + piece.length), 0);
  return bytes;
}

/** Writes what `Reader.list` reads. @param {Uint8Array[]} runs @returns {Uint8Array<ArrayBuffer>} */
export function listOf(runs) {
  return joined([leb128(runs.length), ...runs.flatMap((run) => [leb128(run.length), run])]);
}

/** Gives the module with each function's body replaced.
 * @param {Uint8Array} module @param {(body: Uint8Array, index: number) => Uint8Array} change
 * @returns {Uint8Array<ArrayBuffer>} */
export function withBodies(module, change) {
  const reader = new Reader(module, HEADER_BYTES);
  while (reader.at < module.length && reader.number() !== CODE_SECTION) reader.run();
  const before = module.subarray(0, reader.at);
  const code = listOf(new Reader(reader.run()).list().map(change));
  return joined([before, leb128(code.length), code, module.subarray(reader.at)]);
}
