// Faults, with the conditional ones kept apart from the certain.

import { data, isInPlace } from "./data.js";
import { h } from "./dom.js";
import { highlight } from "./highlight.js";
import { placeName } from "./routes.js";
import { absent, badge, card, placeLink, sheet, testLink } from "./widgets.js";
import { capitalised } from "./words.js";
/** @import { Fault, View } from "./types.js" */

/** @param {Fault} fault */
export function faultEntry(fault) {
  return [
    h(
      "p",
      "links",
      badge("fault", "✕", fault.certain ? "Certain" : "Conditional"),
      h(
        "span",
        {},
        h("b", {}, capitalised(fault.kind)),
        " in a call to ",
        h("code", {}, fault.function),
      ),
      isInPlace(fault) ? placeLink(fault) : h("span", "quiet", placeName(fault)),
    ),
    fault.source_line && h("pre", {}, highlight(fault.source_line.trim())),
    h(
      "p",
      "quiet",
      fault.test
        ? ["Reproducer: ", testLink(fault.unit, fault.test)]
        : "No reproducer: only the interpreter has seen it.",
    ),
  ];
}

/** @param {string} title @param {string} meaning @param {boolean} certain */
function group(title, meaning, certain) {
  const entries = data.faults
    .filter((it) => it.certain === certain)
    .map((it) => h("div", "entry", faultEntry(it)));
  return card(
    title,
    h("p", "quiet", meaning),
    entries.length ? entries : absent("None were found."),
  );
}

/** @returns {View} */
export function faultsView() {
  const element = sheet(
    "Faults",
    "Undefined behaviour and failed assertions that the search ran into.",
    group("Certain", "A native run has shown each, and none rests on a guess about inputs.", true),
    group(
      "Conditional",
      "Each rests on a guess about inputs, or no native run has shown it.",
      false,
    ),
  );
  return { element };
}
