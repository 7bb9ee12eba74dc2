// Results of `prove` alone, for sources in other encodings, and one edited and one removed since.

import assert from "node:assert/strict";
import { assertShows, withReport } from "./browser.js";

await withReport(async (report) => {
  const { view, panel } = report;
  await assertShows(view, "no timeline", "edited.c has changed");
  await report.open("Source");
  for (const file of ["latin.c", "marked.c", 'sub folder/<b>&amp;"#?.c']) {
    await report.choose("File", file);
    assert.equal(await view.locator("[data-line='1'] code").textContent(), "/* déjà");
    assert.equal(await view.locator("[data-line='2'] .comment").textContent(), "   vu */");
    const proved = view.locator(".line:has(.mark.uncoverable)");
    assert.equal(await proved.locator("code").textContent(), "    if (x > 5 && x < 2)");
    assert.equal(await proved.getAttribute("data-line"), "5");
  }

  for (const [file, notice] of [
    ["edited.c", "has changed"],
    ["gone.c", "has gone"],
  ]) {
    await report.choose("File", file);
    await assertShows(view.locator(".notice"), notice);
    assert.equal(await view.locator(".line").count(), 0);
    await report.click(view.getByRole("link", { name: "x < 2 is true" }));
    await assertShows(panel, "Uncoverable", "Method");
  }

  for (const [tab, missing] of [
    ["Tree", "no trees"],
    ["Tests", "no tests"],
    ["Gaps", "None are recorded"],
  ]) {
    await report.open(tab);
    await assertShows(view, missing);
  }
});
