// From the summary to objectives, and from each to its test, proof or diagnosis.

import assert from "node:assert/strict";
import { assertShows, withReport } from "./browser.js";

const result = JSON.parse(process.argv[3]);
const count = (status) => result.objectives.filter((it) => it.status === status).length;

await withReport(async (report) => {
  const { page, view, panel } = report;
  const choice = (text) => panel.locator(".choices a").filter({ hasText: text });
  const coverable = count("covered") + count("unknown");
  await assertShows(view.locator("h1"), `${count("covered")} of ${coverable} coverable`);
  await assertShows(view.locator(".tiles"), `Uncoverable${count("uncoverable")}`);
  assert.equal(await view.locator(".chart .curve").count(), 1);

  // A test, and Back.
  await report.click(view.getByRole("link", { name: "both", exact: true }));
  await report.click(report.line("a > 3 && b > 4"));
  await report.click(choice("b > 4 is false"));
  const [name] = result.objectives.find((it) => it.text === "b > 4 is false").tests;
  await assertShows(panel.locator(".listing"), `void ${name}(void)`, "both(");
  await report.click(panel.getByRole("link", { name, exact: true }));
  await assertShows(panel, name, "Assertions", "b > 4 is false");
  await report.back();
  await assertShows(panel.locator("h2"), "b > 4 is false");

  // The whole decision's truth table, with the pair of one condition.
  await report.click(choice("b > 4 alone changes"));
  const rows = async (selector) =>
    (await panel.locator(selector).allTextContents()).map((it) => it.split("test_")[0]);
  assert.deepEqual(await rows(".truth tbody tr"), ["F–F", "●TFF", "●TTT"]);
  await report.click(choice("a > 3 alone changes"));
  assert.deepEqual(await rows(".truth tbody tr"), ["●F–F", "TFF", "●TTT"]);

  // A proof, by keyboard, and by a link that survives a reload.
  await report.press("Escape", "n");
  assert.match(await report.selectedLine(), /x < 2/);
  await page.reload();
  const proved = result.objectives.find((it) => it.text === "x < 2 is true");
  await assertShows(panel, "⊘Uncoverable", "Method", proved.reason.replaceAll("`", ""));
  await assertShows(report.line("x < 2").locator(".marks"), "✓", "⊘");

  // A diagnosis, and its remedy on the clipboard.
  await report.click(report.line("x == 1234567"));
  await assertShows(panel, "?Unknown", "Blocked at", "What to do");
  const remedy = panel.locator(".remedy .copyable").first();
  await remedy.getByRole("button").press("Enter");
  await remedy.getByText("Copied").waitFor();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  assert.equal(copied, await remedy.locator("pre").textContent());
  await report.click(panel.getByText("Blocked at").getByRole("link"));
  await assertShows(view.locator("details[open]"), "1234567", "Behind it");

  await report.open("Faults");
  await assertShows(view, "Division by zero in a call to share", "return 100 / parts;");
  await report.click(view.getByRole("link", { name: /^unit\.c:/ }).first());
  assert.match(await report.selectedLine(), /100 \/ parts/);
  await view.getByRole("searchbox").fill("A > 3 &&");
  await report.press("Enter");
  assert.match(await report.selectedLine(), /a > 3 && b > 4/);

  await report.open("Guesses");
  await assertShows(view, result.guesses[0].text.replaceAll("`", ""));
  await report.open("Record");
  await assertShows(view, result.units[0].fingerprint, `clang ${result.units[0].tools.clang}`);

  // The system's theme, until the button overrides it.
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  await report.settle();
  assert.notEqual(await background(), light);
  await page.getByRole("button", { name: "Dark theme" }).press("Enter");
  assert.equal(await background(), light);
});
