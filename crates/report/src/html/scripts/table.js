// A table that can be sorted and filtered, and makes its rows only as they are asked for.

import { fill, h } from "./dom.js";
import { placeName, to } from "./routes.js";
import { button, link, statusBadge } from "./widgets.js";
import { figure } from "./words.js";
/** @import { Child, Objective } from "./types.js" */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string | number | undefined} [value] what it is sorted and filtered by
 * @property {(row: Row) => Child} [cell] by default, the value
 * @property {string} [kind] a class
 */

const PAGE = 50;
const FEWEST_FILTERED = 13;
const ORDER = new Intl.Collator("en", { numeric: true });

/** @template Row @param {string} noun what the rows are @param {Column<Row>[]} columns @param {Row[]} rows */
export function table(noun, columns, rows) {
  const [body, footer] = [h("tbody"), h("div", "more")];
  const filter = h("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": `Filter ${noun}`,
  });
  let [sorted, limit] = [rows, PAGE];

  /** @param {Row} row @param {Column<Row>} column */
  function cell(row, column) {
    const value = column.value?.(row);
    return h(
      "td",
      column.kind ?? {},
      column.cell?.(row) ?? (typeof value === "string" ? value : figure(value)),
    );
  }

  function draw() {
    const wanted = filter.value.trim().toLowerCase();
    const matches = (/** @type {unknown} */ it) =>
      typeof it === "string" && it.toLowerCase().includes(wanted);
    const found = wanted
      ? sorted.filter((row) => columns.some((it) => matches(it.value?.(row))))
      : sorted;
    fill(
      body,
      found.slice(0, limit).map((row) =>
        h(
          "tr",
          {},
          columns.map((column) => cell(row, column)),
        ),
      ),
    );
    const more = [
      button("Show more", showMore),
      `${figure(limit)} of ${figure(found.length)} ${noun}`,
    ];
    fill(footer, found.length > limit && more, found.length === 0 && `No ${noun}.`);
  }

  function showMore() {
    const first = limit;
    limit *= 3;
    draw();
    body.rows[first].querySelector("a")?.focus();
  }

  /** @param {Column<Row>} column */
  function heading({ title, value, kind }) {
    const element = h("th", { scope: "col", class: kind }, value ? button(title, sort) : title);
    function sort() {
      const sign = element.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((it) => it.removeAttribute("aria-sort"));
      element.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      sorted = [...rows].sort((left, right) => {
        const [a, b] = [value?.(left) ?? -1, value?.(right) ?? -1];
        return (
          sign *
          (typeof a === "number" && typeof b === "number" ? a - b : ORDER.compare(`${a}`, `${b}`))
        );
      });
      draw();
    }
    return element;
  }

  const headings = columns.map(heading);
  filter.addEventListener("input", draw);
  draw();
  const grid = h("table", { "aria-label": noun }, h("thead", {}, h("tr", {}, headings)), body);
  return h(
    "div",
    "table",
    rows.length >= FEWEST_FILTERED && filter,
    h("div", "wide", grid),
    footer,
  );
}

/** @param {Objective[]} objectives @param {Column<Objective>[]} more */
export function objectiveTable(objectives, ...more) {
  /** @type {Column<Objective>[]} */
  const columns = [
    { title: "Status", value: (it) => it.status, cell: (it) => statusBadge(it.status) },
    {
      title: "Objective",
      value: (it) => it.text,
      cell: (it) => link(to.objective(it), h("code", {}, it.text)),
    },
    { title: "Criterion", value: (it) => it.criterion, kind: "quiet tight" },
    { title: "Function", value: (it) => it.function, kind: "quiet" },
    { title: "Place", value: placeName, kind: "quiet" },
  ];
  return table("objectives", [...columns, ...more], objectives);
}
