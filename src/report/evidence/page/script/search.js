// Searches the visible text, and highlights the matches.

import { linesOf, rulesOf, withoutUpstreamFolder } from "./data.js";
import { element } from "./dom.js";
import { plainText, STYLE } from "./runs.js";
import { formOf, hasMovedHere, paragraphsOf } from "./shapes.js";

/**
 * One side of a block as plain text, with a line for each paragraph, and each marking's range in that text.
 * @typedef {{ text: string, ranges: Map<Marking, [number, number]> }} Searchable
 */

/** @type {Map<Block, Searchable[]>} */
const searchables = new Map();

/**
 * The regex for a query. It ignores case and backticks, and treats all quotes alike, and all dashes.
 * @param {string} typed
 */
export function patternFor(typed) {
  const words = (typed.replaceAll("`", "").trim() || typed.trim()).split(/\s+/);
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("\\s+");
  return new RegExp(escaped.replace(/['‘’"“”]/g, "['‘’\"“”]").replace(/[-–—]/g, "[-–—]"), "gi");
}

/** @param {Paragraph[]} paragraphs @param {number} skipped The styles of the text to leave out. */
function searchableOf(paragraphs, skipped) {
  /** @type {Searchable} */
  const all = { text: "", ranges: new Map() };
  for (const { pieces } of paragraphs) {
    for (const piece of pieces) {
      const from = all.text.length;
      if (!(piece.style & skipped)) all.text += plainText([piece]);
      if (piece.marking) {
        all.ranges.set(piece.marking, [all.ranges.get(piece.marking)?.[0] ?? from, all.text.length]);
      }
    }
    all.text += "\n";
  }
  return all;
}

/** The searchable texts of `block`, for upstream and the port. @param {Block} block @param {FileView} file */
function searchableSides(block, file) {
  const cached = searchables.get(block);
  if (cached) return cached;
  const sides = /** @type {Side[]} */ (["upstream", "port"]).flatMap((side) => {
    const paragraphs = paragraphsOf(linesOf(block), { file, side, keepsMovedHere: true });
    // Search with and without faint markup, so that a phrase can match across a tag or a link's URL.
    const hasMarkup = paragraphs.some(({ pieces }) => pieces.some(({ style }) => style & STYLE.quiet));
    return (hasMarkup ? [STYLE.quiet, 0] : [0]).map((skipped) => searchableOf(paragraphs, skipped));
  });
  searchables.set(block, sides);
  return sides;
}

/** Builds the searchable texts while the browser is idle, so that typing stays fast. @param {FileView[]} files */
export function prepareSearch(files) {
  const waiting = files.filter((file) => file.markings.length > 0);
  /** @param {IdleDeadline} deadline */
  const work = (deadline) => {
    for (let file = waiting.pop(); file; file = deadline.timeRemaining() > 0 ? waiting.pop() : undefined) {
      for (const block of file.text) searchableSides(block, file);
    }
    if (waiting.length > 0) requestIdleCallback(work);
  };
  globalThis.requestIdleCallback?.(work);
}

/**
 * The further blocks that a marking covers: a whole added or dropped file, or the rest of a move.
 * @param {PlacedMarking} placed
 */
export function blocksCoveredBy({ marking, file, blockIndex }) {
  if (marking.kind === "file-added" || marking.kind === "file-dropped") return file.text;
  if (marking.kind !== "moved") return [];
  /** @param {Block | undefined} block */
  const continuesMove = (block) => {
    const pieces = paragraphsOf(linesOf(block), { file, side: "port" }).flatMap((it) => it.pieces);
    return pieces.some(hasMovedHere) && !pieces.some((it) => it.marking?.kind === "moved");
  };
  let end = blockIndex + 1;
  while (continuesMove(file.text[end])) end += 1;
  return file.text.slice(blockIndex + 1, end);
}

/**
 * The blocks that `placed` covers and that have `pattern` in them.
 * @param {PlacedMarking} placed @param {RegExp} pattern
 */
export function blocksWith(placed, pattern) {
  const hasPattern = (/** @type {Searchable} */ { text }) => text.search(pattern) >= 0;
  return blocksCoveredBy(placed).filter((block) => searchableSides(block, placed.file).some(hasPattern));
}

/**
 * The markings that match `pattern` in one side of a block. A hit selects the markings that it overlaps.
 * If it overlaps none, it selects all in its paragraph, since their card shows that text.
 * @param {Searchable} side @param {RegExp} pattern
 */
function markingsFound({ text, ranges }, pattern) {
  const all = [...ranges];
  /** @type {Set<Marking>} */
  const found = new Set();
  // Hits and ranges are both sorted, so one pass finds the markings of each hit's paragraph.
  let first = 0;
  let last = 0;
  for (const { index: start, 0: hit } of text.matchAll(pattern)) {
    const end = start + hit.length;
    const paragraphStart = text.lastIndexOf("\n", start);
    const paragraphEnd = text.indexOf("\n", end);
    while ((all[first]?.[1][1] ?? Infinity) <= paragraphStart) first += 1;
    while ((all[last]?.[1][0] ?? Infinity) <= paragraphEnd) last += 1;
    const near = all.slice(first, last);
    const touched = near.filter(([, range]) => start < range[1] && range[0] < end);
    // A move or a lint has no text of its own, so any hit in its paragraph selects it.
    const wordless = near.filter(([, range]) => range[0] === range[1]);
    for (const [marking] of touched.length > 0 ? [...touched, ...wordless] : near) found.add(marking);
  }
  return found;
}

/**
 * Returns a test for whether a marking matches the query.
 * @param {string} typed @returns {(placed: PlacedMarking) => boolean}
 */
export function matcherForText(typed) {
  const pattern = patternFor(typed);
  const name = typed.trim().toLowerCase();
  /** @param {string | undefined} text */
  const isIn = (text) => text !== undefined && text.search(pattern) >= 0;
  // A plain word such as "port" would match every path, so search paths only for a query with / or a dot.
  const isPath = /[/.]/.test(name);
  /** @type {Map<Searchable, Set<Marking>>} */
  const found = new Map();
  /** @param {Searchable} side */
  const foundIn = (side) => {
    const markings = found.get(side) ?? markingsFound(side, pattern);
    found.set(side, markings);
    return markings;
  };
  /** @param {PlacedMarking} placed */
  const isInWords = (placed) => {
    const { marking, file, blockIndex } = placed;
    const block = file.text[blockIndex];
    const isInOwn = block && searchableSides(block, file).some((side) => isIn(side.text) && foundIn(side).has(marking));
    return isInOwn || blocksWith(placed, pattern).length > 0;
  };
  return (placed) => {
    const { marking, reason, file } = placed;
    const reasons = reason
      ? [reason.status === "unexplained" ? "" : reason.text]
      : rulesOf(marking).map((it) => it.reason);
    const paths = isPath ? [file.path, marking.upstream ?? file.upstream ?? ""].map(withoutUpstreamFolder) : [];
    return (
      [marking.id, marking.passage, ...(marking.flags ?? [])].includes(name) ||
      [...reasons, ...paths, marking.refs, marking.diff].some(isIn) ||
      isInWords(placed)
    );
  };
}

/**
 * Highlights each match of `pattern` in `root`, in the text of either side.
 * @param {Element} root @param {RegExp} pattern
 */
export function markHits(root, pattern) {
  for (const skippedSelector of ["del", "ins", "del, .quiet", "ins, .quiet"]) {
    /** @type {[Text, number][]} */
    const nodes = [];
    let text = "";
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node instanceof Text; node = walker.nextNode()) {
      if (node.parentElement?.closest(skippedSelector)) continue;
      const cell = node.parentElement?.closest("td, th");
      if (cell && cell !== nodes.at(-1)?.[0].parentElement?.closest("td, th")) text += " ";
      nodes.push([node, text.length]);
      text += node.data;
    }
    // Go backwards, so that splitting a node does not shift the matches that are left.
    for (const { index, 0: hit } of Array.from(text.matchAll(pattern)).reverse()) {
      for (const [node, start] of nodes) {
        const from = Math.max(index - start, 0);
        const to = Math.min(index + hit.length - start, node.length);
        if (from >= to || node.parentElement?.closest("mark")) continue;
        const range = new Range();
        range.setStart(node, from);
        range.setEnd(node, to);
        range.surroundContents(element("mark"));
      }
    }
  }
}

/** The text of the heading that a block is under. @param {FileView} file @param {number} blockIndex */
export function headingAbove(file, blockIndex) {
  const heading = file.text.slice(0, blockIndex).findLast((block) => formOf(block[1]) === "heading");
  return (
    heading &&
    searchableSides(heading, file)
      .findLast(({ text }) => text.trim())
      ?.text.trim()
  );
}
