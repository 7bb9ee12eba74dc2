// Coverage over time, as a step chart.

import { data } from "./data.js";
import { fill, h, svg } from "./dom.js";
import { unitNames } from "./routes.js";
import { absent, card, chooser } from "./widgets.js";
import { counted, figure } from "./words.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [540, 170, 48, 520, 18, 146];
const SECONDS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** Round numbers from 0 to `most`. @param {number} most @param {number} least step */
function ticks(most, least) {
  const power = 10 ** Math.floor(Math.log10(most / 4));
  const step = Math.max(least, power * ([1, 2, 5].find((it) => it * power >= most / 4) ?? 10));
  return Array.from({ length: Math.floor(most / step) + 1 }, (_, index) => index * step);
}

/** @param {number} unit */
function chart(unit) {
  const moments = data.units[unit].timeline;
  const last = moments[moments.length - 1];
  const coverable = data.objectives.filter(
    (it) => it.unit === unit && it.status !== "uncoverable" && it.status !== "justified",
  ).length;
  const most = moments.reduce((it, { reached }) => Math.max(it, reached), Math.max(coverable, 1));
  const end = Math.max(last.seconds * 1.04, 0.001);
  const x = (/** @type {number} */ seconds) => LEFT + ((RIGHT - LEFT) * seconds) / end;
  const y = (/** @type {number} */ count) => BOTTOM - ((BOTTOM - TOP) * count) / most;
  const steps = `M${LEFT},${BOTTOM}${moments.map((it) => `H${x(it.seconds)}V${y(it.reached)}`).join("")}H${RIGHT}`;
  const final = moments.find((it) => it.reached === last.reached) ?? last;
  const caption = `${counted(last.reached, "objective")} had an input after ${SECONDS.format(final.seconds)} s`;
  return [
    svg(
      "svg",
      { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": caption },
      ticks(most, 1).map((count) => [
        svg("path", { class: "grid", d: `M${LEFT},${y(count)}H${RIGHT}` }),
        svg("text", { x: LEFT - 8, y: y(count) + 4, "text-anchor": "end" }, figure(count)),
      ]),
      ticks(end, 0).map((it) =>
        svg(
          "text",
          { x: x(it), y: HEIGHT - 6, "text-anchor": "middle" },
          `${SECONDS.format(it)} s`,
        ),
      ),
      svg("path", { class: "area", d: `${steps}V${BOTTOM}Z` }),
      svg("path", { class: "goal", d: `M${LEFT},${y(coverable)}H${RIGHT}` }),
      svg("path", { class: "curve", d: steps }),
      svg(
        "text",
        { x: RIGHT, y: y(coverable) - 6, "text-anchor": "end" },
        `${figure(coverable)} coverable`,
      ),
    ),
    h("p", "quiet small", `${caption}. Native runs confirm them afterwards.`),
  ];
}

export function timeline() {
  const title = "Coverage over time";
  const units = [...data.units.keys()].filter((it) => data.units[it].timeline.length > 0);
  if (units.length === 0)
    return card(title, absent("These results hold no timeline. `chaski gen` records one."));
  const holder = h("div", {}, chart(units[0]));
  const choice = chooser(
    "Unit",
    units.map((it) => [`${it}`, unitNames[it]]),
    (it) => fill(holder, chart(+it)),
  );
  return card(title, data.units.length > 1 && choice.element, holder);
}
