// Which nodes of a tree are unfolded, and where they stand.

/** @import { Tree } from "./types.js" */
/** @typedef {{ left: number[], right: number[] }} Contour from the deepest row up */

/** The size of a node, and the room that it takes. */
export const BOX = { width: 186, height: 50, column: 198, row: 82 };

/** A larger tree starts folded. */
const MOST_AT_FIRST = 30;

export class Layout {
  /** @type {Set<number>} */
  folded = new Set();
  /** The nodes that are not folded away, row by row and from the left. @type {number[][]} */
  rows = [];

  /** @param {Tree} tree */
  constructor({ nodes }) {
    this.parents = nodes.map((it) => it.parent);
    /** @type {number[][]} */
    this.children = nodes.map(() => []);
    this.depths = nodes.map(() => 0);
    this.descendants = nodes.map(() => 0);
    /** The middle of each node. */
    this.x = nodes.map(() => 0);
    for (const [node, parent] of this.parents.entries()) {
      if (parent === null) continue;
      this.children[parent].push(node);
      this.depths[node] = this.depths[parent] + 1;
    }
    for (const [node, parent] of [...this.parents.entries()].reverse()) {
      if (parent !== null) this.descendants[parent] += this.descendants[node] + 1;
    }
    this.foldToTop();
  }

  foldToTop() {
    this.folded = new Set([...this.children.keys()].filter((it) => this.children[it].length > 0));
    const queue = [0];
    for (const node of queue) {
      if (node > 0 && queue.length + this.children[node].length > MOST_AT_FIRST) break;
      this.folded.delete(node);
      queue.push(...this.children[node]);
    }
    this.#place();
  }

  unfoldAll() {
    this.folded.clear();
    this.#place();
  }

  /** @param {number} node */
  toggle(node) {
    if (!this.folded.delete(node) && this.children[node].length > 0) this.folded.add(node);
    this.#place();
  }

  /** Unfolds all above a node. @param {number} node */
  reveal(node) {
    if (
      this.wayTo(node)
        .slice(0, -1)
        .filter((it) => this.folded.delete(it)).length > 0
    )
      this.#place();
  }

  /** From the root. @param {number} node */
  wayTo(node) {
    const way = [];
    for (let /** @type {number | null} */ it = node; it !== null; it = this.parents[it])
      way.push(it);
    return way.reverse();
  }

  /** The top of a node. @param {number} node */
  y(node) {
    return this.depths[node] * BOX.row;
  }

  /** @param {number} node */
  #shownChildren(node) {
    return this.folded.has(node) ? [] : this.children[node];
  }

  /** As Reingold and Tilford do: subtrees stand as close as their contours allow, under their parent. */
  #place() {
    this.rows = [];
    for (let row = [0]; row.length > 0; row = row.flatMap((it) => this.#shownChildren(it)))
      this.rows.push(row);
    const order = this.rows.flat();
    /** @type {Map<number, Contour>} */
    const contours = new Map();
    for (const node of [...order].reverse()) {
      const children = this.#shownChildren(node);
      /** @type {Contour} */
      let all = { left: [], right: [] };
      for (const child of children) {
        [all, this.x[child]] = joined(all, /** @type {Contour} */ (contours.get(child)));
        contours.delete(child);
      }
      const middle = children.length ? this.x[children[children.length - 1]] / 2 : 0;
      for (const child of children) this.x[child] -= middle;
      const centred = (/** @type {number[]} */ side) => [...side.map((it) => it - middle), 0];
      contours.set(node, { left: centred(all.left), right: centred(all.right) });
    }
    for (const node of order) {
      const parent = this.parents[node];
      this.x[node] = parent === null ? 0 : this.x[node] + this.x[parent];
    }
  }
}

/** Sets `next` to the right of `all`, and says how far. @param {Contour} all @param {Contour} next
 * @returns {[Contour, number]} */
function joined(all, next) {
  const [rows, nextRows] = [all.left.length, next.left.length];
  let shift = 0;
  for (let depth = 1; depth <= Math.min(rows, nextRows); depth++) {
    shift = Math.max(shift, all.right[rows - depth] - next.left[nextRows - depth] + BOX.column);
  }
  const moved = (/** @type {number[]} */ side) => side.map((it) => it + shift);
  const left = [...moved(next.left.slice(0, Math.max(0, nextRows - rows))), ...all.left];
  const right = [...all.right.slice(0, Math.max(0, rows - nextRows)), ...moved(next.right)];
  return [{ left, right }, shift];
}
