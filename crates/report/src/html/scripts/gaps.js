// All that is not covered: the blockers by rank, then the objectives with their causes and proofs.

import { behind, blockers, data } from "./data.js";
import { causeBadge, diagnosis } from "./diagnosis.js";
import { fill, h } from "./dom.js";
import { placeName } from "./routes.js";
import { objectiveTable } from "./table.js";
import { absent, button, card, part, prose, sheet } from "./widgets.js";
import { counted, figure } from "./words.js";
/** @import { Blocker, View } from "./types.js" */

const PAGE = 25;

/** Its body is made when it is first opened. @param {Blocker} blocker @param {number} index */
function entry(blocker, index) {
  const objectives = behind(blocker);
  const summary = h(
    "summary",
    {},
    h("span", "rank", index + 1),
    h("code", {}, blocker.text),
    h("span", "quiet small", placeName(blocker)),
    causeBadge(blocker.cause),
    h("span", "count", counted(objectives.length, "objective")),
  );
  const details = h("details", "blocker", summary);
  const body = () =>
    h("div", "stack", diagnosis(blocker), part("Behind it", objectiveTable(objectives)));
  details.addEventListener("toggle", () => details.append(body()), { once: true });
  return details;
}

/** @returns {View} */
export function gapsView() {
  const [list, footer] = [h("div"), h("div", "more")];
  /** @param {number} count */
  function extend(count) {
    const start = list.children.length;
    blockers
      .slice(start, count)
      .forEach((blocker, index) => list.append(entry(blocker, start + index)));
    const shown = list.children.length;
    const more = button("Show more", () => {
      extend(3 * shown);
      list.children[shown].querySelector("summary")?.focus();
    });
    fill(
      footer,
      shown < blockers.length && [
        more,
        `${figure(shown)} of ${counted(blockers.length, "blocker")}`,
      ],
    );
  }
  extend(PAGE);

  const unknown = data.objectives.filter((it) => it.status === "unknown");
  const proved = data.objectives.filter((it) => it.status === "uncoverable");
  const justified = data.objectives.filter((it) => it.justification);
  const element = sheet(
    "Gaps",
    "A blocker is a place that the search did not get past. Those with the most objectives behind them come first.",
    unknown.length > 0 && [
      card(
        "Blockers",
        list,
        footer,
        !blockers.length && absent("None are recorded. `chaski gen` finds them as it searches."),
      ),
      card(
        "Unknown",
        objectiveTable(unknown, {
          title: "Cause",
          value: (it) => it.cause,
          cell: (it) => it.cause && causeBadge(it.cause),
        }),
      ),
    ],
    unknown.length === 0 && card("Unknown", absent("Nothing is unknown.")),
    justified.length > 0 &&
      card(
        "Justified, and not proved",
        objectiveTable(justified, {
          title: "Reason and author",
          value: ({ justification: it }) => it && `${it.reason} (${it.author})`,
        }),
      ),
    proved.length > 0 &&
      card(
        "Uncoverable",
        objectiveTable(proved, {
          title: "Proof",
          value: (it) => it.proof?.reason,
          cell: ({ proof }) =>
            proof && [prose(proof.reason), proof.fault && ` (behind the ${proof.fault})`],
        }),
      ),
  );
  return {
    element,
    show(route) {
      const rank = Number(route.get("rank"));
      if (rank > list.children.length) extend(rank);
      const details = list.children[rank - 1];
      if (details instanceof HTMLDetailsElement) {
        details.open = true;
        details.querySelector("summary")?.focus();
        details.scrollIntoView({ block: "start" });
      }
      return true;
    },
  };
}
