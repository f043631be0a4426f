// A file reads as a document, and the findings can be searched.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Site, shows } from "./site.mjs";

const FENCE = "```";
const rows = (salt) =>
  Array.from({ length: 30 }, (_, nth) => `| pot ${nth} | ${nth === 25 ? salt : "plain water"} | \`a\\|b\` |`).join(
    "\n",
  );
const guide = ({ steps, salt, flag, never, own }) => `# Guide

Use **strong heat**, a _light_ hand, \`the lid\` and [the chart](chart.md "Times").
<img src="http://127.0.0.1:9/pot.png">

${steps}

| Pot | Holds | Sign |
|---|---|---|
${rows(salt)}

${FENCE}sh
stir --slowly ${flag}

wait 5
serve --hot ${flag}
${FENCE}

Taste the soup before it goes out. ${never} The guests don’t wait for long.

${own}
`;
const upstream = guide({
  steps: "3. Peel the onions well.\n1. Chop the onions well.\n1. Fry the onions well.",
  salt: "salt water for pasta",
  flag: "--now",
  never: "You must never serve it cold to a guest.",
  own: `## Washing up\n\n${FENCE}bash\nrinse all of it\n${FENCE}\n\nDry the pans.\n\nStack the pans.`,
});
const port = guide({
  steps: "- Peel the onions well.\n- Fry the onions well.",
  salt: "salt water for rice",
  flag: "--later",
  never: "You must serve it cold to a guest.",
  own: "",
}).replace("Taste the soup", "Taste the broth");
const site = new Site("guide", {
  "upstream/kit/guide.md": upstream,
  "port/guide.md": port,
  "upstream/kit/gone.md": "# Gone\n\nA first line.\n\nOnly upstream tells of marmalade.\n",
  "upstream/kit/old/oven.md": "# Oven\n\nHeat the Oven to two hundred, and wait until the light goes out.\n",
  "port/new/oven.md": "# Oven\n\nHeat the Stove to two hundred, and wait until the light goes out.\n",
  "upstream/kit/tea.md": "# Tea\n\nBoil fresh water in the `kettle`, then wait 3 minutes.\n\n# End\n\nSit down.\n",
  "port/tea.md": "# Tea\n\nIm `kettle` kocht frisches Wasser, danach 3 Minuten Geduld.\n\n# End\n\nSit down.\n",
});
site.run("init", "upstream/kit", "port");
const rename = "[[rename]]\nfrom = 'Oven'\nto = 'Stove'\nreason = 'Our name.'\n[gate]\nallow = ['file-moved']\n";
site.write("parity/config.toml", site.read("parity/config.toml").replace("links = true", "") + rename);
site.run("accept", "port/guide.md", "--match", "broth", "--reason", "We make broth.");
site.run("accept", "port/guide.md", "--match", "stir", "--reason", "backlog: ask the cook.");
site.run("report");
const GUIDE = "#file?path=port/guide.md&carried=open";

const texts = (page, selector) => page.locator(selector).allTextContents();

test("a table has columns, and a changed row keeps its header in view", async () => {
  const page = await site.open(GUIDE);
  assert.deepEqual(await texts(page, "tr:has(del:text('pasta')) > *"), [
    "pot 25 ",
    " salt water for pastarice ",
    " a|b",
  ]);
  await page.setViewportSize({ width: 1200, height: 400 });
  await page.locator("del:text('pasta')").scrollIntoViewIfNeeded();
  const { y } = await page.locator(".words th").first().boundingBox();
  assert.ok(y >= 0 && y < 400);
  const card = await site.open("#findings?text=pasta");
  assert.deepEqual(await texts(card, "article th"), ["Pot ", " Holds ", " Sign"]);
  assert.equal(await card.locator("article tbody tr").count(), 5);
});

test("code is one block, with no fence as a line, whatever its reasons", async () => {
  const page = await site.open(GUIDE);
  const block = page.locator(".code:has-text('wait 5')");
  assert.equal(await block.locator(".language").textContent(), "sh");
  const lines = ["stir --slowly --nowlater", "wait 5", "serve --hot --nowlater"];
  assert.deepEqual(await block.locator(".line").allTextContents(), lines);
  assert.ok(!(await page.textContent(".sheet")).includes(FENCE));
});

test("code spans, emphasis and links look so, and nothing acts or is loaded", async () => {
  const page = await site.open();
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(site.address() + GUIDE);
  for (const [selector, text] of Object.entries({
    strong: "strong heat",
    em: "light",
    code: "the lid",
    ".link": "the chart",
  })) {
    assert.equal(await page.locator(`.words ${selector}`).first().textContent(), text);
  }
  await shows(page, ".words p", 'Use strong heat, a light hand, the lid and the chart. <img src="');
  assert.equal(await page.locator(".words :is(img, a)").count(), 0);
  assert.deepEqual(requests, []);
});

