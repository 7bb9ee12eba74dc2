// The tree of zero_divisor.c: its leaves and metrics, and all that can be done with it.

import assert from "node:assert/strict";
import { assertShows, withReport } from "./browser.js";

await withReport(async (report) => {
  const { page, view, panel } = report;
  const nodes = view.locator(".node");
  const selected = view.locator(".node.selected");
  const selection = () => selected.getAttribute("data-node");
  const root = () => view.locator("[data-node='0'] > rect").boundingBox();
  await report.open("Tree");
  assert.equal(await view.locator(".node.covered", { hasText: "✓ returns" }).count(), 3);
  assert.equal(await view.locator(".node.fault", { hasText: "✕ division by zero" }).count(), 1);
  const all = await nodes.count();

  const exploration = await report.figures("Exploration");
  assert.deepEqual([exploration.Leaves, exploration["Cyclomatic complexity"]], ["4", "4"]);
  assert.equal(Object.values(exploration).filter((it) => /^[\d.]+$/.test(it)).length, 8);

  // Tab gets there, and the arrows walk.
  const hasFocus = () => view.locator(".canvas").evaluate((it) => it === document.activeElement);
  for (let tabs = 0; tabs < 20 && !(await hasFocus()); tabs++) await report.press("Tab");
  await report.press("ArrowDown");
  const first = await selection();
  assert.notEqual(first, "0");
  await report.press("ArrowRight");
  assert.notEqual(await selection(), first);
  await report.press("ArrowLeft");
  assert.equal(await selection(), first);
  await report.press("ArrowUp", "Enter");
  assert.deepEqual([await selection(), await nodes.count()], ["0", 1]);
  await assertShows(selected, `+${all - 1}`);
  await report.press("Enter");
  assert.equal(await nodes.count(), all);

  const before = await root();
  await report.press("-");
  assert.ok((await root()).width < 0.9 * before.width);
  await report.click(view.getByRole("button", { name: "Zoom in" }));
  assert.ok(Math.abs((await root()).width - before.width) < 2);
  await page.mouse.move(before.x + 20, before.y + 20);
  await page.mouse.down();
  await page.mouse.move(before.x + 70, before.y + 20, { steps: 3 });
  await page.mouse.up();
  assert.equal(Math.round((await root()).x - before.x), 50);
  await report.press("Shift+ArrowRight");
  assert.ok((await root()).x < before.x);
  await report.press("0");
  assert.deepEqual(await root(), before);

  // A leaf has its path and its test, and the source follows.
  await report.click(nodes.filter({ hasText: "returns 20" }));
  const leaf = await selection();
  await assertShows(panel, "selector == 1", "unit(1)");
  const path = await report.figures(/^Path$/);
  assert.deepEqual([path.Variables, path.Calls], ["1", "0"]);
  assert.equal((await report.figures(/^Test$/)).Assertions, "1");
  const [sum, ...rows] = await panel
    .locator(".vector tbody tr")
    .evaluateAll((all) => all.map((row) => [...row.cells].slice(1).map((it) => +it.textContent)));
  assert.deepEqual(
    sum,
    sum.map((_, kind) => rows.reduce((total, row) => total + row[kind], 0)),
  );
  assert.ok(rows.length > 1 && sum.some((it) => it > 0));
  const line = await report.selectedLine();
  await report.press("Home");
  assert.match(await report.selectedLine(), /int unit\(int selector\)/);
  await report.click(report.line(line.trim()));
  assert.notEqual(await selection(), "0");
  assert.equal(await report.selectedLine(), line);

  // Colour comes with the value in figures, and the address keeps both.
  await report.visit(`tree?function=unit&node=${leaf}`);
  const fill = (node) =>
    view.locator(`[data-node='${node}'] > rect`).evaluate((it) => getComputedStyle(it).fill);
  const green = await fill(leaf);
  await report.choose("Colour by", "Condition variables");
  await page.reload();
  assert.equal(await selected.locator(".value").textContent(), "1");
  assert.equal(new Set([green, await fill(leaf), await fill(0)]).size, 3);
  await report.choose("Colour by", "Assertions");
  assert.equal(await view.locator("[data-node='0'] .value").count(), 0);
  assert.equal(await selected.locator(".value").textContent(), "1");
});
