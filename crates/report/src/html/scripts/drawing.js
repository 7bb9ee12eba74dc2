// Draws the nodes and edges of a tree that are in sight.

import { h, svg } from "./dom.js";
import { BOX } from "./layout.js";
import { badge } from "./widgets.js";
import { ENDINGS, endingOf, figure } from "./words.js";
/** @import { Layout } from "./layout.js" */
/** @import { Metric } from "./metrics.js" */
/** @import { Tree } from "./types.js" */
/** @typedef {{ tree: Tree, layout: Layout, selected: number, metric?: Metric }} Scene */

/** tree.css has a class for each. */
const SHADES = 5;

/** Of the monospaced type in tree.css. */
const MOST_CHARACTERS = 23;
const LEAST_SCALE_FOR_TEXT = 0.35;

/** @param {Tree} tree @param {number} node */
export function titleOf(tree, node) {
  return node === 0 ? `${tree.function}()` : tree.nodes[node].condition || "end";
}

/** @param {string} text @param {number} most */
function clipped(text, most) {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

/**
 * @param {Scene} scene @param {{ left: number, right: number, top: number, bottom: number }} sight
 * @param {number} scale
 */
export function drawTree(scene, { left, right, top, bottom }, scale) {
  const { layout } = scene;
  const way = new Set(layout.wayTo(scene.selected));
  const edges = { plain: "", unrun: "", chosen: "" };
  const boxes = [];
  const values = valuesOf(scene);
  const rows = layout.rows.slice(
    Math.max(0, Math.floor(top / BOX.row)),
    Math.max(0, Math.ceil(bottom / BOX.row) + 1),
  );
  for (const node of rows.flat()) {
    const [x, y, parent] = [layout.x[node], layout.y(node), layout.parents[node]];
    const from = parent === null ? x : layout.x[parent];
    if (parent !== null && Math.max(x, from) > left && Math.min(x, from) < right) {
      const kind = way.has(node) ? "chosen" : scene.tree.nodes[node].runs ? "plain" : "unrun";
      edges[kind] += `M${from},${y - BOX.row + BOX.height}V${y - 14}H${x}V${y}`;
    }
    if (x + BOX.width > left && x - BOX.width < right)
      boxes.push(box(scene, node, values, scale >= LEAST_SCALE_FOR_TEXT));
  }
  return [
    Object.entries(edges).map(([kind, d]) => svg("path", { class: `edge ${kind}`, d })),
    boxes,
  ];
}

/** @param {Scene} scene @param {number} index @param {number[]} values @param {boolean} hasText */
function box({ tree, layout, selected, metric }, index, values, hasText) {
  const node = tree.nodes[index];
  const ending = endingOf(node);
  const value = metric?.value(index);
  const classes = ["node", ending?.tone, !node.runs && "unrun", index === selected && "selected"];
  if (metric) classes.push(value === undefined ? "unshaded" : `shade-${shade(value, values)}`);
  const isFolded = layout.folded.has(index);
  const remark = ending
    ? `${ending.glyph} ${node.end?.replace(/ on line \d+$/, "")}`
    : `#${index} · line ${node.line}`;
  const number = value === undefined ? "" : figure(value);
  return svg(
    "g",
    {
      class: classes.filter(Boolean).join(" "),
      transform: `translate(${layout.x[index] - BOX.width / 2},${layout.y(index)})`,
      "data-node": index,
    },
    svg("rect", { width: BOX.width, height: BOX.height, rx: ending ? 14 : 5 }),
    hasText
      ? [
          svg("title", {}, titleOf(tree, index), node.end && `\n${node.end}`),
          svg(
            "text",
            { class: "condition", x: 10, y: 20 },
            clipped(titleOf(tree, index), MOST_CHARACTERS),
          ),
          svg(
            "text",
            { class: "remark", x: 10, y: 38 },
            clipped(remark, MOST_CHARACTERS + 2 - (number ? number.length + 2 : 0)),
          ),
          number && svg("text", { class: "value", x: BOX.width - 9, y: 38 }, number),
          layout.children[index].length > 0 &&
            handle(isFolded ? `+${figure(layout.descendants[index])}` : "−"),
        ]
      : (ending || isFolded) &&
          svg("text", { class: "glyph", x: BOX.width / 2, y: 41 }, ending?.glyph ?? "+"),
  );
}

/** What folds a node. @param {string} label */
function handle(label) {
  const width = 11 + 7 * label.length;
  return svg(
    "g",
    { class: "handle", transform: `translate(${BOX.width / 2},${BOX.height + 2})` },
    svg("rect", { x: -width / 2, y: -8, width, height: 16, rx: 8 }),
    svg("text", { y: 4 }, label),
  );
}

/** By rank, so that one huge value does not make all others look alike.
 * @param {number} value @param {number[]} values */
function shade(value, values) {
  return Math.round(((SHADES - 1) * values.indexOf(value)) / (values.length - 1 || 1));
}

/** Those that the metric has in the unfolded nodes, each once and in order. @param {Scene} scene */
function valuesOf({ layout, metric }) {
  const values = metric ? layout.rows.flat().flatMap((node) => metric.value(node) ?? []) : [];
  return [...new Set(values)].sort((a, b) => a - b);
}

/** @param {Scene} scene */
export function drawLegend(scene) {
  const endings = ENDINGS.map((ending) => {
    const count = scene.tree.nodes.filter((it) => endingOf(it) === ending).length;
    return count > 0 && badge(ending.tone, ending.glyph, `${ending.word} ${figure(count)}`);
  });
  const values = valuesOf(scene);
  const shades = Array.from({ length: SHADES }, (_, it) => h("i", `shade-${it}`));
  const ramp = values.length ? [figure(values[0]), shades, figure(values.at(-1))] : "no values";
  return [endings, scene.metric && h("span", "ramp", `${scene.metric.name}: `, ramp)];
}
