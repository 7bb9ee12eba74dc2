// The results, and ways to look things up in them.

import { STATUSES } from "./words.js";
/** @import { Blocker, Data, Fault, Objective, Status, Tree } from "./types.js" */
/** @typedef {Record<Status, number> & { coverable: number, all: number }} Tally */

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** Most projects have no justifications, and need no column for them. */
export const STATUS_NAMES = /** @type {Status[]} */ (Object.keys(STATUSES)).filter(
  (status) => status !== "justified" || data.objectives.some((it) => it.status === status),
);

/**
 * Groups keep the order in which they first appear.
 * @template Item, Key
 * @param {Iterable<Item>} items @param {(item: Item) => Key} key
 */
export function groupBy(items, key) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const name = key(item);
    if (!groups.get(name)?.push(item)) groups.set(name, [item]);
  }
  return groups;
}

/**
 * Finds a record by its unit and name, which is unique only there.
 * @template {{ unit: number }} Item
 * @param {Item[]} items @param {(item: Item) => string} name
 * @returns {(unit: number, name: string | null | undefined) => Item | undefined}
 */
function finder(items, name) {
  const index = new Map(items.map((item) => [`${item.unit}:${name(item)}`, item]));
  return (unit, wanted) =>
    typeof wanted === "string" ? index.get(`${unit}:${wanted}`) : undefined;
}

export const findObjective = finder(data.objectives, (it) => it.id);
export const findTest = finder(data.tests, (it) => it.name);
export const findTree = finder(data.trees, (it) => it.function);
export const findOutline = finder(data.functions, (it) => it.name);

export const objectivesByFile = groupBy(data.objectives, (it) => it.file);
export const criteria = [...new Set(data.objectives.map((it) => it.criterion))];

/** @param {Objective[]} objectives @returns {Tally} */
export function tally(objectives) {
  const sum = /** @type {Tally} */ ({ coverable: 0, all: objectives.length });
  for (const status of STATUS_NAMES) sum[status] = 0;
  for (const { status } of objectives) {
    sum[status] += 1;
    sum.coverable += Number(STATUSES[status].counts);
  }
  return sum;
}

/** Those behind a blocker that nothing has settled since. @param {Blocker} blocker */
export function behind(blocker) {
  return blocker.objectives
    .map((it) => data.objectives[it])
    .filter((it) => it.status === "unknown");
}

/** Those that still block something, the worst first. */
export const blockers = data.blockers
  .map((blocker) => ({ blocker, count: behind(blocker).length }))
  .filter((it) => it.count > 0)
  .sort((a, b) => b.count - a.count)
  .map((it) => it.blocker);

/** @type {Map<Objective, Blocker>} */
export const blockerOf = new Map();
for (const blocker of [...blockers].reverse())
  behind(blocker).forEach((it) => blockerOf.set(it, blocker));

/** @type {Map<number, string[]>} */
const split = new Map();

/** There are none if the file cannot be shown. @param {number} file */
export function linesOf(file) {
  const lines = split.get(file) ?? data.files[file].text?.replace(/\n$/, "").split("\n") ?? [];
  split.set(file, lines);
  return lines;
}

/** Whether a fault's line is still where it was: an edit elsewhere may have moved it. @param {Fault} fault */
export function isInPlace({ file, line, source_line }) {
  const now = linesOf(file)[line - 1];
  return now !== undefined && (source_line === null || now.trim() === source_line.trim());
}

/** @param {Tree} tree @param {number} node */
export function placeOfNode(tree, node) {
  return { file: tree.nodes[node].elsewhere ?? tree.file, line: tree.nodes[node].line };
}
