// What is known of a node, of the path to it, and of the whole exploration.

import { data, findOutline, findTest, placeOfNode } from "./data.js";
import { h } from "./dom.js";
import { titleOf } from "./drawing.js";
import { highlight } from "./highlight.js";
import { CALL, total } from "./metrics.js";
import { testBody } from "./tests.js";
import { absent, badge, copyable, figures, notice, part, placeLink, testLink } from "./widgets.js";
import { capitalised, counted, endingOf, figure } from "./words.js";
/** @import { Tree } from "./types.js" */

/** Of the description vector. A longer path shows its last ones. */
const MOST_ROWS = 100;

/** @param {Tree} tree @param {number[]} way from the root to the node @param {number[]} vector of that path */
export function nodeDetails(tree, way, vector) {
  const index = way[way.length - 1];
  const node = tree.nodes[index];
  const ending = endingOf(node);
  const test = findTest(tree.unit, node.test);
  const condition = conjunction(way.map((it) => tree.nodes[it].condition));
  return [
    h("h2", {}, h("code", {}, titleOf(tree, index))),
    ending &&
      h("p", {}, badge(ending.tone, ending.glyph, ending.word), " ", capitalised(node.end ?? "")),
    part(
      [`Node ${index} at `, placeLink(placeOfNode(tree, index))],
      figures([
        ["Runs", node.runs],
        ["Solver calls", node.solver_calls],
        ["Calls", node.instructions[CALL]],
      ]),
    ),
    part(
      "Path",
      copyable("Path condition", condition, highlight(condition)),
      figures([
        ["Condition length", node.metrics.length],
        ["Variables", node.metrics.variables],
        ["Constants", node.metrics.constants],
        ["Calls", vector[CALL]],
      ]),
    ),
    test && part("Test", h("p", {}, testLink(tree.unit, test.name)), testBody(test)),
    !test &&
      ending &&
      node.runs > 0 &&
      part("Test", absent("The suite keeps no test that ends here.")),
    exploration(tree),
    part("Description vector of the path", vectorTable(tree, way, vector)),
  ];
}

/** A comment stands for the calls that prepare the last one, and is no operand. @param {string[]} conditions */
function conjunction(conditions) {
  let hasOperand = false;
  const lines = conditions.filter(Boolean).map((condition) => {
    if (condition.startsWith("/*")) return condition;
    const line = hasOperand ? `&& ${condition}` : condition;
    hasOperand = true;
    return line;
  });
  return [...lines, ...(hasOperand ? [] : ["1"])].join("\n");
}

/** @param {Tree} tree @param {number[]} way @param {number[]} vector */
function vectorTable({ nodes }, way, vector) {
  const row = (/** @type {string} */ name, /** @type {number[]} */ counts) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, name),
      counts.map((it) => h("td", it ? {} : "quiet", figure(it))),
    );
  const head = ["Node", ...data.instruction_kinds].map((it) =>
    h("th", { scope: "col" }, h("span", {}, it)),
  );
  const rows = way.slice(-MOST_ROWS).map((it) => row(`#${it}`, nodes[it].instructions));
  return [
    h(
      "div",
      "wide",
      h(
        "table",
        "vector",
        h("thead", {}, h("tr", {}, head)),
        h("tbody", {}, row("Sum", vector), rows),
      ),
    ),
    way.length > MOST_ROWS &&
      absent(`The sum includes ${counted(way.length - MOST_ROWS, "earlier node")}.`),
  ];
}

/** @param {Tree} tree */
function exploration(tree) {
  const code = findOutline(tree.unit, tree.function)?.metrics;
  return part(
    ["Exploration of ", h("code", {}, tree.function)],
    figures([
      ["Lines", code?.lines],
      ["Cyclomatic complexity", code?.cyclomatic_complexity],
      ["Halstead difficulty", code?.halstead_difficulty],
      ["Calls", total(tree.nodes.map((it) => it.instructions[CALL]))],
      ["Branching factor", tree.metrics.branching_factor],
      ["Height", tree.metrics.height],
      ["Leaves", tree.metrics.leaves],
      ["Diameter", tree.metrics.diameter],
    ]),
    tree.is_truncated &&
      notice(`Some runs are left out: the tree is bounded to ${counted(tree.bound, "node")}.`),
  );
}
