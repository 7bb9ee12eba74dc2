// A file with its statuses in place, and beside it the objectives of the selected line.

import { STATUS_NAMES, criteria, data, findObjective, objectivesByFile, tally } from "./data.js";
import { fill, h, keys } from "./dom.js";
import { evidence } from "./evidence.js";
import { faultEntry } from "./faults.js";
import { Lines } from "./lines.js";
import { drift, fileNames, go, to, unitOf } from "./routes.js";
import { objectiveTable } from "./table.js";
import {
  absent,
  bar,
  button,
  chooser,
  facts,
  keyHints,
  notice,
  sheet,
  statusBadge,
} from "./widgets.js";
import { STATUSES, figure } from "./words.js";
/** @import { Objective, View } from "./types.js" */

/** @param {URLSearchParams} route */
function aimOf(route) {
  const objective = findObjective(unitOf(route), route.get("objective"));
  const file = objective?.file ?? fileNames.indexOf(route.get("file") ?? fileNames[0]);
  const line = objective?.line ?? Math.max(0, Number.parseInt(route.get("line") ?? "") || 0);
  return { objective, file, line, isLost: route.has("objective") && !objective };
}

/** @param {URLSearchParams} route @returns {View} */
export function sourceView(route) {
  const { file } = aimOf(route);
  if (file < 0)
    return {
      element: sheet("Source", "", absent("This report has no such file.")),
      show: () => false,
    };
  const files = chooser(
    "File",
    fileNames.map((name, it) => [`${it}`, name]),
    (it) => go(to.line({ file: +it })),
  );
  const panel = h("aside", { class: "panel", "aria-label": "Details" });
  const pane = data.files[file].text === null ? listPane(file, panel) : textPane(file, panel);
  return {
    element: h(
      "div",
      "split",
      h("div", "pane", h("div", "toolbar", files.element, pane.tools), pane.body),
      panel,
    ),
    show(next) {
      const aim = aimOf(next);
      if (aim.file !== file) return false;
      const hadFocus = panel.contains(document.activeElement);
      files.select.value = String(file);
      pane.show(aim.line, aim.objective);
      if (aim.isLost) panel.prepend(notice("The objective of this link is not in this report."));
      panel.scrollTop = 0;
      panel.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
      if (hadFocus) focusChoice(panel);
      return true;
    },
  };
}

/** @param {HTMLElement} panel */
function focusChoice(panel) {
  /** @type {HTMLElement | null} */ (
    panel.querySelector("[aria-current]") ?? panel.querySelector("a")
  )?.focus();
}

/** For a file whose lines may not be those of the results. @param {number} file @param {HTMLElement} panel */
function listPane(file, panel) {
  const why = notice(
    `${data.files[file].notice} Its objectives are listed with the lines that they had.`,
  );
  return {
    tools: null,
    body: h("div", "scrolling padded", why, objectiveTable(objectivesByFile.get(file) ?? [])),
    /** @param {number} _line @param {Objective} [objective] */
    show: (_line, objective) => fill(panel, objective ? evidence(objective) : overview(file)),
  };
}

