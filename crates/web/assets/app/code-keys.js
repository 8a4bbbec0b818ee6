// The keys that indent code.

const INDENT = "    ";
const CLOSERS = { "}": "{", ")": "(", "]": "[" };

/** Replaces a stretch of the text. The command, unlike setting the value, can be undone.
 * @param {HTMLTextAreaElement} box @param {number} start @param {number} end @param {string} text */
export function typeIn(box, start, end, text) {
  box.setSelectionRange(start, end);
  if (text || start < end) document.execCommand(text ? "insertText" : "delete", false, text);
}

/** @param {string} text @param {number} offset @returns {number} */
function lineStart(text, offset) {
  return text.slice(0, offset).lastIndexOf("\n") + 1;
}

/** @param {string} text @param {number} offset @returns {string} */
function indentAt(text, offset) {
  return text.slice(lineStart(text, offset), offset).match(/^[ \t]*/)?.[0] ?? "";
}

/** The text with its comments and quoted texts blanked. @param {string} text @returns {string} */
function bare(text) {
  return text.replace(/"(?:[^"\\\n]|\\.)*"?|#.*/g, (found) => " ".repeat(found.length));
}

/** @param {HTMLTextAreaElement} box */
function breakLine(box) {
  const { value, selectionStart: start, selectionEnd: end } = box;
  const opens = /[{([]\s*$/.test(bare(value.slice(lineStart(value, start), start)));
  const outer = `\n${indentAt(value, start)}`;
  const inner = opens ? outer + INDENT : outer;
  typeIn(box, start, end, opens && value[end] in CLOSERS ? inner + outer : inner);
  box.setSelectionRange(start + inner.length, start + inner.length);
}

/** A closing bracket that starts a line takes the indent of the line that opened it.
 * @param {HTMLTextAreaElement} box @param {string} closer @returns {boolean} */
function close(box, closer) {
  const { value, selectionStart: start, selectionEnd: end } = box;
  if (value.slice(lineStart(value, start), start).trim()) return false;
  const code = bare(value.slice(0, start));
  for (let [at, depth] = [start - 1, 1]; at >= 0; at--) {
    depth += Number(code[at] === closer) - Number(code[at] === CLOSERS[closer]);
    if (depth > 0) continue;
    typeIn(box, lineStart(value, start), end, indentAt(value, at) + closer);
    return true;
  }
  return false;
}

/** Moves the selected lines in or out by one level. @param {HTMLTextAreaElement} box @param {boolean} isInward */
function shift(box, isInward) {
  const { value, selectionStart: start, selectionEnd: end } = box;
  const first = lineStart(value, start);
  if (isInward && start === end) return typeIn(box, start, end, INDENT.slice((start - first) % INDENT.length));
  const last = `${value}\n`.indexOf("\n", Math.max(start, end - 1));
  const lines = value.slice(first, last);
  const moved = isInward ? lines.replace(/^(?=.)/gm, INDENT) : lines.replace(/^( {1,4}|\t)/gm, "");
  if (moved === lines) return;
  typeIn(box, first, last, moved);
  const caret = Math.max(first, start + moved.length - lines.length);
  box.setSelectionRange(start === end ? caret : first, start === end ? caret : first + moved.length);
}

/** Whether the key has been dealt with.
 * @param {HTMLTextAreaElement} box @param {KeyboardEvent} event @returns {boolean} */
export function indent(box, { key, shiftKey, ctrlKey, metaKey, altKey }) {
  // Some keyboards need AltGr, which may arrive as Ctrl and Alt, for a bracket.
  if (key in CLOSERS) return !metaKey && (altKey || !ctrlKey) && close(box, key);
  if (ctrlKey || metaKey || altKey || (key !== "Enter" && key !== "Tab")) return false;
  if (key === "Enter") breakLine(box);
  else shift(box, !shiftKey);
  return true;
}
