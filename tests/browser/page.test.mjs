// The evidence page in a real browser. CHROMIUM and PSTACK_PARITY name the two programs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const MARKUP = "</script><img src=x onerror=\"document.title='ran'\">";
const root = mkdtempSync(join(tmpdir(), "parity-page-"));
let browser, findings;

before(async () => {
  for (const side of ["kit", "port"]) mkdirSync(join(root, side));
  // More findings than the document holds: file n has one changed number and n added sentences.
  for (let n = 1; n <= 25; n++) {
    const added = Array.from({ length: n }, (_, nth) => `Extra step ${n}x${nth}.`);
    writeFileSync(join(root, `kit/${n}.md`), `Stir pot p${n} for 5 minutes.`);
    writeFileSync(join(root, `port/${n}.md`), [`Stir pot p${n} for 6 minutes.`, ...added].join("\n\n"));
  }
  const run = (...words) => execFileSync(process.env.PSTACK_PARITY, words, { cwd: root });
  run("init", "kit", "port");
  run("accept", "--kind", "altered", "--reason", MARKUP);
  run("report");
  ({ findings } = JSON.parse(readFileSync(join(root, "evidence/parity.json"))));
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
});

after(async () => {
  await browser?.close();
  rmSync(root, { recursive: true });
});

async function open(fragment = "", options = {}) {
  const page = await browser.newPage({ offline: true, ...options });
  await page.goto(pathToFileURL(join(root, "evidence/index.html")) + fragment);
  return page;
}

const cards = (page) => page.locator("#findings article");

test("findings filter by kind, status, path and text", async () => {
  const page = await open();
  await page.selectOption("[name=kind]", "altered");
  assert.equal(await cards(page).count(), 25);
  await page.selectOption("[name=status]", "unexplained");
  assert.equal(await cards(page).count(), 0);
  await page.click("[type=reset]");
  await page.fill("[name=path]", "port/7.md");
  assert.equal(await cards(page).count(), 8);
  await page.fill("[name=text]", "7X3");
  assert.match(await cards(page).innerText(), /Extra step 7x3/);
});

test("no finding is left out in silence", async () => {
  const page = await open();
  assert.match(await page.innerText("#findings .more"), /50 of 350/);
  const more = page.locator("#findings .more button");
  while (await more.isVisible()) await more.click();
  assert.equal(await cards(page).count(), findings.length);
});

test("files sort by a column, from the keyboard", async () => {
  const page = await open();
  const header = page.locator("#files th button", { hasText: "Findings" });
  for (const first of ["port/25.md", "port/1.md"]) {
    await header.press("Enter");
    assert.ok((await page.innerText("#files tbody tr")).includes(first), first);
  }
});

test("a link leads to its finding, however far down it is", async () => {
  const { id } = findings.findLast((finding) => finding.kind === "altered");
  const page = await open(`#${id}`);
  await page.waitForFunction((id) => {
    const { top, bottom } = document.getElementById(id).getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight;
  }, id);
  assert.equal(await page.evaluate(() => document.activeElement.id), id);
});

test("a reason that holds markup stays text, also as a heading", async () => {
  const page = await open();
  await page.selectOption("[name=kind]", "altered");
  await page.selectOption("[name=group]", "reason");
  assert.equal((await page.innerText("#findings .entries > h3")).trim(), MARKUP);
  assert.equal(await page.locator("img").count(), 0);
});

test("on a phone the page is no wider than the screen", async () => {
  const page = await open("", { viewport: { width: 360, height: 700 } });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});
