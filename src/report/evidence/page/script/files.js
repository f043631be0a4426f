// The Files view: a tree that can be searched and sorted.

import { addressOf, addressWith, currentAddress } from "./address.js";
import { filterForm, matchSummary, paged, searchField, selectField } from "./controls.js";
import { bar, countsOf, percent, sum } from "./counts.js";
import { countFindings, data, withoutUpstreamFolder } from "./data.js";
import { counted, element, link, number } from "./dom.js";
import { branchesOf, breadcrumbs, commonFolder, treeRows } from "./tree.js";

/** @import { Branch } from "./tree.js" */

const BRANCHES_PER_PAGE = 400;
const COLUMNS = ["name", "carried", "drift", "findings", "unexplained"];

/** @param {Record<string, string>} options @returns {View} */
export function filesView({ folder, bar: barName, name = "", show, rule, sort = "name", toggled = "" }) {
  const inside = folder ? `${folder.replace(/\/$/, "")}/` : "";
  const pathQuery = name.trim().toLowerCase();
  const files = data.files.filter(
    (file) =>
      file.path.startsWith(inside) &&
      (!barName || file.bar === barName) &&
      [file.path, file.upstream ?? ""].some((path) => withoutUpstreamFolder(path).toLowerCase().includes(pathQuery)) &&
      (!show || isShown(file, show)) &&
      (!rule || data.keys.rules[file.rule ?? -1]?.key === rule),
  );
  const root = commonFolder(files);
  const folders = new Set(toggled.split("\n").filter(Boolean));
  const tree = treeRows(branchesOf(files, root), orderBy(sort), BRANCHES_PER_PAGE, folders);
  const [rows, pages] = paged(tree, BRANCHES_PER_PAGE);
  const counts = countsOf(files);
  const total = percent(counts) && `; ${percent(counts)} of ${counted(sum(counts.slice(0, 5)), "sentence")} carried`;
  const count = files.length < data.files.length ? `${number(files.length)} of ` : "";
  const ruleWords = rule && (data.keys.rules.find(({ key }) => key === rule)?.words ?? "one that is gone");
  const table = element(
    "table.tree",
    {},
    root && element("caption", {}, breadcrumbs(root.slice(0, -1))),
    element(
      "thead",
      {},
      element(
        "tr",
        {},
        COLUMNS.map((column) => columnHeader(column, sort)),
      ),
    ),
    element(
      "tbody",
      {},
      rows.map((row) => branchRow(row, folders, pathQuery)),
    ),
  );
  const choices = ["unexplained", "with findings", ...new Set(data.files.map((file) => file.disposition))];
  return {
    title: folder || barName ? `Files: ${folder ?? barName}` : "Files",
    head: [element("h2", {}, "Files"), filterForm(searchField("Path", "name"), selectField("Show", "show", choices))],
    body: [
      matchSummary(count + counted(data.files.length, "file") + total, {
        folder,
        bar: barName,
        name,
        show,
        rule: ruleWords,
      }),
      pages(),
      files.length > 0 && table,
      pages(),
    ],
  };
}

/** @param {FileView} file @param {string} show */
function isShown(file, show) {
  if (show === "unexplained") return countFindings(file, show) > 0;
  return show === "with findings" ? countFindings(file) > 0 : file.disposition === show;
}

/** @param {string} sort A column, or "-column" to descend. @returns {(a: Branch, b: Branch) => number} */
function orderBy(sort) {
  const [column, sign] = sort.startsWith("-") ? [sort.slice(1), -1] : [sort, 1];
  const names = new Intl.Collator("en", { numeric: true });
  return (a, b) => {
    const first = a.figures[column];
    const second = b.figures[column];
    if (first === undefined || second === undefined) {
      return Number(b.isFolder) - Number(a.isFolder) || sign * names.compare(a.name, b.name);
    }
    // Rows with no percentage come last in both directions.
    return Number(first < 0) - Number(second < 0) || sign * (first - second) || names.compare(a.name, b.name);
  };
}

/** @param {string} column @param {string} sort */
function columnHeader(column, sort) {
  const [first, then] = ["name", "carried"].includes(column) ? [column, `-${column}`] : [`-${column}`, column];
  const direction = (sort === column && "ascending") || (sort === `-${column}` && "descending");
  const title = column === "drift" && "The sentences that need a reason";
  const sorts = element(
    "a",
    { href: addressWith({ sort: sort === first ? then : first }), title, "data-switch": column },
    column,
  );
  return element(column === "name" ? "th" : "th.n", { scope: "col", "aria-sort": direction }, sorts);
}

/** The link that opens or closes a folder. @param {string} path @param {boolean} isOpen @param {Set<string>} toggled */
function foldSwitch(path, isOpen, toggled) {
  const next = toggled.has(path) ? [...toggled].filter((it) => it !== path) : [...toggled, path];
  const href = addressWith({ toggled: next.join("\n"), page: currentAddress().options.page });
  const label = `${isOpen ? "Close" : "Open"} ${path}`;
  return element("a.switch", { href, "data-switch": path, "aria-label": label }, isOpen ? "▾" : "▸");
}

/**
 * @param {{ branch: Branch, depth: number, isOpen: boolean }} row
 * @param {Set<string>} toggled @param {string} pathQuery The text in the path filter.
 */
function branchRow({ branch: { name, path, isFolder, files, counts, figures }, depth, isOpen }, toggled, pathQuery) {
  const href = isFolder ? addressWith({ folder: path.slice(0, -1) }) : addressOf("file", { path });
  const about = isFolder ? counted(files.length, "file") : files[0]?.disposition;
  // If only the upstream path matches the filter, show that path too.
  const upstream =
    !isFolder && !path.toLowerCase().includes(pathQuery) && withoutUpstreamFolder(files[0]?.upstream ?? "");
  /** @param {string} column @param {string | undefined} status */
  const findings = (column, status) => {
    const count = figures[column] ?? 0;
    const href = addressOf("findings", { path, status });
    const figure = count > 0 && element(status ? "a.tag.unexplained" : "a", { href }, number(count));
    return element("td.n", { "data-name": column }, figure);
  };
  return element(
    isFolder ? "tr.folder" : "tr",
    { style: `--level:${Math.min(depth, 5)}` },
    element(
      "th",
      { scope: "row" },
      isFolder && foldSwitch(path, isOpen, toggled),
      link(href, name),
      " ",
      element("small", {}, about),
      upstream && element("small.was", {}, ` Upstream: ${upstream}`),
    ),
    element(
      "td.n.share",
      {},
      percent(counts) && element("a.plain", { href, tabindex: "-1" }, bar(counts), percent(counts)),
    ),
    element(
      "td.n",
      { "data-name": "drift" },
      !!figures.drift && element("a.plain", { href, tabindex: "-1" }, number(figures.drift)),
    ),
    findings("findings", undefined),
    findings("unexplained", "unexplained"),
  );
}
