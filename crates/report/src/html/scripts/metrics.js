// The metrics that have a value for the nodes or the leaves of a tree.

import { data, findTest } from "./data.js";
import { TEST_METRICS } from "./tests.js";
/** @import { Tree } from "./types.js" */
/** @typedef {{ key: string, name: string, value: (node: number) => number | undefined }} Metric */

export const CALL = data.instruction_kinds.indexOf("call");

/** @param {number[]} counts */
export function total(counts) {
  return counts.reduce((sum, count) => sum + count, 0);
}

/** For each node, the description vector of the path to it. @param {Tree} tree */
export function vectorsOf({ nodes }) {
  /** @type {number[][]} */
  const vectors = [];
  for (const { parent, instructions } of nodes) {
    vectors.push(
      instructions.map((count, kind) => count + (parent === null ? 0 : vectors[parent][kind])),
    );
  }
  return vectors;
}

/** @param {Tree} tree @param {number[][]} vectors @returns {Metric[]} */
export function metricsOf({ unit, nodes }, vectors) {
  /** @type {(key: string, name: string, value: Metric["value"]) => Metric} */
  const metric = (key, name, value) => ({ key, name, value });
  return [
    metric("runs", "Runs", (it) => nodes[it].runs),
    metric("solver_calls", "Solver calls", (it) => nodes[it].solver_calls),
    metric("order", "Order found", (it) => it),
    metric("length", "Condition length", (it) => nodes[it].metrics.length),
    metric("variables", "Condition variables", (it) => nodes[it].metrics.variables),
    metric("constants", "Condition constants", (it) => nodes[it].metrics.constants),
    metric("calls", "Calls in the node", (it) => nodes[it].instructions[CALL]),
    ...TEST_METRICS.map(([key, name]) =>
      metric(key, name, (it) => findTest(unit, nodes[it].test)?.listing?.metrics[key]),
    ),
    metric("path", "Path: all instructions", (it) => total(vectors[it])),
    ...data.instruction_kinds.map((kind, index) =>
      metric(`path_${kind}`, `Path: ${kind}`, (it) => vectors[it][index]),
    ),
  ];
}
