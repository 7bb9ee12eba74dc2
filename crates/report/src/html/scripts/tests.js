// The tests, and of the selected one its code, its metrics and what it covers.

import { data, findTest } from "./data.js";
import { fill, h, keys } from "./dom.js";
import { to, unitNames, unitOf } from "./routes.js";
import { table } from "./table.js";
import { absent, badge, copyable, figures, link, listing, part, sheet } from "./widgets.js";
/** @import { Column } from "./table.js" */
/** @import { Objective, Test, TestMetrics, View } from "./types.js" */

/** @type {[keyof TestMetrics, string][]} */
export const TEST_METRICS = [
  ["assertions", "Assertions"],
  ["assertion_kinds", "Kinds of assertion"],
  ["test_lines", "Test lines"],
  ["test_constants", "Test constants"],
];

/** @param {Test} test */
export function testBody(test) {
  if (test.origin === "replayed")
    return absent("A program of your own suite, which `chaski replay` ran.");
  if (!test.listing) return absent("Its code is not in these results. `chaski gen` records it.");
  const { text, metrics } = test.listing;
  return [figures(TEST_METRICS.map(([key, name]) => [name, metrics[key]])), listing("Code", text)];
}

/** @param {Test} test */
function kind({ origin, reproducer, white_box }) {
  return origin === "replayed"
    ? "Your own"
    : reproducer
      ? "Reproducer"
      : white_box
        ? "White-box"
        : "Public";
}

/** @param {Test} test */
function kindBadge(test) {
  return test.reproducer ? badge("fault", "✕", kind(test)) : badge("plain", "", kind(test));
}

/** @param {Test} test */
function details(test) {
  const unit = data.units[test.unit];
  const command =
    test.origin === "generated" && (test.reproducer ? unit.faults_command : unit.test_command);
  const leaves = data.trees
    .filter((it) => it.unit === test.unit)
    .map((tree) => {
      const node = tree.nodes.findIndex((it) => it.test === test.name);
      return node >= 0 && link(to.tree(tree, node), "Show its path");
    });
  /** @type {Column<Objective>[]} */
  const columns = [
    {
      title: "Objective",
      value: (it) => it.text,
      cell: (it) => link(to.objective(it), h("code", {}, it.text)),
    },
    { title: "Line", kind: "number", value: (it) => it.line, cell: (it) => it.line },
  ];
  const covered = data.objectives.filter(
    (it) => it.unit === test.unit && it.tests?.includes(test.name),
  );
  return [
    h("h2", {}, h("code", {}, test.name)),
    h("p", "links", kindBadge(test), h("span", "quiet", unitNames[test.unit]), leaves),
    testBody(test),
    command && copyable("Build and run its file", command),
    part("It is the evidence for", table("objectives", columns, covered)),
  ];
}

/** @returns {View} */
export function testsView() {
  if (data.tests.length === 0) {
    return {
      element: sheet("Tests", "", absent("These results have no tests. `chaski gen` writes them.")),
    };
  }
  /** @type {Column<Test>[]} */
  const columns = [
    {
      title: "Test",
      value: (it) => it.name,
      cell: (it) => link(to.test(it.unit, it.name), h("code", {}, it.name)),
    },
    { title: "Kind", value: kind, cell: kindBadge },
    { title: "Assertions", kind: "number", value: (it) => it.listing?.metrics.assertions },
    { title: "Lines", kind: "number", value: (it) => it.listing?.metrics.test_lines },
  ];
  const panel = h("aside", { class: "panel", "aria-label": "Details", tabindex: -1 });
  const list = h("div", "pane scrolling padded", table("tests", columns, data.tests));
  /** @type {HTMLElement | undefined} */
  let current;
  panel.addEventListener("keydown", keys({ Escape: () => current?.focus() }));
  return {
    element: h("div", "split even", list, panel),
    show(route) {
      const test = route.has("test") ? findTest(unitOf(route), route.get("test")) : data.tests[0];
      fill(panel, test ? details(test) : absent("This report has no such test."));
      current?.removeAttribute("aria-current");
      current = [...list.querySelectorAll("a")].find(
        (it) => test && it.hash === to.test(test.unit, test.name),
      );
      current?.setAttribute("aria-current", "true");
      if (route.has("test")) panel.focus();
      return true;
    },
  };
}
