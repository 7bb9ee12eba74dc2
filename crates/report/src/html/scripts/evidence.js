// Why an objective has its status: its tests, its proof or its diagnosis, and its truth table.

import { blockerOf, data, findTest } from "./data.js";
import { causeBadge, diagnosis, treeLink } from "./diagnosis.js";
import { h } from "./dom.js";
import { to } from "./routes.js";
import { absent, badge, bullets, facts, link, listing, notice, part } from "./widgets.js";
import { prose, sentence, statusBadge, testLink } from "./widgets.js";
import { capitalised } from "./words.js";
/** @import { Objective, Proof } from "./types.js" */

/** @type {Record<string, string>} */
const CELLS = { true: "T", false: "F", skipped: "–", any: "∗" };

/** @param {Objective} objective */
export function evidence(objective) {
  const { status, proof, justification } = objective;
  return h(
    "div",
    "evidence",
    h("h2", {}, h("code", {}, objective.text)),
    h(
      "p",
      "links",
      statusBadge(status),
      h("span", "quiet", objective.criterion),
      !blockerOf.has(objective) && treeLink(objective),
    ),
    truthTable(objective),
    status === "covered" && tests(objective),
    proof &&
      part(status === "covered" ? "A proof that the test has overturned" : "Proof", proofOf(proof)),
    justification &&
      part(
        "Justification, which is no proof",
        facts([
          ["Reason", justification.reason],
          ["Author", justification.author],
        ]),
      ),
    status === "unknown" && whyUnknown(objective),
  );
}

/** @param {Objective} objective */
function tests({ unit, tests = [], on_fault_path }) {
  const entries = tests.map((name) => {
    const test = findTest(unit, name);
    const isOwn = test?.origin === "replayed";
    return [
      h("p", {}, testLink(unit, name), " ", isOwn && badge("plain", "", "Your own test")),
      test?.listing &&
        listing(test.reproducer ? "Reproducer" : "Generated test", test.listing.text),
    ];
  });
  return part(
    "Covered by",
    on_fault_path && notice("It is reached only on the way to a fault."),
    entries,
  );
}

/** @param {Proof} proof */
function proofOf({ reason, method, assumptions, fault }) {
  return [
    h("p", {}, prose(reason)),
    facts([
      ["Method", capitalised(method.replace("-", " "))],
      ["Assumes", bullets(assumptions.map(prose)) || "No precondition"],
    ]),
    fault && notice(`Only undefined behaviour cuts it off: ${fault}. It is not dead code.`),
  ];
}

/** @param {Objective} objective */
function whyUnknown(objective) {
  const blocker = blockerOf.get(objective);
  const { cause, reason = "", interpreted } = objective;
  return [
    interpreted && notice("`chaski run` has met it, but no native run confirms that."),
    part(
      "Diagnosis",
      blocker
        ? [
            h("p", {}, "Blocked at ", link(to.blocker(blocker), h("code", {}, blocker.text))),
            diagnosis(blocker),
          ]
        : [
            h("p", {}, cause && causeBadge(cause), " ", sentence(reason)),
            absent("No blocker is recorded for it. `chaski gen` finds them as it searches."),
          ],
    ),
  ];
}

/** @param {Objective} objective */
function truthTable({ unit, pair }) {
  if (!pair) return null;
  const { conditions, rows } = data.tables[pair.table];
  const names = conditions.map((_, index) => `C${index + 1}`);
  // Results of earlier releases have none.
  const hasOutcomes = rows.some((row) => row.outcome !== null);
  const head = h(
    "tr",
    {},
    ["Pair", ...names, ...(hasOutcomes ? ["Outcome"] : []), "Test"].map((name) =>
      h("th", { scope: "col" }, name),
    ),
  );
  const body = rows.map(({ values, outcome, test }, index) => {
    const isInPair = pair.rows.includes(index);
    return h(
      "tr",
      isInPair ? "paired" : {},
      h("td", {}, isInPair && h("span", { role: "img", "aria-label": "in the pair" }, "●")),
      values.map((value) => h("td", { title: value ?? "any" }, CELLS[value ?? "any"])),
      hasOutcomes && h("td", { title: `${outcome ?? "any"}` }, CELLS[`${outcome ?? "any"}`]),
      h(
        "td",
        {},
        test ? testLink(unit, test) : isInPair ? badge("unknown", "?", "Missing") : "None",
      ),
    );
  });
  return part(
    "Truth table",
    facts(conditions.map((condition, index) => [names[index], h("code", {}, condition)])),
    h("div", "wide", h("table", "truth", h("thead", {}, head), h("tbody", {}, body))),
    h(
      "p",
      "quiet small",
      "● shows this condition's independence. – is not evaluated. ∗ is any value.",
    ),
  );
}
