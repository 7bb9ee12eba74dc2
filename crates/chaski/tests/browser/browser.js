// Opens the report named on the command line in headless Chromium, and watches what it does.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found = names.flatMap((name) => folders.map((it) => join(it, name))).find(existsSync);
  return found ?? assert.fail("there is no chromium on the PATH; run `./dev setup`");
}

/** Runs `use`, and fails if the page logs anything, opens a dialog or asks for any resource. */
export async function withReport(use) {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
  });
  try {
    const page = await browser.newPage({
      viewport: { width: 1360, height: 860 },
      permissions: ["clipboard-read", "clipboard-write"],
    });
    page.setDefaultTimeout(60_000);
    const url = pathToFileURL(process.argv[2]).href;
    const events = [];
    page.on("console", (message) => events.push(message.text()));
    page.on("dialog", (dialog) => events.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
    page.on("request", (it) => it.url().split("#")[0] === url || events.push(it.url()));
    const thrown = new Promise((_, reject) => page.on("pageerror", reject));
    await Promise.race([thrown, page.goto(url).then(() => use(new Report(page)))]);
    assert.deepEqual(events, []);
  } finally {
    await browser.close();
  }
}

/** Each action returns once the page has followed it, so what comes next can be asserted at once. */
class Report {
  constructor(page) {
    this.page = page;
    this.view = page.locator("main > :not([hidden])");
    this.panel = this.view.locator(".panel");
  }

  /** Events such as `hashchange` and `scroll` come by the next frame. */
  async settle() {
    for (let round = 0; round < 2; round++) {
      await this.page.evaluate(
        () => new Promise((it) => requestAnimationFrame(() => setTimeout(it))),
      );
    }
  }

  async click(locator) {
    await locator.click();
    await this.settle();
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.settle();
    }
  }

  async choose(label, option) {
    await this.view.getByRole("combobox", { name: label }).selectOption({ label: option });
    await this.settle();
  }

  async open(tab) {
    await this.click(this.page.locator("header").getByRole("link", { name: tab }));
  }

  async visit(fragment) {
    await this.page.evaluate((it) => (location.hash = it), fragment);
    await this.settle();
  }

  async back() {
    await this.page.goBack();
    await this.settle();
  }

  line(text) {
    return this.view.locator(".line").filter({ hasText: text });
  }

  selectedLine() {
    return this.view.locator(".line[aria-selected=true] code").textContent();
  }

  /** The figures of the part of the panel with this title, by name. */
  async figures(title) {
    const part = this.panel
      .locator(".part")
      .filter({ has: this.page.locator("h3", { hasText: title }) });
    const [names, values] = await Promise.all(
      ["dt", "dd"].map((it) => part.locator(it).allTextContents()),
    );
    return Object.fromEntries(names.map((name, index) => [name, values[index]]));
  }
}

export async function assertShows(locator, ...parts) {
  const text = await locator.textContent();
  for (const part of parts) assert.ok(text.includes(part), `"${part}" is not in: ${text}`);
}
