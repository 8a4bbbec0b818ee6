// Starts the modules that a published page holds, compressed. Each gets an address, by which the others import it.

const holder = /** @type {HTMLElement} */ (document.getElementById("program"));
const packed = new Blob([Uint8Array.from(atob(holder.textContent), (byte) => byte.charCodeAt(0))]);
const program = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
// `edition.js` reads the program from here.
Object.assign(holder, { program });
const { scripts } = program;
/** @type {Map<string, string>} */
const addresses = new Map();

/** @param {string} path @returns {string} */
function addressOf(path) {
  const resolve = (_, before, name) => `${before}"${addressOf(new URL(name, `file:///${path}`).pathname.slice(1))}";`;
  const linked = () => scripts[path].replace(/^((?:import|export|\}).*from )"(\.[^"]+)";$/gm, resolve);
  const address = addresses.get(path) ?? URL.createObjectURL(new Blob([linked()], { type: "text/javascript" }));
  addresses.set(path, address);
  return address;
}

// The engine is unpacked on another core while the other modules load. A request reports it if that fails.
(await import(addressOf("site/parts.js"))).loadFirstPart().catch(() => {});
await import(addressOf("site/frame.js"));
await import(addressOf("app/main.js"));

export {};
