// Addresses within the page. They hold names, so a link still works in the next report.

import { blockers, data, groupBy } from "./data.js";
/** @import { Blocker, Objective, Place, Tree } from "./types.js" */

/**
 * Names for a list in addresses. Those that occur twice get a number.
 * @param {{ name: string }[]} items
 */
function uniqueNames(items) {
  const alike = groupBy(items, (it) => it.name);
  return items.map((item) => {
    const earlier = alike.get(item.name)?.indexOf(item);
    return earlier ? `${item.name} (${earlier + 1})` : item.name;
  });
}

export const unitNames = uniqueNames(data.units);
export const fileNames = uniqueNames(data.files);

/** @param {string} view @param {Record<string, string | number | undefined>} [fields] */
export function address(view, fields = {}) {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return `#${view}${query && "?"}${query}`;
}

/** @type {(target: string) => void} */
let follow;
let lateWrite = 0;
/** When the address was written of late. Browsers refuse 100 writes in 10 seconds. @type {number[]} */
let writes = [];

/** Calls `listener` now, and with each new address.
 * @param {(view: string, route: URLSearchParams, target: string) => void} listener */
export function watchAddress(listener) {
  follow = (target) => {
    clearTimeout(lateWrite);
    const [, view, query] = /^#?([^?]*)\??(.*)$/s.exec(target) ?? [];
    listener(view, new URLSearchParams(query), target);
  };
  addEventListener("hashchange", () => follow(location.hash));
  follow(location.hash);
}

/** It is -1 for a unit that is not in this report. @param {URLSearchParams} route */
export function unitOf(route) {
  return unitNames.indexOf(route.get("unit") ?? unitNames[0]);
}

/** A step that Back undoes. @param {string} target */
export function go(target) {
  location.hash = target;
}

/** A small move, such as by an arrow key, which is not worth a step of its own. @param {string} target */
export function drift(target) {
  follow(target);
  const now = performance.now();
  const write = () => {
    writes.push(now);
    history.replaceState(null, "", target);
  };
  writes = writes.filter((it) => now - it < 10_000);
  if (writes.length < 50) write();
  else lateWrite = setTimeout(write, 300);
}

export const to = {
  /** @param {{ file: number, line?: number }} place */
  line: ({ file, line }) => address("source", { file: fileNames[file], line }),
  /** @param {Objective} objective */
  objective: ({ unit, id }) => address("source", { unit: unitNames[unit], objective: id }),
  /** @param {number} unit @param {string} test */
  test: (unit, test) => address("tests", { unit: unitNames[unit], test }),
  /** @param {Tree} tree @param {number} [node] @param {string} [colour] */
  tree: (tree, node, colour) =>
    address("tree", { unit: unitNames[tree.unit], function: tree.function, node, colour }),
  /** @param {Blocker} blocker */
  blocker: (blocker) => address("gaps", { rank: blockers.indexOf(blocker) + 1 }),
};

/** @param {Place} place */
export function placeName({ file, line }) {
  return `${fileNames[file]}:${line}`;
}
