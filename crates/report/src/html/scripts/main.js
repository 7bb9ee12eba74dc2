// The frame of the page, which shows the view that the address names.

import { data } from "./data.js";
import { h, visible } from "./dom.js";
import { faultsView } from "./faults.js";
import { gapsView } from "./gaps.js";
import { guessesView, recordView } from "./record.js";
import { address, watchAddress } from "./routes.js";
import { sourceView } from "./source.js";
import { summaryView } from "./summary.js";
import { testsView } from "./tests.js";
import { themeButton } from "./theme.js";
import { treeView } from "./tree.js";
import { counted, figure } from "./words.js";
/** @import { View } from "./types.js" */

/** @type {{ name: string, title: string, make: (route: URLSearchParams) => View, count?: number }[]} */
const VIEWS = [
  { name: "summary", title: "Summary", make: summaryView },
  { name: "source", title: "Source", make: sourceView },
  {
    name: "gaps",
    title: "Gaps",
    make: gapsView,
    count: data.objectives.filter((it) => it.status !== "covered").length,
  },
  { name: "tree", title: "Tree", make: treeView },
  { name: "tests", title: "Tests", make: testsView, count: data.tests.length },
  { name: "faults", title: "Faults", make: faultsView, count: data.faults.length },
  { name: "guesses", title: "Guesses", make: guessesView },
  { name: "record", title: "Record", make: recordView },
];

const subject = data.units.length === 1 ? data.units[0].name : counted(data.units.length, "unit");
const tabs = VIEWS.map(({ name, title, count }) =>
  h("a", { href: address(name) }, title, Boolean(count) && h("span", "count", figure(count))),
);
const main = h("main");

/** Views stay, hidden, so that Back finds them as they were left. @type {Map<string, View>} */
const made = new Map();

/** @param {string} wanted @param {URLSearchParams} route @param {string} target */
function showView(wanted, route, target) {
  const index = Math.max(
    0,
    VIEWS.findIndex((it) => it.name === wanted),
  );
  const { name, title, make } = VIEWS[index];
  const focused = document.activeElement;
  document.title = visible(`${title} · ${subject} · chaski`);
  tabs.forEach((tab, it) => (tab.ariaCurrent = it === index ? "page" : null));
  made.forEach((view, it) => (view.element.hidden = it !== name));

  let view = made.get(name);
  if (!view || view.show?.(route) === false) {
    view?.element.remove();
    view = make(route);
    made.set(name, view);
    main.append(view.element);
    view.show?.(route);
  }
  // A tab leads back to where its view was left.
  tabs[index].href = wanted === name ? target : address(name);
  restoreFocus(view.element, focused);
}

/** Keys must go on working when what had the focus is gone. @param {HTMLElement} view @param {Element | null} before */
function restoreFocus(view, before) {
  const now = document.activeElement;
  if (now !== document.body && now?.checkVisibility()) return;
  const label = before instanceof HTMLSelectElement && before.ariaLabel;
  const same = [...view.querySelectorAll("select")].find((it) => it.ariaLabel === label);
  view.tabIndex = -1;
  (same ?? /** @type {HTMLElement | null} */ (view.querySelector(".canvas, .lines")) ?? view).focus(
    { preventScroll: true },
  );
}

document.body.append(
  h(
    "header",
    {},
    h("span", "brand", "chaski"),
    h("span", { class: "subject", title: subject }, subject),
    h("nav", { "aria-label": "Views" }, tabs),
    themeButton(),
  ),
  main,
);
watchAddress(showView);