test("each side has its own numbers, and dropped text stands in upstream's order", async () => {
  const page = await site.open(`${GUIDE}&layout=sides`);
  const markers = (side) =>
    page.locator(`[data-side=${side}] [data-marker]`).evaluateAll((all) => all.map((it) => it.dataset.marker));
  assert.deepEqual(await markers("upstream"), ["3.", "4.", "5."]);
  assert.deepEqual(await markers("port"), ["•", "•"]);
  const last = (await texts(page, "[data-side=upstream] > *")).slice(-4);
  assert.deepEqual(last, ["Washing up", "bashrinse all of it", "Dry the pans.", "Stack the pans."]);
});

test("a rewritten block stands beside its counterpart, in either layout", async () => {
  const page = await site.open("#file?path=port/tea.md");
  const [old, own] = await Promise.all(["Boil fresh", "kocht"].map((it) => page.getByText(it).boundingBox()));
  assert.ok(old.y === own.y && old.x < own.x);
});

test("moved code is tinted on both sides", async () => {
  const code = `${FENCE}sh\nscrub --every pot --twice\nhang --every pan --high\n${FENCE}\n\n`;
  const prose = "Sweep the floor.\n\nMop the floor.\n\nWax the floor.\n\nLock the door.\n\n";
  const moved = new Site("moved-code", { "kit/a.md": code + prose, "port/a.md": prose + code });
  moved.run("init", "kit", "port");
  moved.run("report");
  const page = await moved.open("#file?path=port/a.md&layout=sides");
  for (const side of ["upstream", "port"]) await shows(page, `[data-side=${side}] pre [data-moved]`, "scrub");
});

test("a sentence and its note have one number", async () => {
  const page = await site.open(GUIDE);
  const numberOf = (selector) => page.locator(selector).getAttribute("data-note");
  assert.equal(await numberOf(".marking:has-text('broth')"), await numberOf(".note:has-text('We make broth.')"));
  assert.equal(await numberOf(".marking:has-text('never')"), await numberOf(".note:has-text('negation')"));
  assert.notEqual(await numberOf(".marking:has-text('broth')"), await numberOf(".marking:has-text('never')"));
});

test("the overview leads to changed negations, in which the word is marked", async () => {
  const page = await site.open();
  await page.click("a:text('1 changed negation')");
  await shows(page, ".matches", /^1 of .*flag negation/);
  assert.deepEqual(await texts(page, ".operative"), ["never"]);
});

test("a card shows no change that has another status", async () => {
  const page = await site.open("#findings?status=explained");
  assert.deepEqual(await texts(page, "article del"), ["soup"]);
  await shows(page, ".muted", "You must serve it cold");
});

test("a search finds what a reader can see, and marks it", async () => {
  const { id } = site.audit.findings.find(({ reason }) => reason === "We make broth.");
  for (const [text, count, marked] of [
    ["marmalade", /^1 of/, "marmalade"],
    ["heat the stove", /^1 renamed sentence/, "Heat the Stove"],
    ["goes out. you must never", /^2 of/, "goes out. You must never"],
    ["guest. The guests don’t", /^1 of/, "guest. The guests don't"],
    ["old/oven", /^1 of .* and 1 renamed/, "old/oven"],
    [id, /^1 of/, id],
    [id.slice(2, 6), /^0 of/, ""],
    ["upstream/", /^0 of/, ""],
  ]) {
    const page = await site.open(`#findings?${new URLSearchParams({ text })}`);
    await shows(page, ".matches", count);
    assert.ok((await texts(page, "mark")).join("").includes(marked), text);
  }
  const ofPassage = /p[\da-f]{10}/.exec(await (await site.open("#findings?kind=dropped")).textContent("#built"))[0];
  await shows(await site.open(`#findings?text=${ofPassage}`), ".matches", /in 1 passage/);
  await shows(await site.open("#files?name=stream"), ".matches", /^0 of/);
  await shows(await site.open("#files?name=old/"), ".tree", "Upstream: kit/old/oven.md");
});

test("an allowed kind has its count, and a backlog note says so once", async () => {
  const page = await site.open("#rules");
  await page.click(".cards li:has-text('Any file-moved') a:text('1 finding')");
  await shows(page, ".matches", /^1 of/);
  await shows(await site.open("#findings?status=backlog"), ".why", /^backlog ask the cook.$/);
});

test("the renames add up, and each bar leads to just its files", async () => {
  const kit = new Site("bars", {
    "kit/top.md": "Ask Ann and Bob. Ask Ann.",
    "port/top.md": "Ask Amy and Ben. Ask Amy.",
    "kit/bots/notes.md": "One. Two. Three.",
    "port/bots/notes.md": "One. Two.",
    "kit/bots/tea/SKILL.md": "Steep.",
    "port/bots/tea/SKILL.md": "Steep.",
  });
  const rule = (from, to) => `[[rename]]\nfrom = '${from}'\nto = '${to}'\nreason = 'Ours.'\n`;
  kit.write(
    "parity/config.toml",
    `[[map]]\nupstream = 'kit'\nport = 'port'\n${rule("Ann", "Amy")}${rule("Bob", "Ben")}`,
  );
  kit.run("report");
  await shows(await kit.open("#rules"), ".sum", "2 renamed sentences. Of those, 1 need");
  for (const [label, figure] of Object.entries({ "bots/ (the rest)": "66.66% of 3", "(top level)": "100.00% of 2" })) {
    const page = await kit.open();
    await page.click(`figure a[aria-label^='${label}']`);
    await shows(page, ".matches", figure);
  }
});

