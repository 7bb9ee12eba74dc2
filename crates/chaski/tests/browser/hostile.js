// Markup stands in every text of these results. It must show as it is, in every view.

import assert from "node:assert/strict";
import { assertShows, withReport } from "./browser.js";

const markup = process.argv[3];

await withReport(async (report) => {
  const { page, view, panel } = report;
  async function assertIsText(locator) {
    await assertShows(locator, markup, "\\u{202e}");
    assert.equal(await page.locator("img, iframe, a:not([href^='#'])").count(), 0);
    assert.equal(await page.locator("script").count(), 2);
  }

  for (const tab of ["Summary", "Gaps", "Tree", "Tests", "Faults", "Guesses", "Record", "Source"]) {
    await report.open(tab);
    await assertIsText(view);
  }
  assert.ok((await page.title()).includes(markup));
  for (const [line, word] of ["Covered by", "Proof", "What to do"].entries()) {
    await report.click(view.locator(`[data-line='${line + 1}'] .number`));
    await assertShows(panel, word);
    await assertIsText(panel.locator(".evidence"));
  }
  assert.equal(await panel.locator(".remedy pre").first().textContent(), "--stub 'a b;*'");

  // Names go through addresses unharmed.
  await report.click(panel.getByRole("link", { name: "Show the tree" }).first());
  await page.reload();
  await assertIsText(view.locator(".node.selected title"));
  await report.visit(`source?file=${markup}&objective=%&line=x`);
  await assertShows(view, "no such file");
  await report.visit("source?line=2");
  await assertShows(panel, "Proof");
});
