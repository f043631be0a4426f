// The view of one file: its text, with each passage's reason beside it.

import { addressInFile, addressOf, addressWith, currentAddress } from "./address.js";
import { paged } from "./controls.js";
import { bar, percent, sum, VERDICTS } from "./counts.js";
import { countFindings, data, fileWith, isNamed, sourceUrl, withoutUpstreamFolder } from "./data.js";
import { appendAll, counted, element, link, notice, number, separated } from "./dom.js";
import { rowElement, rowsOf } from "./rows.js";
import { breadcrumbs } from "./tree.js";

const ROWS_PER_PAGE = 600;

/** The folds that the reader has opened, each as "BLOCK_INDEX PATH". */
const openFolds = new Set(history.state?.openFolds);

/** @param {Record<string, string>} options @returns {View} */
export function fileView({ path, finding = "", line, layout, carried }) {
  // The id wins over `path`, since the finding may be in another file than when the link was made.
  const fileOfFinding = finding && fileWith(finding);
  const file = fileOfFinding || data.files.find((it) => it.path === path);
  const gone =
    finding &&
    !fileOfFinding &&
    notice(`This report has no finding ${finding}. It was mended, or its text has changed.`);
  if (!file) {
    const body = [gone || notice(`This report has no file ${path ?? ""}.`), link("#files", "All files")];
    return { title: "Not found", head: [element("h2", {}, "Not found")], body };
  }
  const hasBothSides = ["copied", "adapted", "replaced"].includes(file.disposition) && sum(file.counts) > 0;
  const isSideBySide = hasBothSides && layout === "sides";
  const folds = hasBothSides && carried !== "open";
  const rows = rowsOf(file, folds);
  /** @param {PlacedMarking} placed */
  const isWanted = ({ marking }) => (finding ? isNamed(marking, finding) : String(marking.line) === line);
  const wanted = rows.findIndex((row) => row.placed.some(isWanted));
  const [shown, pages] = paged(rows, ROWS_PER_PAGE, wanted, { path: file.path });
  const elements = shown.map((row) => {
    const made = row.isFolded ? foldElement(file, row, isSideBySide) : rowElement(file, row, isSideBySide);
    if (row === rows[wanted]) markAsTarget(made, finding);
    return made;
  });
  const columns = isSideBySide && element("div.passage.columns", {}, element("div.words.sides", {}, sideNames(file)));
  const sheet = element(
    `div.sheet${isSideBySide ? ".wide" : ""}`,
    { "data-disposition": file.disposition },
    columns,
    elements,
  );
  const body = [
    gone,
    hasBothSides && toolbar(isSideBySide, folds),
    missingTextNotice(file),
    neighbourLinks(file),
    pages(),
    rows.length > 0 && sheet,
  ];
  return { title: file.path, head: fileHead(file), body: [body, pages(), neighbourLinks(file)] };
}

/** @param {HTMLElement} row @param {string} finding */
function markAsTarget(row, finding) {
  row.classList.add("target");
  for (const words of row.querySelectorAll(".marking")) {
    words.classList.toggle("named", finding !== "" && words.getAttribute("data-id") === finding);
  }
}

/** @param {FileView} file */
function sideNames(file) {
  return [element("b", { title: file.upstream ?? "" }, "Upstream"), element("b", { title: file.path }, "Port")];
}

