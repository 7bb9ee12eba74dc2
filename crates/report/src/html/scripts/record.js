// What the results rest on: the guesses about inputs, and the code, flags and tools.

import { data, groupBy, tally } from "./data.js";
import { h } from "./dom.js";
import { placeName, unitNames } from "./routes.js";
import { table } from "./table.js";
import {
  absent,
  bullets,
  card,
  copyable,
  facts,
  figures,
  part,
  placeLink,
  prose,
  sheet,
} from "./widgets.js";
import { figure, percentage } from "./words.js";
/** @import { Objective, Unit, View } from "./types.js" */

/** @returns {View} */
export function guessesView() {
  const cards = data.units.map(({ guesses }, unit) => {
    const rows = table(
      "guesses",
      [
        { title: "About", value: (it) => it.owner, cell: (it) => h("code", {}, it.owner) },
        { title: "Guess", value: (it) => it.text, cell: (it) => prose(it.text) },
      ],
      guesses,
    );
    return card(unitNames[unit], guesses.length ? rows : absent("No guess is recorded."));
  });
  const lead =
    "What chaski took the inputs to be. No proof rests on a guess, and chaski.toml can override each.";
  return { element: sheet("Guesses about inputs", lead, cards) };
}

/** @param {Unit} unit @param {Objective[]} objectives */
function provenance(unit, objectives) {
  const { coverable } = tally(objectives);
  const share = (/** @type {"replayed" | "generated"} */ origin) => {
    const count = objectives.filter((it) => it[origin]).length;
    return `${figure(count)} of ${figure(coverable)} (${percentage(count, coverable)})`;
  };
  const code = (/** @type {string} */ text) => text && h("code", {}, text);
  const { premises, stats } = unit;
  return [
    facts([
      ["Tools", unit.tools.map((it) => it.join(" ")).join(", ")],
      ["Compiler flags", code(unit.flags) || "None"],
      ["Linked files", unit.linked.join(", ") || "None"],
      ["Fingerprint", code(unit.fingerprint)],
      ["Covered by your own tests", share("replayed")],
      ["Covered by generated tests", share("generated")],
    ]),
    unit.hashes.length > 0 &&
      part("Source hashes (XXH3)", facts(unit.hashes.map(([name, it]) => [name, code(it)]))),
    premises &&
      part(
        "Proofs hold for",
        facts([
          ["Fingerprint", code(premises.fingerprint)],
          ["Compiler flags", code(premises.flags.join(" ")) || "None"],
          ["Entry points", code(premises.entries.join(", "))],
        ]),
      ),
    part(
      "Work",
      figures([
        ["Runs", stats.runs],
        ["Paths", stats.paths],
        ["Solver queries", stats.solver_queries],
        ["SMT queries", stats.smt_queries],
        ["Seconds", stats.seconds],
      ]),
    ),
    unit.test_command && copyable("Build and run the tests", unit.test_command),
    unit.faults_command && copyable("Build and run the reproducers", unit.faults_command),
    unit.dropped.length > 0 && part("Dropped tests", bullets(unit.dropped.map(prose))),
  ];
}

/** @returns {View} */
export function recordView() {
  const objectives = groupBy(data.objectives, (it) => it.unit);
  const constants = table(
    "conditions",
    [
      { title: "Condition", value: (it) => it.text, cell: (it) => h("code", {}, it.text) },
      { title: "Always", value: (it) => String(it.value) },
      { title: "Place", value: placeName, cell: placeLink },
    ],
    data.constants,
  );
  const element = sheet(
    "Record",
    "The code, flags and tools that these results hold for.",
    data.units.map((unit, index) =>
      card(unitNames[index], provenance(unit, objectives.get(index) ?? [])),
    ),
    data.skipped.length > 0 &&
      card("Skipped", facts(data.skipped.map((it) => [it.name, it.reason]))),
    data.constants.length > 0 && card("Constant conditions, which are not counted", constants),
  );
  return { element };
}
