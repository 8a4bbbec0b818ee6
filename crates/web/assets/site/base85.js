// Four bytes as five digits, which need no escaping in JSON or in a page.

/** @typedef {{length: number, digits: string}} Text */

const DIGITS = Uint8Array.from({ length: 87 }, (_, place) => 35 + place).filter((code) => code !== 60 && code !== 92);

/** @param {Uint8Array} bytes @returns {Text} */
export function toText(bytes) {
  const words = new Uint32Array(Math.ceil(bytes.length / 4));
  new Uint8Array(words.buffer).set(bytes);
  const codes = new Uint8Array(5 * words.length);
  words.forEach((word, index) => {
    for (let place = 4; place >= 0; place--, word = Math.floor(word / 85)) codes[5 * index + place] = DIGITS[word % 85];
  });
  return { length: bytes.length, digits: new TextDecoder().decode(codes) };
}

/** @param {Text} text @returns {Uint8Array<ArrayBuffer>} */
export function fromText({ length, digits }) {
  const [values, words] = [new Uint8Array(128), new Uint32Array(digits.length / 5)];
  DIGITS.forEach((code, value) => (values[code] = value));
  for (let at = 0; at < digits.length; at++) {
    const index = Math.floor(at / 5);
    words[index] = 85 * words[index] + values[digits.charCodeAt(at)];
  }
  return new Uint8Array(words.buffer, 0, length);
}
