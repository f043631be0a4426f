// Files as a tree of folders, with totals for each.

import { addressOf } from "./address.js";
import { carriedShare, countsOf, sum } from "./counts.js";
import { countFindings } from "./data.js";
import { element, link } from "./dom.js";

/**
 * A file or a folder. `files` holds the file itself, or all files below the folder.
 * @typedef {{ name: string, path: string, isFolder: boolean, files: FileView[], counts: number[],
 *   figures: Record<string, number> }} Branch
 */

/** Each folder of `path`, as a link to its files. @param {string} path */
export function breadcrumbs(path) {
  const names = path.split("/");
  const links = names.map((name, nth) => link(addressOf("files", { folder: names.slice(0, nth + 1).join("/") }), name));
  return element(
    "span.crumbs",
    {},
    links.map((each) => [each, "/"]),
  );
}

/**
 * The direct children of `folder`. A folder that holds only one subfolder is shown as `a/b/`.
 * @param {FileView[]} files @param {string} folder With a trailing slash. @returns {Branch[]}
 */
export function branchesOf(files, folder) {
  const groups = Map.groupBy(files, ({ path }) => /^[^/]*\/?/.exec(path.slice(folder.length))?.[0] ?? "");
  return [...groups].map(([first, files]) => {
    const isFolder = first.endsWith("/");
    const path = isFolder ? commonFolder(files) : folder + first;
    const counts = countsOf(files);
    const figures = {
      carried: carriedShare(counts),
      drift: sum(counts.slice(2)),
      findings: sum(files.map((file) => countFindings(file))),
      unexplained: sum(files.map((file) => countFindings(file, "unexplained"))),
    };
    return { name: path.slice(folder.length), path, isFolder, files, counts, figures };
  });
}

/** The deepest folder that holds all of `files`, with a trailing slash. @param {FileView[]} files */
export function commonFolder(files) {
  const names = files[0]?.path.split("/").slice(0, -1) ?? [];
  while (names.length > 0 && !files.every(({ path }) => path.startsWith(`${names.join("/")}/`))) names.pop();
  return names.map((name) => `${name}/`).join("");
}

/**
 * Flattens the tree. Opens as many levels as fit in `maxRows`, then flips each folder in `toggled`.
 * @param {Branch[]} top @param {(a: Branch, b: Branch) => number} order @param {number} maxRows
 * @param {Set<string>} toggled
 */
export function treeRows(top, order, maxRows, toggled) {
  const inside = (/** @type {Branch} */ it) => (it.isFolder ? branchesOf(it.files, it.path) : []);
  let openLevels = 0;
  let level = top;
  let count = top.length;
  while (level.length > 0) {
    level = level.flatMap(inside);
    count += level.length;
    if (count > maxRows) break;
    openLevels += 1;
  }
  /** @param {Branch[]} branches @param {number} depth @returns {{ branch: Branch, depth: number, isOpen: boolean }[]} */
  const rows = (branches, depth) =>
    branches.toSorted(order).flatMap((branch) => {
      const isOpen = branch.isFolder && depth < openLevels !== toggled.has(branch.path);
      return [{ branch, depth, isOpen }, ...(isOpen ? rows(inside(branch), depth + 1) : [])];
    });
  return rows(top, 0);
}
