// A file with the statuses beside its lines. Only the lines in sight are in the document.

import { STATUS_NAMES, data, groupBy, isInPlace, linesOf, tally } from "./data.js";
import { fill, h, keys } from "./dom.js";
import { commentStarts, highlightLine } from "./highlight.js";
import { STATUSES } from "./words.js";
/** @import { Objective } from "./types.js" */

/** In pixels, as in source.css. */
const LINE_HEIGHT = 21;
const SPARE_LINES = 20;

let instances = 0;

export class Lines {
  current = 0;
  #id = `lines-${instances++}`;
  #rows = h("div", "rows");
  /** @type {Map<number, Objective[]>} */
  objectives = new Map();
  /** The lines of the selected path. @type {Set<number>} */
  trail = new Set();

  /**
   * @param {number} file
   * @param {(line: number, byKey: boolean) => void} choose is to call `select` in the end
   */
  constructor(file, choose) {
    this.file = file;
    this.lines = linesOf(file);
    this.starts = commentStarts(this.lines);
    this.faults = groupBy(
      data.faults.filter((it) => it.file === file && isInPlace(it)),
      (it) => it.line,
    );
    const step = (/** @type {number} */ by) =>
      choose(Math.max(1, Math.min(this.lines.length, this.current + by)), true);
    const page = () => Math.floor(this.element.clientHeight / LINE_HEIGHT) - 1;
    const extent = h("div", "extent", this.#rows);
    extent.style.height = `${this.lines.length * LINE_HEIGHT}px`;
    /** @type {HTMLElement} */
    this.element = h(
      "div",
      {
        class: "lines",
        tabindex: 0,
        role: "listbox",
        "aria-label": `Source of ${data.files[file].name}`,
        scroll: () => this.#follow(),
        click: (/** @type {MouseEvent} */ { target }) => {
          const row = target instanceof Element && target.closest("[data-line]");
          if (row && getSelection()?.isCollapsed)
            choose(Number(row.getAttribute("data-line")), false);
        },
        keydown: keys({
          ArrowDown: () => step(1),
          ArrowUp: () => step(-1),
          PageDown: () => step(page()),
          PageUp: () => step(-page()),
          Home: () => step(-Infinity),
          End: () => step(Infinity),
        }),
      },
      extent,
    );
    this.element.style.setProperty("--digits", String(String(this.lines.length).length));
    new ResizeObserver(() => this.#follow()).observe(this.element);
  }

  /** @param {Objective[]} objectives */
  mark(objectives) {
    this.objectives = groupBy(objectives, (it) => it.line);
    this.#draw();
  }

  /** Brings a line into sight. @param {number} line */
  select(line) {
    this.current = line;
    const { scrollTop, clientHeight } = this.element;
    const top = (line - 1) * LINE_HEIGHT;
    const nearest = Math.max(
      top + 3 * LINE_HEIGHT - clientHeight,
      Math.min(scrollTop, top - 2 * LINE_HEIGHT),
    );
    const isNear = Math.abs(nearest - scrollTop) <= 2 * LINE_HEIGHT;
    this.element.scrollTop = isNear ? nearest : top - clientHeight / 3;
    this.element.setAttribute("aria-activedescendant", `${this.#id}-${line}`);
    this.#draw();
  }

  /** The first and last of the lines that are drawn. */
  #drawn = [1, 0];

  #inSight() {
    const { scrollTop, clientHeight } = this.element;
    const last = Math.ceil((scrollTop + clientHeight) / LINE_HEIGHT);
    return [Math.floor(scrollTop / LINE_HEIGHT) + 1, Math.min(this.lines.length, last)];
  }

  #follow() {
    const [first, last] = this.#inSight();
    if (first < this.#drawn[0] || last > this.#drawn[1]) this.#draw();
  }

  #draw() {
    const [top, bottom] = this.#inSight();
    const [first, last] = [
      Math.max(1, top - SPARE_LINES),
      Math.min(this.lines.length, bottom + SPARE_LINES),
    ];
    this.#drawn = [first, last];
    this.#rows.style.top = `${(first - 1) * LINE_HEIGHT}px`;
    fill(
      this.#rows,
      Array.from({ length: last - first + 1 }, (_, index) => this.#row(first + index)),
    );
  }

  /** @param {number} line */
  #row(line) {
    const counts = tally(this.objectives.get(line) ?? []);
    const marks = STATUS_NAMES.filter((it) => counts[it] > 0).map((it) =>
      mark(it, STATUSES[it].glyph, counts[it], `${counts[it]} ${it}`),
    );
    const faults = this.faults.get(line);
    if (faults)
      marks.push(mark("fault", "✕", faults.length, faults.map((it) => it.kind).join(", ")));
    const worst = /** @type {const} */ (["unknown", "justified", "uncoverable", "covered"]).find(
      (it) => counts[it] > 0,
    );
    return h(
      "div",
      {
        class: ["line", faults ? "fault" : worst, this.trail.has(line) && "trail"]
          .filter(Boolean)
          .join(" "),
        id: `${this.#id}-${line}`,
        role: "option",
        "aria-selected": line === this.current,
        "aria-posinset": line,
        "aria-setsize": this.lines.length,
        "data-line": line,
      },
      h("span", "gutter", h("span", "number", line), h("span", "marks", marks)),
      h("code", {}, highlightLine(this.lines[line - 1], this.starts[line - 1])),
    );
  }
}

/** @param {string} tone @param {string} glyph @param {number} count @param {string} label */
function mark(tone, glyph, count, label) {
  return h(
    "span",
    { class: `mark ${tone}`, role: "img", title: label, "aria-label": label },
    glyph,
    count,
  );
}