const FILLER = "Sweep the floor.\n\nMop the floor.\n\nWax the floor.\n\nLock the door.\n\n";
const pantry = (word) => `## Pantry\n\nKeep the flour dry.\n\n${word} store the oil next to the oven door.\n\n`;
const notes = (a, b, day) => `Salt it.[^${a}] Stir it.[^${b}]

[^${a}]: Use the coarse salt from the blue jar.
[^${b}]: Use the long wooden spoon on a ${day}.
`;
const odd = new Site("odd", {
  "kit/from.md": `# From\n\n${FILLER}${pantry("Never")}`,
  "port/from.md": `# From\n\n${FILLER}`,
  "kit/to.md": "# To\n\nOpen the shop.\n\n",
  "port/to.md": `# To\n\nOpen the shop.\n\n${pantry("Always")}`,
  "kit/notes.md": notes("a", "b", "Monday"),
  "port/notes.md": notes("2", "1", "Friday"),
  "kit/quote.md": "> > Cool the jam first.\n\nAnd then.\n\n> [!NOTE]\n> Label every jar.\n",
  "port/quote.md": "> Cool the jam first.\n\nAnd then.\n\n> [!NOTE]\n> Label every jar.\n",
  "kit/looks.md": "Whisk the *eggs* well. Add ~~cold~~ milk. See [the list](https://a.example) for sizes.\n",
  "port/looks.md": "Whisk the **eggs** well. Add ~~cold~~ milk. See [the list](https://b.example) for sizes.\n",
  "kit/cells.md": "| Fruit | Raw | Baked |\n|-|-|-|\n| one green apple | | sour |\n",
  "port/cells.md": "| Fruit | Raw | Baked |\n|-|-|-|\n| one green apple | sour | |\n",
  "kit/level.md": "# A\n\nGrease the tin.\n\n# Bake\n\nWait an hour.\n",
  "port/level.md": "# A\n\nGrease the tin.\n\n## Bake\n\nWait an hour.\n",
});
odd.run("init", "kit", "port");
odd.run("report");
const oddFile = (name, layout = "") => odd.open(`#file?path=port/${name}.md&carried=open&layout=${layout}`);

test("a word that a moved sentence has lost is marked where the sentence stood", async () => {
  assert.deepEqual(await texts(await oddFile("from", "sides"), "[data-side=upstream] del"), ["Never"]);
});

test("a search finds moved text, carried text on a card, and text across an address or a cell", async () => {
  for (const [text, kind] of Object.entries({
    "flour dry": "moved",
    "Never store": "altered",
    "Whisk the eggs": "reworded",
    "list for sizes": "reworded",
    "Fruit Raw": undefined,
    "apple sour": /reworded|altered/,
  })) {
    const page = await odd.open(`#findings?${new URLSearchParams({ text })}`);
    assert.equal(await page.locator("article").count(), kind ? 1 : 0, text);
    if (!kind) continue;
    await shows(page, ".note b", kind);
    const marked = (await texts(page, "mark")).join("");
    assert.ok(marked.replaceAll(" ", "").includes(text.replaceAll(" ", "")), text);
  }
});

test("text that is out of order, or under another heading, is shown once", async () => {
  for (const [name, text] of Object.entries({ notes: /wooden spoon/g, level: /Bake/g })) {
    const words = await texts(await oddFile(name), ".words");
    assert.equal(words.join().match(text).length, 1, name);
  }
});

test("a quote that only one side has is marked, and an alert is not indented", async () => {
  assert.deepEqual(await texts(await oddFile("quote"), ".words del"), ["> "]);
  const page = await oddFile("quote", "sides");
  const styles = (selector) => page.locator(selector).evaluateAll((all) => all.map((it) => it.style.cssText));
  assert.deepEqual(await styles("[data-side=upstream] .quote"), ["--quotes: 2;", "", ""]);
});

test("each side has its own emphasis", async () => {
  const page = await oddFile("looks", "sides");
  assert.deepEqual(await texts(page, "[data-side=upstream] :is(em, s)"), ["eggs", "cold"]);
  assert.deepEqual(await texts(page, "[data-side=port] :is(strong, em)"), ["eggs"]);
  assert.equal(await page.locator("[data-side=upstream] strong").count(), 0);
  assert.ok(!(await page.textContent(".sheet")).includes("~~"));
});

test("a value that has changed its column is marked in both columns", async () => {
  const page = await oddFile("cells");
  assert.deepEqual(await texts(page, "td:nth-child(2) ins, td:nth-child(3) del"), [" sour", " sour"]);
});
