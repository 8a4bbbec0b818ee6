// Starts the modules that a published page holds as text. Each gets an address, by which the others import it.

const { scripts } = JSON.parse(String(document.getElementById("program")?.textContent));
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

await import(addressOf("site/frame.js"));
await import(addressOf("app/main.js"));

export {};
