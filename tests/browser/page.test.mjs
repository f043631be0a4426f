// The evidence page in a real browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { open, Site, shows, tabTo } from "./site.mjs";

const MARKUP = "<!--<script></script><img src=x onerror=\"document.title='ran'\">";
const SOUP = `---
name: soup
description: Makes soup.
---
# Soup

Wash the leeks.

Cut the leeks.

## Steps

1. Never boil the milk.
2. Call the Cook now.
3. Add salt to taste. Serve it hot.

## Notes

It keeps for a day.

It freezes well.
`;

// File n has one changed number and n added sentences: more passages than one page of the list holds.
const kitchen = new Site("kitchen", {
  "kit/skills/soup/SKILL.md": SOUP,
  "port/skills/soup/SKILL.md": SOUP.replace("Never", "Always")
    .replace("Cook", "Chef")
    .replace("Add salt to taste. ", ""),
  "kit/gone.md": "# Gone\n\nOnly upstream has this. And this.",
  "port/own #1?.md": "Only our kitchen has this.",
  "kit/run.sh": "echo one\n",
  "port/run.sh": "echo two\n",
  "port/secret.env": "TOKEN=hunter2",
});
for (let n = 1; n <= 25; n++) {
  const added = Array.from({ length: n }, (_, nth) => `Extra step ${n}x${nth} ${"w".repeat(9 * n)}.`);
  kitchen.write(`kit/pots/${n}.md`, `Stir pot p${n} for 5 minutes.`);
  kitchen.write(`port/pots/${n}.md`, [`Stir pot p${n} for 6 minutes.`, ...added].join("\n\n"));
}
kitchen.run("init", "kit", "port");
const rename = "[[rename]]\npattern = 'C(ook|aterer)'\nto = 'Chef'\nreason = 'Our title.'\n";
kitchen.write("parity/config.toml", kitchen.read("parity/config.toml") + rename);
kitchen.run("accept", "port/pots", "--kind", "altered", "--reason", MARKUP);
kitchen.run("accept", "port/skills", "--kind", "dropped", "--reason", "We use no salt.");
kitchen.run("report");
const SOUP_VIEW = "#file?path=port/skills/soup/SKILL.md";

