// Unpacks one part of the engine in a worker. Like `worker.js`, it imports nothing.

addEventListener("message", ({ data: { decoder, packed } }) => {
  // The format's header has the unpacked length, after five bytes of settings.
  const bytes = new Uint8Array(new DataView(packed.buffer, packed.byteOffset).getUint32(5, true));
  let filled = 0;
  const host = {
    take_packed: (address) => new Uint8Array(memory.buffer, address >>> 0).set(packed),
    send_unpacked(address, length) {
      bytes.set(new Uint8Array(memory.buffer, address >>> 0, length), filled);
      filled += length;
    },
  };
  /** @type {any} */
  const { memory, unpack } = new WebAssembly.Instance(decoder, { host }).exports;
  unpack(packed.length);
  postMessage(bytes, { transfer: [bytes.buffer] });
});
