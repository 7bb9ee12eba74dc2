// The first view: the totals, and coverage by criterion, file and function.

import { behind, blockers, criteria, data, findOutline, findTree } from "./data.js";
import { STATUS_NAMES, groupBy, objectivesByFile, tally } from "./data.js";
import { causeBadge } from "./diagnosis.js";
import { h } from "./dom.js";
import { address, fileNames, placeName, to } from "./routes.js";
import { table } from "./table.js";
import { timeline } from "./timeline.js";
import { absent, badge, bar, card, link, notice, statusBadge } from "./widgets.js";
import { STATUSES, counted, figure, percentage } from "./words.js";
/** @import { Tally } from "./data.js" */
/** @import { Column } from "./table.js" */
/** @import { Child, Objective, View } from "./types.js" */
/** @typedef {{ first: Objective, objectives: Objective[], sum: Tally }} Group */

const MOST_BLOCKERS = 5;

/** @returns {View} */
export function summaryView() {
  const skipped = data.skipped.map((it) => `${it.name} was skipped: ${it.reason}`);
  const sheet = h(
    "div",
    "sheet",
    [...data.notices, ...skipped].map(notice),
    totals(),
    h("div", "columns", card("By criterion", byCriterion()), timeline()),
    blockers.length > 0 && card("What blocks the most", worstBlockers()),
    card("By file", byFile()),
    card(
      "By function",
      byFunction(),
      !data.functions.some((it) => it.metrics) &&
        absent("These results hold no metrics of code. `chaski gen` records them."),
    ),
  );
  return { element: h("div", "scrolling", sheet) };
}

function totals() {
  const sum = tally(data.objectives);
  const certain = data.faults.filter((it) => it.certain).length;
  const own = data.objectives.filter((it) => it.replayed).length;
  const generated = data.objectives.filter((it) => it.generated).length;
  /** @type {(view: string, count: number, label: Child, remark: string) => HTMLElement} */
  const tile = (view, count, label, remark) =>
    h(
      "a",
      { href: address(view), class: "tile" },
      label,
      h("b", {}, figure(count)),
      h("span", "quiet small", remark),
    );
  const ofAll = (/** @type {number} */ count) => `${percentage(count, sum.all)} of all`;
  const headline = sum.coverable
    ? [
        h("b", {}, percentage(sum.covered, sum.coverable)),
        ` ${figure(sum.covered)} of `,
        counted(sum.coverable, "coverable objective"),
        " covered",
      ]
    : "Nothing to cover";
  return h(
    "section",
    "card totals",
    h("h1", {}, headline),
    bar(sum),
    h(
      "div",
      "tiles",
      STATUS_NAMES.map((it) =>
        tile(it === "covered" ? "source" : "gaps", sum[it], statusBadge(it), ofAll(sum[it])),
      ),
      tile(
        "faults",
        data.faults.length,
        badge("fault", "✕", "Faults"),
        `${figure(certain)} certain`,
      ),
      tile("tests", data.tests.length, badge("plain", "", "Tests"), testKinds()),
    ),
    data.tests.some((it) => it.origin === "replayed") &&
      h(
        "p",
        "quiet",
        `Your own tests alone cover ${figure(own)}, and the generated ones ${figure(generated)}.`,
      ),
  );
}

function testKinds() {
  const own = data.tests.filter((it) => it.origin === "replayed").length;
  return own
    ? `${figure(own)} of your own`
    : `${figure(data.tests.filter((it) => it.white_box).length)} white-box`;
}

/** @param {Map<unknown, Objective[]>} groups @returns {Group[]} */
function rows(groups) {
  return [...groups.values()].map((objectives) => ({
    first: objectives[0],
    objectives,
    sum: tally(objectives),
  }));
}

/** @param {Tally} sum */
function share({ covered, coverable }) {
  return coverable ? covered / coverable : 1;
}

/** @type {Column<Group>} */
const COVERAGE = {
  title: "Coverage",
  value: (it) => share(it.sum),
  cell: ({ sum }) =>
    h("span", "meter", bar(sum), h("span", {}, percentage(sum.covered, sum.coverable))),
};

/** @type {Column<Group>[]} */
const COUNTS = STATUS_NAMES.map((status) => ({
  title: STATUSES[status].word,
  kind: "number",
  value: (it) => it.sum[status],
  cell: ({ sum }) => h("span", sum[status] ? {} : "quiet", figure(sum[status])),
}));

/** @type {Column<Group>[]} */
const CRITERIA = criteria.map((criterion) => {
  const sum = (/** @type {Group} */ row) =>
    tally(row.objectives.filter((it) => it.criterion === criterion));
  return {
    title: criterion,
    kind: "number",
    value: (row) => share(sum(row)),
    cell(row) {
      const { covered, coverable } = sum(row);
      return coverable ? `${figure(covered)}/${figure(coverable)}` : "–";
    },
  };
});

function byCriterion() {
  /** @type {Column<Group>} */
  const name = { title: "Criterion", kind: "tight", value: (it) => it.first.criterion };
  return table(
    "criteria",
    [name, COVERAGE, ...COUNTS],
    rows(groupBy(data.objectives, (it) => it.criterion)),
  );
}

function byFile() {
  /** @type {Column<Group>} */
  const name = {
    title: "File",
    value: ({ first }) => fileNames[first.file],
    cell: ({ first }) => link(to.line({ file: first.file }), fileNames[first.file]),
  };
  return table("files", [name, COVERAGE, ...CRITERIA, ...COUNTS], rows(objectivesByFile));
}

function byFunction() {
  const outline = (/** @type {Group} */ { first }) => findOutline(first.unit, first.function);
  const tree = (/** @type {Group} */ { first }) => findTree(first.unit, first.function);
  /** @type {Column<Group>[]} */
  const names = [
    {
      title: "Function",
      value: (it) => it.first.function,
      cell: ({ first }) => link(to.objective(first), h("code", {}, first.function)),
    },
    { title: "File", kind: "quiet", value: (it) => fileNames[it.first.file] },
  ];
  /** @type {Column<Group>[]} */
  const metrics = [
    { title: "Lines", kind: "number", value: (it) => outline(it)?.metrics?.lines },
    {
      title: "Cyclomatic",
      kind: "number",
      value: (it) => outline(it)?.metrics?.cyclomatic_complexity,
    },
    { title: "Halstead", kind: "number", value: (it) => outline(it)?.metrics?.halstead_difficulty },
    {
      title: "Tree",
      kind: "number",
      value: (it) => tree(it)?.metrics.leaves,
      cell(row) {
        const it = tree(row);
        return it && link(to.tree(it), counted(it.metrics.leaves, "path"));
      },
    },
  ];
  const columns = [
    ...names.slice(0, objectivesByFile.size > 1 ? 2 : 1),
    COVERAGE,
    ...CRITERIA,
    ...COUNTS.slice(1),
  ];
  const functions = rows(groupBy(data.objectives, (it) => `${it.unit}:${it.function}`));
  return table(
    "functions",
    [...columns, ...metrics],
    functions.sort((a, b) => b.sum.unknown - a.sum.unknown),
  );
}

function worstBlockers() {
  return table(
    "blockers",
    [
      { title: "Never achieved", cell: (it) => link(to.blocker(it), h("code", {}, it.text)) },
      { title: "Cause", cell: (it) => causeBadge(it.cause) },
      { title: "Function", kind: "quiet", cell: (it) => it.function },
      { title: "Place", kind: "quiet", cell: placeName },
      { title: "Objectives behind it", kind: "number", cell: (it) => figure(behind(it).length) },
    ],
    blockers.slice(0, MOST_BLOCKERS),
  );
}