for (const how of ["file", "served"]) {
  test(`${how}: a folder in a chart leads to a file that reads as its text`, async () => {
    const page = await open(kitchen.address(how));
    await page.click("figure a[aria-label^='soup']");
    await shows(page, ".chip", "port/skills/soup");
    await page.click(".tree a:text('SKILL.md')");
    await shows(page, ".origin", "kit/skills/soup/SKILL.md");
    const read = () => page.locator(".sheet .words > *").allInnerTexts();
    const steps = ["Steps", "NeverAlways boil the milk.", "Call the CookChef now.", "Add salt to taste. Serve it hot."];
    assert.deepEqual(await read(), ["Soup", ...steps]);
    assert.deepEqual(await page.locator(".sheet del").allInnerTexts(), ["Never", "Cook", "Add salt to taste."]);
    await shows(page, ".passage:has(del:text('salt')) aside", "We use no salt.");
    await page.click(".fold > summary:text('3 carried sentences')");
    await shows(page, ".fold .words", "It freezes well.");
    await page.click("a:text('Whole text')");
    await shows(page, ".field", "name: soup");
    assert.deepEqual((await read()).slice(0, 4), ["name: soup", "description: Makes soup.", "Soup", "Wash the leeks."]);
  });

  test(`${how}: a filtered view can be shared, reloaded and gone back to`, async () => {
    const page = await open(`${kitchen.address(how)}#findings`);
    await page.selectOption("[name=kind]", "added");
    await page.locator("[name=text]").pressSequentially("7X3");
    const isThatView = async (page) => {
      await shows(page, ".matches", /^2 of \d+ findings.*kind added.*text 7X3/);
      assert.equal(await page.inputValue("[name=text]"), "7X3");
    };
    await isThatView(page);
    await isThatView(await open(page.url()));
    await page.reload();
    await isThatView(page);
    await page.click("article h3 a");
    await shows(page, "h2", "17.md");
    await page.goBack();
    await isThatView(page);
    await page.goBack();
    await shows(page, ".matches", "325 of");
  });

  test(`${how}: all of it works by keys`, async () => {
    const page = await open(kitchen.address(how));
    const follow = async (words) => {
      await tabTo(page, words);
      await page.keyboard.press("Enter");
    };
    await follow("Skip to the content");
    assert.equal(await page.evaluate(() => document.activeElement.id), "content");
    await follow("pots/:");
    await shows(page, ".matches", "25 of");
    await follow("findings");
    await shows(page, ".tree tbody tr:first-child", "25.md");
    await tabTo(page, "name");
    await page.keyboard.type("/3.");
    await follow("3.md");
    await shows(page, ".sheet ins", "Extra step 3x2");
    await follow("Side by side");
    await shows(page, ".sides > :first-child", "for 5 minutes");
    await page.goBack();
    await page.goBack();
    await shows(page, ".matches", /^1 of/);
    assert.match(page.url(), /#files\?folder=port\/pots&sort=-findings&name=\/3\.$/);
  });
}

test("every finding is listed, and has an address that leads to it", async () => {
  const { findings } = kitchen.audit;
  const [page, listed] = [await kitchen.open("#findings"), []];
  for (const nth of [1, 2]) {
    await shows(page, ".pages", `Page ${nth} of 2`);
    listed.push(...(await page.locator(".where code").allTextContents()));
    if (nth === 1) await page.click(".pages a:text('Next')");
  }
  assert.deepEqual(listed.sort(), findings.map(({ id }) => id).sort());
  const { id } = findings.findLast(({ file }) => file === "port/pots/25.md");
  const linked = await kitchen.open(`#${id}`);
  const { y } = await linked.locator(".named").boundingBox();
  assert.ok(y > 0 && y < linked.viewportSize().height);
  await shows(linked, ".sheet", "Extra step 25x0");
  await shows(await kitchen.open(`${SOUP_VIEW}&finding=00000000`), ".notice", "has no finding 00000000");
});

test("a search reads sentences and reasons, and not the labels of the page", async () => {
  const counts = { port: 0, unexplained: 0, negation: 1, "no salt": 1, "never boil": 1, "only our kitchen": 1 };
  for (const [text, count] of Object.entries(counts)) {
    await shows(await kitchen.open(`#findings?text=${text}`), ".matches", new RegExp(`^${count} of`));
  }
});

test("each count leads to as many, or says why not", async () => {
  const page = await kitchen.open();
  await page.click(".verdicts a:has-text('dropped')");
  await shows(page, ".notice", "counts 4 dropped sentences. Of those, 3 are in files");
  await page.click("nav a:text('Rules')");
  await shows(page, ".cards li", "Our title.Such as Cook → Chef");
  await page.click("a:text('1 sentence')");
  await shows(page, "article", "Call the CookChef now.");
  await page.click("nav a:text('Reasons')");
  await page.click(".cards a:text-is('25 findings')");
  await shows(page, ".matches", /^25 of/);
  await shows(await kitchen.open("#files"), ".tree tr:has(a:text-is('pots/')) [data-name=unexplained]", "325");
});

test("dropped, added and changed files can be read, but for what is not Markdown", async () => {
  for (const [name, text] of Object.entries({
    "gone.md": "And this.",
    "own #1?.md": "Only our kitchen",
    "run.sh": "+echo two",
  })) {
    const page = await kitchen.open("#files");
    await page.getByRole("link", { name, exact: true }).click();
    await shows(page, ".sheet", text);
  }
  assert.ok(!kitchen.read("evidence/index.html").includes("hunter2"));
});

test("a reason that holds markup stays text", async () => {
  for (const view of ["#reasons", "#findings?kind=altered", "#file?path=port/pots/1.md", `#files?folder=${MARKUP}`]) {
    const page = await kitchen.open(view);
    await shows(page, "main", MARKUP);
    assert.equal(await page.locator("img").count(), 0);
  }
});

test("no view is wider than the screen", async () => {
  const page = await kitchen.open();
  const file = "#file?path=port/pots/25.md";
  for (const view of [
    "#overview",
    "#files",
    "#findings",
    "#reasons",
    "#rules",
    "#history",
    file,
    `${file}&layout=sides`,
  ]) {
    await page.goto(kitchen.address() + view);
    for (const width of [320, 480, 740, 840, 1100, 1600]) {
      await page.setViewportSize({ width, height: 700 });
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${view} at ${width}`);
    }
  }
});

test("the top says where the port comes from, and which syncs it has been through", async () => {
  const site = new Site("synced", {
    "first/a b.md": "Stir.\n\nWait here.\n",
    "second/c.md": "Boil.\n",
    "port/a b.md": "Stir.\n",
    "port/.claude-plugin/plugin.json": '{"name": "our-kit"}',
    "other/c.md": "Boil.\n",
  });
  for (const name of ["first", "second"]) site.run("pin", name, "--name", name);
  site.run("init", "upstream/first", "port");
  site.write(
    "parity/config.toml",
    `${site.read("parity/config.toml")}[[map]]\nupstream = "upstream/second"\nport = "other"\n`,
  );
  // In the order of their names, these would be 10, 8, 9.
  for (const version of [8, 9, 10, 11]) {
    site.write("second/package.json", `{"version": "${version}"}`);
    site.write("second/c.md", `Boil ${version} eggs.\n`);
    site.run("sync", "--name", "second", "--to", "second", "--apply");
    site.run("report", "--label", `week ${version}`);
  }
  const commit = "0123456789".repeat(4);
  const pin = `origin = "https://github.com/an/owner.git"\ncommit = "${commit}"\nsubdir = "kit"`;
  site.write("parity/upstream.lock", site.read("parity/upstream.lock").replace('origin = "first"', pin));
  site.run("report", "--label", "week 11");

  const page = await site.open("#file?path=port/a b.md");
  await shows(page, "header", /^our-kitA port of first, from github.com\/an\/owner at 012345678901 and second 11/);
  const href = (text) => page.getAttribute(`a:has-text('${text}')`, "href");
  assert.equal(await href("012345678901"), `https://github.com/an/owner/commit/${commit}`);
  assert.equal(await href("upstream line 3"), `https://github.com/an/owner/blob/${commit}/kit/a%20b.md?plain=1#L3`);
  await page.click("a:text('1 earlier')");
  await shows(page, "td", "week 8");
  const syncs = await page.locator("ol a").allInnerTexts();
  assert.deepEqual(syncs.slice(1), ["second 8 to 9", "second 9 to 10", "second 10 to 11"]);
  assert.match(site.read(`evidence/${await href("second 8 to 9")}`), /^# Port audit: second 8 to 9/);
  assert.equal(await page.locator("figure circle").count(), 4);
});

test("a port with no findings says so, and can still be read", async () => {
  const site = new Site("copy", { "kit/a.md": "Stir.", "port/a.md": "Stir." });
  site.run("init", "kit", "port");
  site.run("report");
  await shows(await site.open("#findings"), ".notice", "There are none");
  await shows(await site.open("#reasons"), ".notice", "Nothing needs one");
  await shows(await site.open("#file?path=port/a.md"), ".sheet", "Stir.");
});

test("each of many waivers is told in words, and leads to what it waives", async () => {
  const site = new Site("waived", { "kit/a.md": "Stir.", "port/a.md": "Stir." });
  const paths = Array.from({ length: 300 }, (_, nth) => `port/own/${nth}.md`);
  for (const path of paths) site.write(path, `This is ${path}.`);
  site.run("init", "kit", "port");
  site.run("accept", ...paths, "--waive", "--reason", "Ours.");
  site.run("report");
  const page = await site.open("#rules");
  assert.equal(await page.locator(".cards li").count(), 300);
  await page.click(".cards li:has-text('Waives any finding in port/own/299.md') a");
  await shows(page, ".matches", /^1 of 300 findings/);
  await shows(page, "article", "port/own/299.md");
});

test("past its room for whole files, the page keeps what differs and says so", async () => {
  const steps = Array.from({ length: 50_001 }, (_, nth) => `Step ${nth}.`).join("\n\n");
  const site = new Site("large", { "kit/a.md": `${steps}\n\nNever stop.`, "port/a.md": steps });
  site.run("init", "kit", "port");
  site.run("report");
  const page = await site.open("#file?path=port/a.md");
  await shows(page, ".notice", "room for 50,000 sentences");
  assert.deepEqual(await page.locator(".words > *").allInnerTexts(), [
    "50,001 sentences, left out of this page",
    "Never stop.",
  ]);
});

test("moved text is marked where it is, and where it stood", async () => {
  const [stays, moves] = [
    "# Pots\n\nScrub the pots.\n\nDry the pots.\n\n",
    "Hang every pan on its own hook above the stove.\n\n",
  ];
  const site = new Site("moved", {
    "kit/a.md": stays + moves,
    "kit/b.md": "Sweep.",
    "port/a.md": stays,
    "port/b.md": `Sweep.\n\n${moves}`,
  });
  site.run("init", "kit", "port");
  site.run("report");
  const page = await site.open("#file?path=port/a.md");
  await page.click(".fold > summary");
  await shows(page, ".fold", "Dry the pots.");
  await page.click("a:text('Moved from here')");
  await shows(page, ".target [data-moved]", "Hang every pan");
  await page.goBack();
  await shows(page, ".fold .words", "Dry the pots.");
});

test("files that the maps put at one path each have a view, in that folder", async () => {
  const site = new Site("shared", {
    "kit/a/f.md": "One.",
    "kit/b/f.md": "Two.",
    "kit/c/f.md": "Three.",
    "port/m/f.md": "One.",
  });
  const maps = ["a", "b", "c"].map((name) => `[[map]]\nupstream = "kit/${name}"\nport = "port/m"\n`);
  site.write("parity/config.toml", maps.join(""));
  site.run("report");
  await shows(await site.open("#files?folder=port/m"), ".matches", "3 files; 33.33% of 3");
  const page = await site.open("#findings?text=three");
  await page.click("article a:text('port/m/f.md (3)')");
  await shows(page, ".origin", "kit/c/f.md");
});
