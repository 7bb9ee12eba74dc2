// For bench/page: prints how long a report takes to open, and each view to show for the first time.

import { withReport } from "./browser.js";

await withReport(async (report) => {
  await report.settle();
  console.log(`open: ${Math.round(await report.page.evaluate(() => performance.now()))} ms`);
  for (const view of ["source", "gaps", "tree", "tests", "faults", "guesses", "record"]) {
    const start = performance.now();
    await report.visit(view);
    console.log(`${view}: ${Math.round(performance.now() - start)} ms`);
  }
});
