// Addresses, Back, and keeping one's place. These run in Firefox too.

import assert from "node:assert/strict";
import { test } from "node:test";
import { open, Site, shows, tabTo } from "./site.mjs";

// More rows than one page of a file holds, and more passages than one page of the list.
const long = (word) =>
  Array.from(
    { length: 320 },
    (_, nth) => `## Part ${nth}\n\nKeep ${nth}a.\n\nKeep ${nth}b.\n\nStir pot p${nth} ${word}.\n`,
  ).join("\n");
const site = new Site("long", {
  "kit/a/long.md": long("gently"),
  "port/a/long.md": long("firmly"),
  "kit/b/next.md": "Wait for 5 minutes.",
  "port/b/next.md": "Wait for 6 minutes.",
});
site.run("init", "kit", "port");
site.run("report");
const { id } = site.audit.findings[0];
const at = (fragment) => open(site.address("served") + fragment);
const focused = (page) => page.evaluate(() => document.activeElement.textContent);

test("at a short address, the pager and the link to the next file change the view", async () => {
  const page = await at(`#${id}`);
  await shows(page, ".target", "p0");
  await page.locator(".pages a:text('Next')").first().click();
  await shows(page, ".sheet", "p319");
  await page.goBack();
  await shows(page, ".target", "p0");
  await page.locator(".neighbours a").first().click();
  await shows(page, "h2", "next.md");
});

test("a click on a finding, or a switch of layout, keeps the layout, the folds and the page", async () => {
  const page = await at("#file?path=port/a/long.md&layout=sides&page=2");
  await page.locator(".fold > summary").last().click();
  const isAsItWas = async (layout) => {
    await shows(page, ".choices a[aria-current]", layout);
    await shows(page, ".pages", "Page 2 of 2");
    await shows(page, ".fold[open]", "Keep 319a.");
  };
  await isAsItWas("Side by side");
  await page.locator(".note code").last().click();
  await shows(page, ".target", "p319");
  await isAsItWas("Side by side");
  await page.click("a:text('Inline')");
  await isAsItWas("Inline");
  assert.equal(await focused(page), "Inline");
  await page.reload();
  await isAsItWas("Inline");
});

test("Back returns to the view, and to the link that left it", async () => {
  const page = await at("#findings?kind=reworded&page=2");
  const link = page.locator("article h3 a").nth(5);
  const href = await link.getAttribute("href");
  await link.click();
  await shows(page, ".target", "p45");
  await page.goBack();
  await shows(page, ".pages", "Page 2 of 8");
  assert.equal(await page.evaluate(() => document.activeElement.getAttribute("href")), href);
});

test("the pager is a few keys away", async () => {
  const page = await at("#findings");
  await shows(page, ".pages", "Page 1");
  await tabTo(page, "Next", 20);
});

test("a folder of the tree folds, and the address remembers that", async () => {
  const page = await at("#files");
  await page.click("[aria-label='Close port/a/']");
  await shows(page, "[aria-label='Open port/a/']", "▸");
  assert.deepEqual(await page.locator("tbody th a:not(.switch)").allTextContents(), ["a/", "b/", "next.md"]);
  await page.reload();
  await page.click("[aria-label='Open port/a/']");
  await shows(page, ".tree", "long.md");
});

test("each view has its own title", async () => {
  const page = await at("");
  const titles = [await page.title()];
  for (const view of [
    "files",
    "files?folder=port/a",
    "findings",
    "findings?flag=number",
    "reasons",
    "rules",
    "history",
    id,
  ]) {
    await page.evaluate((view) => location.assign(`#${view}`), view);
    await page.waitForFunction((last) => document.title !== last, titles.at(-1));
    titles.push(await page.title());
  }
  assert.equal(new Set(titles).size, titles.length);
});

test("a line of upstream links to its forge", async () => {
  const commit = "0123456789".repeat(4);
  for (const [origin, address] of Object.entries({
    "https://github.com/an/owner.git": `https://github.com/an/owner/blob/${commit}/kit/a%20b.md?plain=1#L3`,
    "https://gitlab.com/an/owner.git": `https://gitlab.com/an/owner/-/blob/${commit}/kit/a%20b.md?plain=1#L3`,
    "https://codeberg.org/an/owner.git": `https://codeberg.org/an/owner/src/commit/${commit}/kit/a%20b.md?display=source#L3`,
    "https://bitbucket.org/an/owner.git": `https://bitbucket.org/an/owner/src/${commit}/kit/a%20b.md#lines-3`,
  })) {
    const pinned = new Site(new URL(origin).host, { "kit/a b.md": "Stir.\n\nWait here.\n", "port/a b.md": "Stir.\n" });
    pinned.run("pin", "kit");
    pinned.run("init", "upstream/kit", "port");
    const pin = `origin = "${origin}"\ncommit = "${commit}"\nsubdir = "kit"`;
    pinned.write("parity/upstream.lock", pinned.read("parity/upstream.lock").replace('origin = "kit"', pin));
    pinned.run("report");
    const page = await open(`${pinned.address("served")}#file?path=port/a b.md`);
    assert.equal(await page.getAttribute("a:has-text('upstream line 3')", "href"), address);
  }
});
