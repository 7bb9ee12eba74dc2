// What statuses, causes and endings are called, and how numbers are written.

/** @import { Cause, Status, TreeNode } from "./types.js" */

/** In the order of bars and columns. `counts` is whether percentages are of such objectives.
 * @type {Record<Status, { glyph: string, word: string, counts: boolean }>} */
export const STATUSES = {
  covered: { glyph: "✓", word: "Covered", counts: true },
  unknown: { glyph: "?", word: "Unknown", counts: true },
  uncoverable: { glyph: "⊘", word: "Uncoverable", counts: false },
  justified: { glyph: "§", word: "Justified", counts: false },
};

/** @type {Record<Cause, string>} */
export const CAUSES = {
  solver: "Solver",
  explosion: "Path explosion",
  "object-creation": "Object creation",
  environment: "Environment",
  unsupported: "Unsupported",
  budget: "Budget",
};

/** The kinds of leaf. `tone` is a class that gives a colour. */
export const ENDINGS = [
  { glyph: "✓", word: "Passes", tone: "covered", outcomes: ["returns", "exits", "throws"] },
  { glyph: "✕", word: "Fails", tone: "fault", outcomes: ["fault", "aborts"] },
  { glyph: "⊘", word: "Infeasible", tone: "uncoverable", outcomes: ["infeasible", "rejected"] },
  { glyph: "…", word: "Cut off", tone: "unknown", outcomes: ["cut-off", "unsupported"] },
  { glyph: "?", word: "Open", tone: "unknown", outcomes: ["unsolved", "open"] },
];

/** @param {TreeNode} node */
export function endingOf({ ending }) {
  return ending && ENDINGS.find((it) => it.outcomes.includes(ending.outcome));
}

const FIGURES = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

/** @param {number | null | undefined} value */
export function figure(value) {
  return value === null || value === undefined ? "–" : FIGURES.format(value);
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Rounded down, so that 100% means all. @param {number} part @param {number} whole */
export function percentage(part, whole) {
  if (whole === 0) return "–";
  if (part === 0) return "0%";
  return part === whole ? "100%" : `${(Math.floor((1000 * part) / whole) / 10).toFixed(1)}%`;
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
