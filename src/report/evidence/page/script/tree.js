// Files as a tree of folders, with the figures of each.

import { addressOf } from "./address.js";
import { countsOf, share, sum } from "./counts.js";
import { countFindings } from "./data.js";
import { element, link } from "./dom.js";

/**
 * A file or, with `files` under its `path`, a folder.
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
 * What is right inside `folder`. A folder that holds only another goes by both names.
 * @param {FileView[]} files @param {string} folder With its last slash. @returns {Branch[]}
 */
export function branchesOf(files, folder) {
  const groups = Map.groupBy(files, ({ path }) => /^[^/]*\/?/.exec(path.slice(folder.length))?.[0] ?? "");
  return [...groups].map(([first, files]) => {
    const isFolder = first.endsWith("/");
    const path = isFolder ? commonFolder(files) : folder + first;
    const counts = countsOf(files);
    const figures = {
      carried: share(counts),
      drift: sum(counts.slice(2)),
      findings: sum(files.map((file) => countFindings(file))),
      unexplained: sum(files.map((file) => countFindings(file, "unexplained"))),
    };
    return { name: path.slice(folder.length), path, isFolder, files, counts, figures };
  });
}

/** The deepest folder that holds all of `files`, with its last slash. @param {FileView[]} files */
export function commonFolder(files) {
  const names = files[0]?.path.split("/").slice(0, -1) ?? [];
  while (names.length > 0 && !files.every(({ path }) => path.startsWith(`${names.join("/")}/`))) names.pop();
  return names.map((name) => `${name}/`).join("");
}

/**
 * The tree as rows, with as many levels open as fit in `room`.
 * @param {Branch[]} top @param {(a: Branch, b: Branch) => number} order @param {number} room
 */
export function flattened(top, order, room) {
  let rows = top.toSorted(order).map((branch) => ({ branch, depth: 0, isOpen: false }));
  while (rows.some(({ branch, isOpen }) => branch.isFolder && !isOpen)) {
    const deeper = rows.flatMap((row) => {
      if (!row.branch.isFolder || row.isOpen) return [row];
      const inner = branchesOf(row.branch.files, row.branch.path).sort(order);
      return [{ ...row, isOpen: true }, ...inner.map((branch) => ({ branch, depth: row.depth + 1, isOpen: false }))];
    });
    if (deeper.length > room) break;
    rows = deeper;
  }
  return rows;
}
