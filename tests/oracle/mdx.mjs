// Reads a JSON list of MDX sources, and writes for each the HTML that the MDX compiler sees in it, or
// null if that refuses it. Its one argument is the folder in which npm has installed the compiler.

import { createRequire } from "node:module";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const { resolve } = createRequire(join(process.argv[2], "package.json"));
const load = (/** @type {string} */ name) => import(pathToFileURL(resolve(name)).href);
const { createProcessor } = await load("@mdx-js/mdx");
const { toHast } = await load("mdast-util-to-hast");
const { toHtml } = await load("hast-util-to-html");
const plugins = await Promise.all(["remark-gfm", "remark-frontmatter"].map(load));
const compiler = createProcessor({ remarkPlugins: plugins.map((plugin) => plugin.default) });

/** An empty element that stands for something of MDX's own. Spacing in a script says nothing. */
function sign(/** @type {string} */ name, /** @type {string} */ text) {
  const properties = { title: text.replace(/\s+/g, " ").trim() };
  return { type: "element", tagName: `mdx-${name}`, properties, children: [] };
}

function element(/** @type {any} */ state, /** @type {any} */ node) {
  const attributes = node.attributes.map((/** @type {any} */ it) => `${it.name}=${it.value?.value ?? it.value}`);
  return [sign("open", `${node.name} ${attributes}`), ...state.all(node), sign("close", `${node.name}`)];
}

const script = (/** @type {any} */ _, /** @type {any} */ node) => sign("script", node.value);
const handlers = {
  mdxJsxFlowElement: element,
  mdxJsxTextElement: element,
  mdxFlowExpression: script,
  mdxTextExpression: script,
  mdxjsEsm: (/** @type {any} */ _, /** @type {any} */ node) =>
    node.value.split(/\n+/).map((/** @type {string} */ line) => sign("module", line)),
};

function page(/** @type {string} */ source) {
  try {
    return toHtml(toHast(compiler.parse(source), { handlers }));
  } catch {
    return null;
  }
}

const sources = /** @type {string[]} */ (await json(process.stdin));
process.stdout.write(JSON.stringify(sources.map(page)));
