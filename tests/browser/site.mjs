// Workspaces with their evidence, and a browser to open it in. PSTACK_PARITY names the binary, and
// CHROMIUM or FIREFOX the browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

const root = mkdtempSync(join(tmpdir(), "parity-page-"));
const browser = await (process.env.FIREFOX
  ? firefox.launch({ executablePath: process.env.FIREFOX, channel: "moz-firefox" })
  : chromium.launch({ executablePath: process.env.CHROMIUM }));
const server = createServer((request, response) => {
  response.setHeader("content-type", "text/html");
  response.end(readFileSync(join(root, request.url)));
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const errors = [];

after(async () => {
  await browser.close();
  server.close();
  rmSync(root, { recursive: true });
  assert.deepEqual(errors, []);
});

export class Site {
  constructor(name, files) {
    this.name = name;
    for (const [path, text] of Object.entries(files)) this.write(path, text);
  }

  write(path, text) {
    mkdirSync(dirname(join(root, this.name, path)), { recursive: true });
    writeFileSync(join(root, this.name, path), text);
  }

  copy(folder, path) {
    cpSync(folder, this.path(path), { recursive: true });
  }

  path(path) {
    return join(root, this.name, path);
  }

  read(path) {
    return readFileSync(join(root, this.name, path), "utf8");
  }

  run(...words) {
    execFileSync(process.env.PSTACK_PARITY, words, { cwd: join(root, this.name) });
  }

  get audit() {
    return JSON.parse(this.read("evidence/parity.json"));
  }

  /** The address of its page, as a `file` or `served`. */
  address(how = "file") {
    const path = `${this.name}/evidence/index.html`;
    return how === "file" ? pathToFileURL(join(root, path)).href : `http://127.0.0.1:${server.address().port}/${path}`;
  }

  open(fragment = "", options = {}) {
    return open(this.address() + fragment, options);
  }
}

export async function open(address, options = {}) {
  const page = await browser.newPage({ ...(address.startsWith("file:") && { offline: true }), ...options });
  page.setDefaultTimeout(10_000);
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(address);
  return page;
}

/** Presses Tab until the focus is on something that says `words`. */
export async function tabTo(page, words, most = 150) {
  for (let presses = 0; presses < most; presses++) {
    await page.keyboard.press("Tab");
    const said = await page.evaluate(() => {
      const { ariaLabel, name, textContent, tagName } = document.activeElement;
      return tagName === "BODY" ? "" : ariaLabel || name || textContent;
    });
    if (said.startsWith(words)) return;
  }
  assert.fail(`no key leads to ${words}`);
}

/** Waits until `selector` shows `words`. */
export function shows(page, selector, words) {
  return page.locator(selector).filter({ hasText: words, visible: true }).first().waitFor();
}
