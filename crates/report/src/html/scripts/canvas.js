// The tree on the screen: pan, zoom, folding and selection, by pointer and by keyboard.

import { fill, h, keys, svg, visible } from "./dom.js";
import { drawLegend, drawTree, titleOf } from "./drawing.js";
import { BOX } from "./layout.js";
/** @import { Scene } from "./drawing.js" */

const [LEAST_SCALE, LEAST_READABLE, MOST_SCALE, ZOOM_STEP] = [0.0002, 0.8, 2.5, 1.25];
/** In pixels. */
const [MARGIN, PAN_STEP, LEAST_DRAG] = [28, 120, 4];

export class Canvas {
  legend = h("div", "legend");
  #x = 0;
  #y = 0;
  #scale = 1;
  #isPlaced = false;
  #stage = svg("g", {});
  #spoken = h("span", { class: "unseen", role: "status" });

  /** @param {Scene} scene @param {(node: number, byKey: boolean) => void} choose is to call `select` in the end */
  constructor(scene, choose) {
    this.scene = scene;
    this.choose = choose;
    /** @type {HTMLElement} */
    this.element = h(
      "div",
      {
        class: Math.max(...scene.layout.depths) < 3 ? "canvas shallow" : "canvas",
        tabindex: 0,
        role: "application",
        "aria-label": `Execution tree of ${scene.tree.function}. Arrow keys walk it, and Enter folds.`,
        keydown: this.#keys(),
        pointerdown: (/** @type {PointerEvent} */ event) => this.#drag(event),
      },
      svg("svg", { "aria-hidden": true }, this.#stage),
      this.#spoken,
    );
    this.element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  /** Brings a node into sight. @param {number} node */
  select(node) {
    const { layout } = this.scene;
    this.scene.selected = node;
    layout.reveal(node);
    if (!this.#isPlaced) this.fit(LEAST_READABLE);
    this.#isPlaced = true;
    const { clientWidth, clientHeight } = this.element;
    const [x, y] = [this.#x + layout.x[node] * this.#scale, this.#y + layout.y(node) * this.#scale];
    const side = MARGIN + (BOX.width / 2) * this.#scale;
    this.#x += within(x, side, clientWidth - side) - x;
    this.#y += within(y, MARGIN, clientHeight - MARGIN - BOX.height * this.#scale) - y;
    this.draw();
  }

  /** @param {number} factor @param {number} [x] @param {number} [y] the point that stays: by default, the selection */
  zoom(factor, x, y) {
    const { layout, selected } = this.scene;
    x ??= within(this.#x + layout.x[selected] * this.#scale, 0, this.element.clientWidth);
    y ??= within(this.#y + layout.y(selected) * this.#scale, 0, this.element.clientHeight);
    const ratio = within(this.#scale * factor, LEAST_SCALE, MOST_SCALE) / this.#scale;
    [this.#x, this.#y, this.#scale] = [
      x - (x - this.#x) * ratio,
      y - (y - this.#y) * ratio,
      this.#scale * ratio,
    ];
    this.draw();
  }

  zoomIn = () => this.zoom(ZOOM_STEP);
  zoomOut = () => this.zoom(1 / ZOOM_STEP);

  /** Shows all that is unfolded, or else its top at the scale `least`. */
  fit(least = LEAST_SCALE) {
    const { rows, x } = this.scene.layout;
    const left = Math.min(...rows.map((row) => x[row[0]]));
    const right = Math.max(...rows.map((row) => x[row[row.length - 1]]));
    const [width, height] = [this.element.clientWidth, this.element.clientHeight];
    const wide = (width - 2 * MARGIN) / (right - left + BOX.width);
    const tall = (rows.length - 1) * BOX.row + BOX.height;
    const high = (height - 2 * MARGIN) / tall;
    this.#scale = within(Math.min(wide, high), least, 1.1);
    this.#x = width / 2 - (wide < least ? 0 : ((left + right) / 2) * this.#scale);
    this.#y = Math.max(MARGIN, (height - tall * this.#scale) / 2);
    this.draw();
  }

  unfoldAll = () => this.#refold(this.scene.selected, () => this.scene.layout.unfoldAll());

  foldToTop = () => {
    this.scene.layout.foldToTop();
    this.#isPlaced = false;
    this.#move(0);
  };

  draw() {
    const { tree, layout, selected } = this.scene;
    const [x, y, scale] = [this.#x, this.#y, this.#scale];
    const { clientWidth, clientHeight } = this.element;
    const sight = {
      left: -x / scale,
      right: (clientWidth - x) / scale,
      top: -y / scale,
      bottom: (clientHeight - y) / scale,
    };
    this.#stage.setAttribute("transform", `translate(${x},${y}) scale(${scale})`);
    fill(this.legend, drawLegend(this.scene));
    fill(this.#stage, drawTree(this.scene, sight, scale));
    const state = tree.nodes[selected].end ?? (layout.folded.has(selected) ? "folded" : "unfolded");
    const words = visible(`Node ${selected}, ${titleOf(tree, selected)}, ${state}`);
    if (this.#spoken.textContent !== words) this.#spoken.textContent = words;
  }

  /** Keeps a node where it is on the screen. @param {number} node @param {() => void} change */
  #refold(node, change) {
    const before = this.scene.layout.x[node];
    change();
    this.#pan((before - this.scene.layout.x[node]) * this.#scale, 0);
  }

  /** @param {number} x @param {number} y */
  #pan(x, y) {
    this.#x += x;
    this.#y += y;
    this.draw();
  }

  /** @param {number | null | undefined} node */
  #move(node) {
    if (typeof node === "number") this.choose(node, true);
  }

  #keys() {
    const { scene } = this;
    const { layout } = scene;
    const beside = (/** @type {number} */ step) => {
      const row = layout.rows[layout.depths[scene.selected]];
      return row[row.indexOf(scene.selected) + step];
    };
    /** @type {(x: number, y: number, next: () => number | null) => (event: KeyboardEvent) => void} */
    const arrow = (x, y, next) => (event) =>
      event.shiftKey ? this.#pan(-x * PAN_STEP, -y * PAN_STEP) : this.#move(next());
    const toggle = () => this.#refold(scene.selected, () => layout.toggle(scene.selected));
    return keys({
      ArrowUp: arrow(0, -1, () => layout.parents[scene.selected]),
      ArrowDown: arrow(0, 1, () => layout.children[scene.selected][0]),
      ArrowLeft: arrow(-1, 0, () => beside(-1)),
      ArrowRight: arrow(1, 0, () => beside(1)),
      Home: () => this.#move(0),
      Enter: toggle,
      " ": toggle,
      "*": this.unfoldAll,
      "+": this.zoomIn,
      "=": this.zoomIn,
      "-": this.zoomOut,
      0: () => this.fit(),
    });
  }

  /** A pinch comes as a wheel with Ctrl. @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const { left, top } = this.element.getBoundingClientRect();
    if (!event.ctrlKey && !event.metaKey) this.#pan(-event.deltaX, -event.deltaY);
    else
      this.zoom(
        Math.exp(-within(event.deltaY, -25, 25) / 100),
        event.clientX - left,
        event.clientY - top,
      );
  }

  /** A press that does not move is a click. @param {PointerEvent} press */
  #drag(press) {
    if (press.button !== 0) return;
    const target = /** @type {Element} */ (press.target);
    const node = target.closest("[data-node]")?.getAttribute("data-node");
    const isOnHandle = target.closest(".handle") !== null;
    const ended = new AbortController();
    const { signal } = ended;
    let last = press;
    const follow = (/** @type {PointerEvent} */ event) => {
      const [x, y] = [event.clientX - last.clientX, event.clientY - last.clientY];
      if (last === press && Math.hypot(x, y) < LEAST_DRAG) return;
      last = event;
      this.#pan(x, y);
    };
    const release = () => {
      if (last !== press || !node) return;
      if (isOnHandle) this.#refold(+node, () => this.scene.layout.toggle(+node));
      this.choose(+node, false);
    };
    this.element.focus();
    this.element.setPointerCapture(press.pointerId);
    this.element.addEventListener("pointermove", follow, { signal });
    this.element.addEventListener("pointerup", release, { signal });
    this.element.addEventListener("lostpointercapture", () => ended.abort(), { signal });
  }
}

/** @param {number} value @param {number} least @param {number} most */
function within(value, least, most) {
  return Math.max(least, Math.min(most, value));
}
