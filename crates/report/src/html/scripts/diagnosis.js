// A blocker: where the search stopped, what shows why, and what to do.

import { data, findTree, placeOfNode } from "./data.js";
import { h } from "./dom.js";
import { to } from "./routes.js";
import { badge, bullets, copyable, link, part, placeLink, sentence } from "./widgets.js";
import { CAUSES } from "./words.js";
/** @import { Blocker, Cause, Place } from "./types.js" */

/** @param {Cause} cause */
export function causeBadge(cause) {
  return badge("plain", "", CAUSES[cause]);
}

/** To the first node on a line, in the function's own tree or else a caller's, or else to the root.
 * @param {Place & { unit: number, function: string }} at */
export function treeLink(at) {
  const own = findTree(at.unit, at.function);
  for (const tree of own ? [own] : data.trees.filter((it) => it.unit === at.unit)) {
    const node = tree.nodes.findIndex((_, it) => {
      const { file, line } = placeOfNode(tree, it);
      return file === at.file && line === at.line;
    });
    if (node >= 0 || own) return link(to.tree(tree, Math.max(node, 0)), "Show the tree");
  }
  return null;
}

/** @param {Blocker} blocker */
export function diagnosis(blocker) {
  const remedies = blocker.remedies.map(({ text, options, toml, drop_options, drop_keys }) =>
    h(
      "div",
      "remedy",
      h(
        "p",
        {},
        sentence(text),
        drop_options.map((it) =>
          sentence(
            options.split(" ").includes(it)
              ? ` This replaces any \`${it}\` that you gave`
              : ` Leave out any \`${it}\``,
          ),
        ),
        drop_keys.map((it) => sentence(` Take any \`${it}\` out of chaski.toml`)),
      ),
      options && copyable("Add to chaski gen", options),
      toml && copyable("Add to chaski.toml", toml),
    ),
  );
  return [
    h("p", {}, causeBadge(blocker.cause), " ", sentence(blocker.reason)),
    h(
      "p",
      "links",
      h("span", {}, placeLink(blocker), " in ", h("code", {}, blocker.function)),
      treeLink(blocker),
    ),
    blocker.evidence.length > 0 && part("Evidence", bullets(blocker.evidence.map(sentence))),
    remedies.length > 0 && part("What to do", remedies),
  ];
}
