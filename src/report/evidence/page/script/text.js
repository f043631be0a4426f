// Draws paragraphs, code and tables, with the differences marked inline.

import { linesOf, markingOf } from "./data.js";
import { counted, element } from "./dom.js";
import { inlineElements, STYLE } from "./runs.js";
import { formOf, paragraphsOf } from "./shapes.js";

/** Indentation stops at this depth, so that nested text fits a narrow screen. */
const MAX_INDENT = 4;

/**
 * Draws a block, or only the given `lines` of it. A rewritten block is always drawn side by side.
 * @param {Block} block @param {DrawOptions} options @param {boolean} isSideBySide @param {Line[]} lines
 * @returns {Child}
 */
export function blockElement(block, options, isSideBySide, lines = linesOf(block)) {
  const markings = lines.flatMap(([, spans]) => spans.flatMap((span) => markingOf(span, options.file) ?? []));
  if (lines.length === 0) return element("p.gap", {}, `${counted(block[0], "sentence")}, left out of this page`);
  if (formOf(lines[0]) === "about") return markings.map(diffElement);
  /** @param {Side} side */
  const textOn = (side) => {
    const paragraphs = paragraphsOf(lines, { ...options, side });
    // A row is hard to read without its header.
    const header = paragraphs[0]?.shape.form === "row" && headerAbove(block, lines[0], { ...options, side });
    return paragraphElements(header ? [header, ...paragraphs] : paragraphs, { ...options, side });
  };
  const isRewritten = markings.some((it) => it.flags?.includes("rewritten") && (options.shown?.has(it) ?? true));
  if (!isSideBySide && !isRewritten) return textOn("both");
  const sides = /** @type {Side[]} */ (["upstream", "port"]);
  return element(
    "div.sides",
    {},
    sides.map((side) => element("div", { "data-side": side }, textOn(side))),
  );
}

/** @param {Block} block @param {Line | undefined} line @param {DrawOptions} options @returns {Paragraph | undefined} */
function headerAbove(block, line, options) {
  const all = linesOf(block);
  const above = paragraphsOf(all.slice(0, line ? all.indexOf(line) : 0), options);
  const header = above.findLast(({ shape }) => shape.form === "header");
  return header && { ...header, isRepeated: true };
}

/**
 * Gathers lines of code into blocks, and rows into tables.
 * @param {Paragraph[]} paragraphs @param {DrawOptions} options
 */
function paragraphElements(paragraphs, options) {
  /** @type {[Paragraph, ...Paragraph[]][]} */
  const groups = [];
  for (const paragraph of paragraphs) {
    const last = groups.at(-1);
    if (last && continuesGroup(last, paragraph)) last.push(paragraph);
    else groups.push([paragraph]);
  }
  return groups.map((group) => {
    const [{ shape }] = group;
    const make = isCode(shape) ? codeElement : isInTable(shape) ? tableElement : paragraphElement;
    const made = make(group, options);
    if (shape.depth > 0) made.style.setProperty("--level", String(Math.min(shape.depth, MAX_INDENT)));
    if (shape.markers) made.dataset.marker = shape.markers;
    made.classList.toggle("quote", shape.quotes > 0);
    if (shape.quotes > 1) made.style.setProperty("--quotes", String(Math.min(shape.quotes, MAX_INDENT)));
    return made;
  });
}

/** @param {Shape} shape */
function isCode({ form }) {
  return form === "label" || form === "opening-code" || form === "code";
}

/** @param {Shape} shape */
function isInTable({ form }) {
  return form === "header" || form === "row";
}

/**
 * Whether `next` continues the code or table in `group`.
 * @param {[Paragraph, ...Paragraph[]]} group @param {Paragraph} next
 */
