// Each side of the file view, held against cmark-gfm on real ports. PSTACK_PARITY_CORPUS names their folder.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Site } from "./site.mjs";

const RENDER = fileURLToPath(new URL("../oracle/render.py", import.meta.url));
const PORTS = [
  ["pstack/0.14.0", "pstack-copilot"],
  ["pstack/0.14.0", "pstack-ronin"],
  ["redis-doc", "valkey-doc"],
];

/** Runs in the page: the headings, cells, step numbers and lines of code of some HTML. */
function rendered(html) {
  const body = new DOMParser().parseFromString(html, "text/html").body;
  body.querySelector("section.footnotes")?.remove();
  for (const image of body.querySelectorAll("img")) image.replaceWith(image.alt);
  const all = (selector) => [...body.querySelectorAll(selector)];
  const hasText = (it) => it.textContent.trim();
  const position = (item) => [...item.parentElement.children].indexOf(item);
  return {
    headings: all("h1, h2, h3, h4, h5, h6").map((it) => `${it.tagName[1]} ${it.textContent}`),
    cells: all("th, td").map((it) => it.textContent),
    steps: all("ol > li").flatMap((it) => (hasText(it) ? `${it.parentElement.start + position(it)}.` : [])),
    code: all("pre").flatMap((it) => it.textContent.split("\n")),
  };
}

/** Runs in the page: the same of one side of the view. */
function shown(side) {
  const columns = document.querySelectorAll(`.sheet [data-side=${side}]`);
  const roots = columns.length > 0 ? columns : document.querySelectorAll(".sheet .words");
  // A file that only the port has is one column, in which text from another file has upstream's words too.
  if (columns.length === 0 && side === "port")
    for (const word of document.querySelectorAll(".words del")) word.remove();
  const all = (selector) => [...roots].flatMap((root) => [...root.querySelectorAll(selector)]);
  // A renderer leaves tags and destinations out, where the view has them faintly.
  const text = (it) => {
    const copy = it.cloneNode(true);
    for (const quiet of copy.querySelectorAll(".quiet")) quiet.remove();
    return copy.textContent;
  };
  return {
    headings: all(".heading").map((it) => `${it.dataset.level} ${text(it)}`),
    cells: all("tr:not(.repeated) > *").map(text),
    steps: all("[data-marker]").flatMap((it) => it.dataset.marker.split(" ").filter((marker) => marker !== "•")),
    code: all(".code .line").map((it) => it.textContent),
  };
}

function tidied({ headings, cells, steps, code }) {
  const words = (text) => text.replace(/\s+/g, " ").replace(/[‘’]/g, "'").replace(/[“”]/g, '"').trim();
  const lines = code.map((line) => line.replaceAll("⏎", "").trimEnd()).filter(Boolean);
  return { headings: headings.map(words), cells: cells.map(words), steps, code: lines.map(words) };
}

for (const [upstream, port] of PORTS) {
  test(`${port}: each side has the structure that a renderer gives it`, async (context) => {
    const site = new Site(port, {});
    site.copy(join(process.env.PSTACK_PARITY_CORPUS, upstream), "kit");
    site.copy(join(process.env.PSTACK_PARITY_CORPUS, port), "port");
    site.run("init", "kit", "port");
    site.run("suggest", "--write");
    site.run("report");
    const files = site.audit.files.filter(({ sentences }) => sentences.upstream + sentences.port > 0);
    const all = files.flatMap((file) => ["upstream", "port"].flatMap((side) => (file[side] ? { file, side } : [])));
    // A shortcode can hold code, which cmark-gfm takes for prose.
    const sides = all.filter(({ file, side }) => !site.read(file[side]).includes("{{<"));
    const input = JSON.stringify(sides.map(({ file, side }) => site.path(file[side])));
    const pages = JSON.parse(execFileSync("python", ["-B", RENDER], { input, maxBuffer: 1 << 28 }));

    const page = await site.open();
    const views = await page.evaluate(() =>
      JSON.parse(document.getElementById("data").textContent).files.map(({ path, upstream }) => ({ path, upstream })),
    );
    const wrong = [];
    for (const [nth, { file, side }] of sides.entries()) {
      const view = { headings: [], cells: [], steps: [], code: [] };
      const path = file.port ?? views.find((it) => it.upstream === file.upstream).path;
      let address = `#file?${new URLSearchParams({ path, layout: "sides", carried: "open" })}`;
      while (address) {
        await page.evaluate((address) => location.assign(address), address);
        for (const [part, items] of Object.entries(await page.evaluate(shown, side))) view[part].push(...items);
        address = await page.evaluate(
          () => [...document.querySelectorAll(".pages a")].find((it) => it.text === "Next")?.hash,
        );
      }
      const [actual, expected] = [view, await page.evaluate(rendered, pages[nth])].map(tidied);
      for (const [part, items] of Object.entries(expected)) {
        const at = [...items, undefined].findIndex((item, nth) => item !== actual[part][nth]);
        if (at >= 0) wrong.push(`${file[side]}: ${part} ${at} is ${actual[part][at]}, and not ${items[at]}`);
      }
    }
    context.diagnostic(`${sides.length} of the ${all.length} sides of ${files.length} files`);
    assert.deepEqual(wrong, []);
  });
}
