// Colours a line of rules. No token of the language spans lines.

const KEYWORDS =
  "let|var|fn|mut|if|else|match|weighted|while|for|in|where|break|continue|return|choose|tally|say|require|and|or|not|mod|is";
/** These are keywords only at the start of a line, before something that they introduce. */
const OPENERS = "use|struct|enum|table|strategy|calc|claim|erratum|assumed|input|override|show|note|row|fault";
export const WORDS_OF_THE_LANGUAGE = `${KEYWORDS}|${OPENERS}|true|false|none|Int|Num|Bool|Text|Pool`.split("|");
const TOKEN = new RegExp(
  [
    "(?<doc>##.*)",
    "(?<comment>#.*)",
    String.raw`(?<string>"(?:[^"\\]|\\.)*"?)`,
    String.raw`(?<dice>\b\d*d\d+\b)`,
    String.raw`(?<number>\b\d[\d_]*(?:\.\d[\d_]*)?(?:e[-+]?\d+)?%?|\b(?:true|false|none)\b)`,
    String.raw`(?<keyword>\b(?:${KEYWORDS})\b|\b(?<=^\s*)(?:${OPENERS})(?= +["\p{L}]))`,
    String.raw`(?<type>\p{Lu}[\p{L}\p{N}_]*)`,
    String.raw`[\p{L}_][\p{L}\p{N}_]*|.`,
  ].join("|"),
  "gsu",
);

/** The kind of token that each character is in; undefined for plain ones.
 * @param {string} line @returns {(string | undefined)[]} */
export function tokenKinds(line) {
  return [...line.matchAll(TOKEN)].flatMap(({ 0: text, groups = {} }) => {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
    return Array.from(text, () => kind);
  });
}