function continuesGroup(group, { shape, pieces }) {
  const [first] = group;
  const last = group.at(-1) ?? first;
  if (shape.form === "gap") return isCode(first.shape) || isInTable(first.shape);
  if (isInTable(shape)) return isInTable(first.shape) && (shape.form === "row" || last.shape.form === "header");
  // Code that only one side has does not split a block: the two sides may open it at different lines.
  const isOneSided = (/** @type {Piece[]} */ all) =>
    all.every(({ style }) => style & (STYLE.onlyUpstream | STYLE.onlyPort));
  const opensHere = shape.form !== "code" && !group.every((it) => isOneSided(it.pieces)) && !isOneSided(pieces);
  return isCode(shape) && isCode(first.shape) && !opensHere;
}

/** @param {[Paragraph, ...Paragraph[]]} group @param {DrawOptions} options */
function paragraphElement([{ shape, pieces }], options) {
  const tag = shape.form === "heading" ? `h${Math.min(shape.detail + 2, 6)}` : "p";
  const words = shape.form === "gap" ? "…" : inlineElements(pieces, options);
  return element(`${tag}.${shape.form}`, { "data-level": String(shape.detail || "") }, words);
}

/** @param {Paragraph[]} group @param {DrawOptions} options */
function codeElement(group, options) {
  const labels = group.filter(({ shape }) => shape.form === "label");
  const lines = group.filter(({ shape }) => shape.form !== "label");
  const line = (/** @type {Paragraph} */ { shape, pieces }) => {
    if (shape.form === "gap") return element("span.gap", {}, "…");
    const style = shape.detail > 0 && `margin-top:${Math.min(shape.detail, 3)}lh`;
    return element("span.line", { style }, inlineElements(pieces, options));
  };
  const language = labels.map(({ pieces }) => inlineElements(pieces, options));
  return element(
    "div.code",
    {},
    labels.length > 0 && element("span.language", {}, language),
    lines.length > 0 && element("pre", {}, lines.map(line)),
  );
}

/** @param {Paragraph[]} group @param {DrawOptions} options */
function tableElement(group, options) {
  const rows = group.map((paragraph) => ({ ...paragraph, cells: cellsOf(paragraph, options.side) }));
  const columns = Math.max(...rows.map(({ cells }) => cells.length));
  /** @param {string} tag @param {Piece[][]} cells */
  const filled = (tag, cells) =>
    Array.from({ length: columns }, (_, nth) => element(tag, {}, inlineElements(cells[nth] ?? [], options)));
  const head = rows.filter(({ shape }) => shape.form === "header");
  const body = rows.filter(({ shape }) => shape.form !== "header");
  const bodyRow = (/** @type {(typeof rows)[number]} */ { shape, cells }) =>
    element(
      "tr",
      {},
      shape.form === "gap" ? element("td.gap", { colspan: String(columns) }, "…") : filled("td", cells),
    );
  const table = element(
    "table",
    {},
    element(
      "thead",
      {},
      head.map(({ cells, isRepeated }) => element(isRepeated ? "tr.repeated" : "tr", {}, filled("th", cells))),
    ),
    element("tbody", {}, body.map(bodyRow)),
  );
  return element("div.table", {}, table);
}

/**
 * Splits a row into cells. Inline, a `|` that only upstream has counts only after the port's text ends.
 * @param {Paragraph} row @param {Side} side
 */
function cellsOf({ pieces }, side) {
  const lastOfPort = pieces.findLastIndex(({ style, text }) => !(style & STYLE.onlyUpstream) && text.trim());
  /** @type {Piece[][]} */
  const cells = [[]];
  for (const [nth, piece] of pieces.entries()) {
    const isBar =
      piece.style & STYLE.bar && (side !== "both" || nth > lastOfPort || !(piece.style & STYLE.onlyUpstream));
    if (isBar) cells.push(...Array.from(piece.text, () => []));
    else cells.at(-1)?.push(piece);
  }
  return cells;
}

/** Draws the diff of a file that is not Markdown. @param {Marking} marking */
function diffElement(marking) {
  const tags = { "-": "del", "+": "ins", "@": "span.quiet" };
  const lines = marking.diff?.split(/(?<=\n)/).map((line) => {
    const tag = Object.entries(tags).find(([sign]) => line.startsWith(sign))?.[1];
    return element(tag ?? "span", {}, line);
  });
  return lines && element("pre.diff", {}, lines);
}
