// The execution tree of a function, above its source. A selection in either shows in both.

import { Canvas } from "./canvas.js";
import { data, findTree, objectivesByFile, placeOfNode } from "./data.js";
import { fill, h } from "./dom.js";
import { Layout } from "./layout.js";
import { Lines } from "./lines.js";
import { metricsOf, vectorsOf } from "./metrics.js";
import { nodeDetails } from "./node.js";
import { drift, fileNames, go, to, unitNames, unitOf } from "./routes.js";
import { absent, button, chooser, keyHints, notice, sheet } from "./widgets.js";
/** @import { Scene } from "./drawing.js" */
/** @import { Tree, View } from "./types.js" */

const trees = data.trees.filter((it) => it.nodes.length > 0);

/** By default, the first that branches. @param {URLSearchParams} route */
function treeOf(route) {
  if (route.has("function")) return findTree(unitOf(route), route.get("function"));
  return trees.find((it) => it.metrics.leaves > 1) ?? trees[0];
}

/** @param {URLSearchParams} route @returns {View} */
export function treeView(route) {
  const tree = treeOf(route);
  if (!tree?.nodes.length) {
    const why = trees.length
      ? "This report has no tree of that function."
      : "These results hold no trees. `chaski gen` records them, and an edit of the source drops them.";
    return { element: sheet("Execution trees", "", absent(why)), show: () => false };
  }
  const vectors = vectorsOf(tree);
  const metrics = metricsOf(tree, vectors);
  /** @type {Scene} */
  const scene = { tree, layout: new Layout(tree), selected: 0 };
  /** @type {(node: number, byKey: boolean) => void} */
  const choose = (node, byKey) => (byKey ? drift : go)(to.tree(tree, node, scene.metric?.key));
  const canvas = new Canvas(scene, choose);
  const source = linkedSource(scene, choose);
  const panel = h("aside", { class: "panel", "aria-label": "Details" });

  const name = (/** @type {Tree} */ it) =>
    it.function + (data.units.length > 1 ? ` (${unitNames[it.unit]})` : "");
  const functions = chooser(
    "Function",
    trees.map((it, index) => [`${index}`, name(it)]),
    (index) => go(to.tree(trees[+index], 0, scene.metric?.key)),
  );
  /** @type {[string, string][]} */
  const options = metrics.map((it) => [it.key, it.name]);
  const colours = chooser("Colour by", [["", "Outcome"], ...options], (key) =>
    drift(to.tree(tree, scene.selected, key || undefined)),
  );
  const toolbar = h(
    "div",
    "toolbar",
    functions.element,
    colours.element,
    h("span", "spacer"),
    button("−", canvas.zoomOut, "Zoom out"),
    button("+", canvas.zoomIn, "Zoom in"),
    button("Fit", () => canvas.fit()),
    button("Unfold all", canvas.unfoldAll),
    button("Reset", canvas.foldToTop),
  );
  const hints = keyHints([
    ["← ↑ ↓ →", "walk"],
    ["Enter", "fold"],
    ["Shift+arrow", "pan"],
    ["+ −", "zoom"],
    ["0", "fit"],
    ["*", "unfold all"],
  ]);
  return {
    element: h(
      "div",
      "split",
      h("div", "pane", toolbar, canvas.legend, canvas.element, source.element, hints),
      panel,
    ),
    show(next) {
      if (treeOf(next) !== tree) return false;
      const wanted = Number(next.get("node"));
      const node = tree.nodes[wanted] ? wanted : 0;
      const metric = metrics.find((it) => it.key === next.get("colour"));
      scene.metric = metric;
      functions.select.value = String(trees.indexOf(tree));
      colours.select.value = metric?.key ?? "";

      canvas.select(node);
      source.show();
      fill(panel, nodeDetails(tree, scene.layout.wayTo(node), vectors[node]));
      return true;
    },
  };
}

/** @param {Scene} scene @param {(node: number, byKey: boolean) => void} choose */
function linkedSource(scene, choose) {
  const { tree } = scene;
  const element = h("div", "linked");
  /** @type {Lines | undefined} */
  let lines;

  /** Takes the nodes of a line in turn. @param {number} file @param {number} line @param {boolean} byKey */
  function chooseLine(file, line, byKey) {
    const here = [...tree.nodes.keys()].filter((node) => {
      const place = placeOfNode(tree, node);
      return place.file === file && place.line === line;
    });
    lines?.select(line);
    if (here.length > 0) choose(here.find((it) => it > scene.selected) ?? here[0], byKey);
  }

  function show() {
    const { file, line } = placeOfNode(tree, scene.selected);
    if (data.files[file].text === null) {
      lines = undefined;
      fill(element, notice(`${fileNames[file]}: ${data.files[file].notice}`));
      return;
    }
    if (lines?.file !== file) {
      lines = new Lines(file, (chosen, byKey) => chooseLine(file, chosen, byKey));
      lines.mark(objectivesByFile.get(file) ?? []);
      fill(element, lines.element);
    }
    const way = scene.layout.wayTo(scene.selected).map((it) => placeOfNode(tree, it));
    lines.trail = new Set(way.filter((it) => it.file === file).map((it) => it.line));
    lines.select(line);
  }
  return { element, show };
}
