// A blocker: where the search stopped, what shows why, and what to do.

import { findTree, placeOfNode } from "./data.js";
import { h } from "./dom.js";
import { to } from "./routes.js";
import { badge, bullets, copyable, link, part, placeLink, prose } from "./widgets.js";
import { CAUSES, capitalised } from "./words.js";
/** @import { Blocker, Cause, Place } from "./types.js" */

/** @param {Cause} cause */
export function causeBadge(cause) {
  return badge("plain", "", CAUSES[cause]);
}

/** To the first node on a line, or else to the root. @param {Place & { unit: number, function: string }} at */
export function treeLink(at) {
  const tree = findTree(at.unit, at.function);
  if (!tree?.nodes.length) return null;
  const node = tree.nodes.findIndex((_, it) => {
    const { file, line } = placeOfNode(tree, it);
    return file === at.file && line === at.line;
  });
  return link(to.tree(tree, Math.max(node, 0)), "Show the tree");
}

/** @param {Blocker} blocker */
export function diagnosis(blocker) {
  const remedies = blocker.remedies.map(({ text, options, toml, drop_options, drop_keys }) =>
    h(
      "div",
      "remedy",
      h("p", {}, prose(capitalised(text))),
      options && copyable("Add to chaski gen", options),
      toml && copyable("Add to chaski.toml", toml),
      drop_options?.map((it) => h("p", {}, "Leave out ", h("code", {}, it), " if you gave it.")),
      drop_keys?.map((it) =>
        h("p", {}, "Take ", h("code", {}, it), " out of chaski.toml if it is there."),
      ),
    ),
  );
  return [
    h("p", {}, causeBadge(blocker.cause), " ", prose(capitalised(blocker.reason))),
    h(
      "p",
      "links",
      h("span", {}, placeLink(blocker), " in ", h("code", {}, blocker.function)),
      treeLink(blocker),
    ),
    blocker.evidence.length > 0 &&
      part("Evidence", bullets(blocker.evidence.map((it) => prose(capitalised(it))))),
    remedies.length > 0 && part("What to do", remedies),
  ];
}