/** @param {FileView} file */
function fileHead(file) {
  const { path, upstream, disposition, counts } = file;
  const slash = path.lastIndexOf("/");
  const href = upstream ? sourceUrl(upstream, 1) : undefined;
  const origin = upstream && [
    "Upstream: ",
    element(href ? "a" : "span", { href, rel: href && "noreferrer" }, withoutUpstreamFolder(upstream)),
  ];
  const verdicts = VERDICTS.map((kind, nth) => {
    const isListed = file.markings.some((marking) => marking.kind === kind);
    const href = isListed ? addressOf("findings", { path, kind }) : addressWith({ carried: "open" });
    return !!counts[nth] && link(href, `${number(counts[nth])} ${kind}`);
  });
  const statuses = ["unexplained", "backlog", "waived", "explained"].map((status) => {
    const count = countFindings(file, status);
    const href = addressOf("findings", { path, status });
    return count > 0 && element(`a.tag.${status}`, { href }, `${number(count)} ${status}`);
  });
  const carried = percent(counts) && [bar(counts), element("b", {}, `${percent(counts)} carried`)];
  const facts = [
    carried,
    element("span", {}, separated(verdicts, ", ")),
    element("span.flag", {}, disposition),
    statuses,
  ];
  return [
    element("h2.path", {}, slash > 0 && breadcrumbs(path.slice(0, slash)), path.slice(slash + 1)),
    origin && element("p.origin", {}, origin),
    element("p.facts", {}, facts),
  ];
}

/** @param {boolean} isSideBySide @param {boolean} folds */
function toolbar(isSideBySide, folds) {
  const { page } = currentAddress().options;
  /** @param {string} words @param {boolean} isOn @param {Record<string, string | undefined>} options */
  const choice = (words, isOn, options) =>
    element(
      "a",
      { href: addressWith({ ...options, page }), "aria-current": isOn && "true", "data-switch": words },
      words,
    );
  const layouts = [
    choice("Inline", !isSideBySide, { layout: undefined }),
    choice("Side by side", isSideBySide, { layout: "sides" }),
  ];
  const foldChoices = [
    choice("Differences", folds, { carried: undefined }),
    choice("Whole text", !folds, { carried: "open" }),
  ];
  const key = element("span.key", {}, element("del", {}, "upstream"), " ", element("ins", {}, "port"));
  return element("p.toolbar", {}, element("span.choices", {}, layouts), element("span.choices", {}, foldChoices), key);
}

/** If the view lacks some of the port's text, a notice that says why. @param {FileView} file */
function missingTextNotice(file) {
  const rule = data.keys.rules[file.rule ?? -1];
  if (rule) return notice(`This file is not compared, as it is among ${rule.words}. `, link("#rules", rule.reason));
  if (file.abridged) {
    return notice(
      `This page has room for ${number(data.whole)} sentences of whole files. Of this one, it has only the paragraphs that differ.`,
    );
  }
  if (sum(file.counts) === 0)
    return file.disposition !== "other" && notice("This file has no sentences, and is compared as a whole.");
  return file.disposition === "omitted" && notice("The port does not have this file. Below is upstream's text.");
}

/**
 * A folded row. Its text is built when first opened.
 * @param {FileView} file @param {Row} row @param {boolean} isSideBySide
 */
function foldElement(file, row, isSideBySide) {
  const sentences = sum(file.text.slice(row.start, row.end).map(([carried]) => carried));
  const fold = element("details.fold", {}, element("summary", {}, counted(sentences, "carried sentence")));
  const fill = () => fold.childElementCount === 1 && appendAll(fold, rowElement(file, row, isSideBySide));
  const name = `${row.start} ${file.path}`;
  fold.addEventListener("toggle", () => {
    fill();
    if (fold.hasAttribute("open")) openFolds.add(name);
    else openFolds.delete(name);
    // Save the open folds in the history, so that they survive a reload.
    history.replaceState({ ...history.state, openFolds: [...openFolds] }, "");
  });
  if (fold.toggleAttribute("open", openFolds.has(name))) fill();
  return fold;
}

/** Links to the previous and the next file with findings. @param {FileView} file */
function neighbourLinks(file) {
  const nth = data.files.indexOf(file);
  /** @param {FileView} it */
  const differs = (it) => countFindings(it) > 0;
  const before = data.files.slice(0, nth).findLast(differs);
  const after = data.files.slice(nth + 1).find(differs);
  /** @param {FileView} it */
  const addressFor = (it) => addressInFile({ path: it.path });
  const links = [
    before && link(addressFor(before), `← ${before.path}`),
    after && link(addressFor(after), `${after.path} →`),
  ];
  return element("p.neighbours", {}, separated(links, " "));
}
