// Small pieces that several views share.

import { STATUS_NAMES, findTest } from "./data.js";
import { h } from "./dom.js";
import { highlight } from "./highlight.js";
import { placeName, to } from "./routes.js";
import { STATUSES, capitalised, figure } from "./words.js";
/** @import { Tally } from "./data.js" */
/** @import { Child, Place, Status } from "./types.js" */

/** @param {string} href @param {Child[]} children */
export function link(href, ...children) {
  return h("a", { href }, children);
}

/** @param {Place} place */
export function placeLink(place) {
  return link(to.line(place), placeName(place));
}

/** @param {number} unit @param {string} name */
export function testLink(unit, name) {
  const text = h("code", {}, name);
  return findTest(unit, name) ? link(to.test(unit, name), text) : text;
}

/** @param {string} tone @param {string} glyph @param {Child} word */
export function badge(tone, glyph, word) {
  return h("span", `badge ${tone}`, glyph && h("span", { "aria-hidden": true }, glyph), word);
}

/** @param {Status} status */
export function statusBadge(status) {
  return badge(status, STATUSES[status].glyph, STATUSES[status].word);
}

/** The statuses differ in pattern too. @param {Tally} tally */
export function bar(tally) {
  const present = STATUS_NAMES.filter((status) => tally[status] > 0);
  const label = present.map((status) => `${figure(tally[status])} ${status}`).join(", ");
  const pieces = present.map((status) => {
    const piece = h("span", status);
    piece.style.flexGrow = String(tally[status]);
    return piece;
  });
  return h("span", { class: "bar", role: "img", "aria-label": label, title: label }, pieces);
}

/** A sentence of chaski's, in which backticks set off code. @param {string} text */
export function prose(text) {
  return text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? h("code", {}, piece) : piece));
}

/** @param {string} text */
export function sentence(text) {
  return prose(capitalised(text).replace(/(?<=[^.])$/, "."));
}

/** Says what is missing, and why. @param {string} text */
export function absent(text) {
  return h("p", "absent", prose(text));
}

/** @param {string} text */
export function notice(text) {
  return h("p", { class: "notice unknown", role: "note" }, h("b", {}, "Note "), prose(text));
}

/** @param {Child} title @param {Child[]} children */
export function card(title, ...children) {
  return h("section", "card", h("h2", {}, title), children);
}

/** A part of a side panel. @param {Child} title @param {Child[]} children */
export function part(title, ...children) {
  return h("section", "part", h("h3", {}, title), children);
}

/** @param {string} title @param {string} lead @param {Child[]} children */
export function sheet(title, lead, ...children) {
  const heading = h("div", {}, h("h1", {}, title), h("p", "quiet", prose(lead)));
  return h("div", "scrolling", h("div", "sheet", heading, children));
}

/** Rows without a value are left out. @param {[string, Child][]} rows */
export function facts(rows) {
  const given = rows.filter(([, value]) => value);
  return h(
    "dl",
    "facts",
    given.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}

/** @param {[string, number | null | undefined][]} rows */
export function figures(rows) {
  return h(
    "dl",
    "figures",
    rows.map(([name, it]) => h("div", {}, h("dt", {}, name), h("dd", {}, figure(it)))),
  );
}

/** @param {Child[]} items */
export function bullets(items) {
  return (
    items.length > 0 &&
    h(
      "ul",
      "bullets",
      items.map((item) => h("li", {}, item)),
    )
  );
}

/** @param {Child} label @param {() => void} click @param {string} [name] for a label that is no word */
export function button(label, click, name) {
  return h("button", { type: "button", click, "aria-label": name, title: name }, label);
}

/**
 * @param {string} label @param {[string, string][]} options values and texts
 * @param {(value: string) => void} change
 */
export function chooser(label, options, change) {
  const choices = options.map(([value, text]) => Object.assign(h("option", {}, text), { value }));
  const select = h("select", { "aria-label": label }, choices);
  select.addEventListener("change", () => change(select.value));
  return { select, element: h("label", "chooser", h("span", {}, label), select) };
}

/** Text with a button that copies it. @param {string} caption @param {string} text @param {Child} [shown] */
export function copyable(caption, text, shown = text) {
  const block = h("pre", {}, shown);
  const copy = button("Copy", async () => {
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      // A page that is served without TLS has no clipboard.
      getSelection()?.selectAllChildren(block);
      copy.textContent = "Selected: press Ctrl+C";
    }
  });
  copy.setAttribute("aria-live", "polite");
  copy.addEventListener("blur", () => (copy.textContent = "Copy"));
  return h("figure", "copyable", h("figcaption", {}, h("span", {}, caption), copy), block);
}

/** @param {string} caption @param {string} text */
export function listing(caption, text) {
  const block = copyable(caption, text, highlight(text.trimEnd()));
  block.classList.add("listing");
  return block;
}

/** @param {[string, string][]} pairs keys, and what they do */
export function keyHints(pairs) {
  return h(
    "p",
    "hints",
    pairs.map(([key, action]) => h("span", {}, h("kbd", {}, key), action)),
  );
}
