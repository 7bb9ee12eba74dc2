// 200,000 lines, 20,000 objectives and a tree of 8,191 nodes: all is in reach, and little is drawn.

import assert from "node:assert/strict";
import { assertShows, withReport } from "./browser.js";

await withReport(async (report) => {
  const { page, view, panel } = report;
  await assertShows(view, "50 of 2,000 functions");
  await view.getByRole("searchbox", { name: "Filter functions" }).fill("f1999");
  await report.click(view.getByRole("link", { name: "f1999" }));
  assert.equal(await report.selectedLine(), "line 199901");
  // As when a key is held down, which is more often than a browser lets the address change.
  await view.locator(".lines").evaluate((it) => {
    for (let count = 0; count < 300; count++)
      it.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowUp" }));
  });
  await assertShows(panel, "Line 199601");
  await page.waitForURL(/line=199601$/);
  await report.press("End");
  assert.equal(await report.selectedLine(), "line 200000");
  await view.locator(".lines").evaluate((it) => (it.scrollTop = it.scrollHeight / 2));
  await report.settle();
  const [frame, line] = [
    await view.locator(".lines").boundingBox(),
    await report.line("line 100001").boundingBox(),
  ];
  assert.equal(Math.round(line.y - frame.y), 0);

  await report.open("Gaps");
  await assertShows(view, "50 of 20,000 objectives");
  await report.visit("tree?function=f0&node=8190");
  await assertShows(panel, "Node 8190", "4,096");
  await report.click(view.getByRole("button", { name: "Unfold all" }));
  await assertShows(view.locator(".node.selected"), "x == 8190");
  assert.ok((await page.locator("*").count()) < 5000);

  await report.click(view.getByRole("button", { name: "Fit" }));
  const places = await view.locator(".node").evaluateAll((all) =>
    all.map((it) =>
      it
        .getAttribute("transform")
        .match(/-?[\d.]+/g)
        .map(Number),
    ),
  );
  assert.equal(places.length, 8191);
  for (const [index, [x, y]] of places.slice(1).entries()) {
    assert.ok(y > places[index][1] || x - places[index][0] > 186, "two nodes overlap");
  }
});