/** @param {number} file @param {HTMLElement} panel */
function textPane(file, panel) {
  const all = [...(objectivesByFile.get(file) ?? [])].sort(
    (a, b) => a.line - b.line || a.column - b.column,
  );
  const lines = new Lines(file, (line, byKey) => (byKey ? drift : go)(to.line({ file, line })));
  let shown = all;

  /** Goes round at the ends. @param {number} sign @param {(objective: Objective) => boolean} isWanted */
  function jump(sign, isWanted) {
    const wanted = shown.filter(isWanted);
    if (sign < 0) wanted.reverse();
    const next = wanted.find((it) => sign * (it.line - lines.current) > 0) ?? wanted[0];
    if (next) drift(to.objective(next));
  }

  /** @param {number} line @param {Objective} [objective] */
  function show(line, objective) {
    if (objective && !shown.includes(objective)) narrow("");
    lines.select(Math.min(line, lines.lines.length));
    fill(panel, line ? lineDetails(lines, objective) : overview(file));
  }

  /** @param {string} criterion */
  function narrow(criterion) {
    choice.select.value = criterion;
    shown = all.filter((it) => !criterion || it.criterion === criterion);
    lines.mark(shown);
  }

  const choice = chooser("Criterion", [["", "All"], ...criteria.map(twice)], (criterion) => {
    narrow(criterion);
    show(lines.current);
  });
  const isGap = (/** @type {Objective} */ it) => it.status !== "covered";
  lines.mark(all);
  lines.element.addEventListener(
    "keydown",
    keys({
      n: () => jump(1, isGap),
      p: () => jump(-1, isGap),
      j: () => jump(1, () => true),
      k: () => jump(-1, () => true),
      Enter: () => focusChoice(panel),
    }),
  );
  panel.addEventListener("keydown", keys({ Escape: () => lines.element.focus() }));
  const gaps = all.some(isGap) && [
    button("↑ Gap", () => jump(-1, isGap), "Previous gap"),
    button("↓ Gap", () => jump(1, isGap), "Next gap"),
  ];
  const hints = keyHints([
    ["↑ ↓", "line"],
    ["j k", "objective"],
    ["n p", "gap"],
    ["Enter", "details"],
    ["Esc", "back"],
  ]);
  return { tools: [choice.element, finder(lines), gaps], body: [lines.element, hints], show };
}

/** @param {string} text @returns {[string, string]} */
function twice(text) {
  return [text, text];
}

/** The browser's own search sees only the lines that are drawn. @param {Lines} lines */
function finder(lines) {
  const label = "Find text, or :line";
  const input = h("input", { type: "search", placeholder: label, "aria-label": label });
  /** @param {KeyboardEvent} event */
  function find({ shiftKey }) {
    const wanted = input.value.toLowerCase();
    const { file, current } = lines;
    const found = /^:\d+$/.test(wanted)
      ? [Number(wanted.slice(1))]
      : lines.lines.flatMap((text, index) =>
          text.toLowerCase().includes(wanted) ? [index + 1] : [],
        );
    if (shiftKey) found.reverse();
    const line = found.find((it) => (shiftKey ? it < current : it > current)) ?? found[0];
    count.textContent = line ? `${figure(found.length)} found` : "Not found";
    if (line) drift(to.line({ file, line }));
  }
  const count = h("span", { class: "quiet small", role: "status" });
  input.addEventListener("keydown", keys({ Enter: find }));
  return h("span", "finder", count, input);
}

/** @param {number} file */
function overview(file) {
  const sum = tally(objectivesByFile.get(file) ?? []);
  return [
    h("h2", {}, fileNames[file]),
    bar(sum),
    facts(
      STATUS_NAMES.map((it) => [`${STATUSES[it].glyph} ${STATUSES[it].word}`, figure(sum[it])]),
    ),
    absent("Select a line or an objective to see its test, proof or diagnosis."),
  ];
}

/** @param {Lines} lines @param {Objective} [chosen] */
function lineDetails({ file, current, objectives, faults }, chosen) {
  const here = objectives.get(current) ?? [];
  const selected = chosen ?? here.find((it) => it.status !== "covered") ?? here[0];
  const choices = here.map((it) =>
    h(
      "a",
      { href: to.objective(it), "aria-current": it === selected || null },
      statusBadge(it.status),
      h("code", {}, it.text),
      h("span", "quiet small", it.criterion),
    ),
  );
  const constants = data.constants.filter((it) => it.file === file && it.line === current);
  return [
    h("h3", {}, `Line ${current}`, selected && [" in ", h("code", {}, selected.function)]),
    faults.get(current)?.map((it) => h("div", "entry", faultEntry(it))),
    constants.map((it) =>
      h("p", {}, h("code", {}, it.text), ` is always ${it.value}, so it is not counted.`),
    ),
    selected
      ? [h("nav", { class: "choices", "aria-label": "Objectives" }, choices), evidence(selected)]
      : absent("No objective is on this line."),
  ];
}
