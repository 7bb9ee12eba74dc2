// Light syntax highlighting for C, a line at a time.

import { h } from "./dom.js";
/** @import { Child } from "./types.js" */

const KEYWORDS = new Set(
  `auto bool break case char const continue default do double else enum extern false float for goto if inline
  int long register restrict return short signed sizeof static struct switch true typedef union unsigned void
  volatile while NULL _Alignas _Alignof _Atomic _Bool _Generic _Noreturn _Static_assert`.split(
    /\s+/,
  ),
);

const COMMENT = String.raw`/\*.*?(?:\*/|$)|//.*`;
const LITERAL = String.raw`"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])+'`;
const TOKEN = new RegExp(
  String.raw`(${COMMENT})|(${LITERAL}|\b\d[\w.]*)|(^\s*#\s*\w+)|[A-Za-z_]\w*`,
  "gs",
);
const OPAQUE = new RegExp(`${COMMENT}|${LITERAL}`, "gs");

/** The rest of a longer line stays plain. */
const MOST_COLOURED = 2000;

/** Where the comment that a line starts in ends. @param {string} line */
function endOfComment(line) {
  return line.includes("*/") ? line.indexOf("*/") + 2 : line.length;
}

/** For each line, whether it starts inside a comment. @param {string[]} lines */
export function commentStarts(lines) {
  let isInside = false;
  return lines.map((line) => {
    const wasInside = isInside;
    if (line.includes(isInside ? "*/" : "/*")) {
      const last =
        line
          .slice(isInside ? endOfComment(line) : 0)
          .match(OPAQUE)
          ?.at(-1) ?? "";
      isInside = last.startsWith("/*") && !last.slice(2).endsWith("*/");
    }
    return wasInside;
  });
}

/** @param {string} line @param {boolean} startsInComment @returns {Child[]} */
export function highlightLine(line, startsInComment = false) {
  const start = startsInComment ? endOfComment(line) : 0;
  const code = line.slice(start);
  /** @type {Child[]} */
  const pieces = [start > 0 && h("span", "comment", line.slice(0, start))];
  let done = 0;
  for (const match of code.slice(0, MOST_COLOURED).matchAll(TOKEN)) {
    const [text, comment, literal, directive] = match;
    const kind = comment
      ? "comment"
      : literal
        ? "literal"
        : (directive || KEYWORDS.has(text)) && "keyword";
    if (!kind) continue;
    pieces.push(code.slice(done, match.index), h("span", kind, text));
    done = match.index + text.length;
  }
  return [...pieces, code.slice(done)];
}

/** @param {string} text */
export function highlight(text) {
  const lines = text.split("\n");
  const starts = commentStarts(lines);
  return lines.map((line, index) => [index > 0 && "\n", highlightLine(line, starts[index])]);
}
