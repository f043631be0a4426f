// Finds what a reader can see, and marks it.

import { linesOf, rulesOf, withinUpstream } from "./data.js";
import { element } from "./dom.js";
import { plainText, STYLE } from "./runs.js";
import { formOf, hasArrived, paragraphsOf } from "./shapes.js";

/**
 * One side of a block as text, with a line for each paragraph, and the stretch that each marking has in it.
 * @typedef {{ text: string, stretches: Map<Marking, [number, number]> }} Searchable
 */

/** @type {Map<Block, Searchable[]>} */
const searchables = new Map();

/**
 * A pattern for what someone has typed. It takes any quote for any other, and ignores backticks.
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
  const all = { text: "", stretches: new Map() };
  for (const { pieces } of paragraphs) {
    for (const piece of pieces) {
      const from = all.text.length;
      if (!(piece.style & skipped)) all.text += plainText([piece]);
      if (piece.marking) {
        all.stretches.set(piece.marking, [all.stretches.get(piece.marking)?.[0] ?? from, all.text.length]);
      }
    }
    all.text += "\n";
  }
  return all;
}

/** The ways to read `block`: as upstream has it, and as the port has it. @param {Block} block @param {FileView} file */
function sidesOf(block, file) {
  const known = searchables.get(block);
  if (known) return known;
  const sides = /** @type {Side[]} */ (["upstream", "port"]).flatMap((side) => {
    const paragraphs = paragraphsOf(linesOf(block), { file, side, keepsArrivals: true });
    // A reader's eye jumps over a tag, or the address of a link.
    const hasMarkup = paragraphs.some(({ pieces }) => pieces.some(({ style }) => style & STYLE.quiet));
    return (hasMarkup ? [STYLE.quiet, 0] : [0]).map((skipped) => searchableOf(paragraphs, skipped));
  });
  searchables.set(block, sides);
  return sides;
}

/** Makes the files searchable while the browser has nothing to do, so that no key has to wait. @param {FileView[]} files */
export function prepareSearch(files) {
  const waiting = files.filter((file) => file.markings.length > 0);
  /** @param {IdleDeadline} deadline */
  const work = (deadline) => {
    for (let file = waiting.pop(); file; file = deadline.timeRemaining() > 0 ? waiting.pop() : undefined) {
      for (const block of file.text) sidesOf(block, file);
    }
    if (waiting.length > 0) requestIdleCallback(work);
  };
  globalThis.requestIdleCallback?.(work);
}

/**
 * The blocks that a marking is about, apart from its own: all of a file that only one side has, or the rest of a move.
 * @param {Placed} placed
 */
export function blocksCoveredBy({ marking, file, at }) {
  if (marking.kind === "file-added" || marking.kind === "file-dropped") return file.text;
  if (marking.kind !== "moved") return [];
  /** @param {Block | undefined} block */
  const goesOn = (block) => {
    const pieces = paragraphsOf(linesOf(block), { file, side: "port" }).flatMap((it) => it.pieces);
    return pieces.some(hasArrived) && !pieces.some((it) => it.marking?.kind === "moved");
  };
  let end = at + 1;
  while (goesOn(file.text[end])) end += 1;
  return file.text.slice(at + 1, end);
}

/** The blocks that `placed` covers and that have `pattern` in them. @param {Placed} placed @param {RegExp} pattern */
export function blocksWith(placed, pattern) {
  const hasPattern = (/** @type {Searchable} */ { text }) => text.search(pattern) >= 0;
  return blocksCoveredBy(placed).filter((block) => sidesOf(block, placed.file).some(hasPattern));
}

/**
 * The markings that `pattern` finds in one side of a block. A hit finds those that it touches. If it touches none,
 * it finds those of its paragraph, whose card shows it.
 * @param {Searchable} side @param {RegExp} pattern
 */
function markingsFound({ text, stretches }, pattern) {
  const all = [...stretches];
  /** @type {Set<Marking>} */
  const found = new Set();
  // Hits and stretches are both in order, so one walk finds the markings of each hit's paragraph.
  let first = 0;
  let last = 0;
  for (const { index: start, 0: hit } of text.matchAll(pattern)) {
    const end = start + hit.length;
    const paragraphStart = text.lastIndexOf("\n", start);
    const paragraphEnd = text.indexOf("\n", end);
    while ((all[first]?.[1][1] ?? Infinity) <= paragraphStart) first += 1;
    while ((all[last]?.[1][0] ?? Infinity) <= paragraphEnd) last += 1;
    const near = all.slice(first, last);
    const touched = near.filter(([, own]) => start < own[1] && own[0] < end);
    // A move or a lint has no words but those of its paragraph.
    const wordless = near.filter(([, own]) => own[0] === own[1]);
    for (const [marking] of touched.length > 0 ? [...touched, ...wordless] : near) found.add(marking);
  }
  return found;
}

/** Tells whether a marking shows what was `typed`. @param {string} typed @returns {(placed: Placed) => boolean} */
export function finder(typed) {
  const pattern = patternFor(typed);
  const name = typed.trim().toLowerCase();
  /** @param {string | undefined} text */
  const isIn = (text) => text !== undefined && text.search(pattern) >= 0;
  // Every path has "port" or "docs" in it, so a plain word is not looked for there.
  const isPath = /[/.]/.test(name);
  /** @type {Map<Searchable, Set<Marking>>} */
  const found = new Map();
  /** @param {Searchable} side */
  const foundIn = (side) => {
    const markings = found.get(side) ?? markingsFound(side, pattern);
    found.set(side, markings);
    return markings;
  };
  /** @param {Placed} placed */
  const isInWords = (placed) => {
    const { marking, file, at } = placed;
    const block = file.text[at];
    const isInOwn = block && sidesOf(block, file).some((side) => isIn(side.text) && foundIn(side).has(marking));
    return isInOwn || blocksWith(placed, pattern).length > 0;
  };
  return (placed) => {
    const { marking, reason, file } = placed;
    const reasons = reason
      ? [reason.status === "unexplained" ? "" : reason.text]
      : rulesOf(marking).map((it) => it.reason);
    const paths = isPath ? [file.path, marking.upstream ?? file.upstream ?? ""].map(withinUpstream) : [];
    return (
      [marking.id, marking.passage, ...(marking.flags ?? [])].includes(name) ||
      [...reasons, ...paths, marking.refs, marking.diff].some(isIn) ||
      isInWords(placed)
    );
  };
}

/** Marks each match of `pattern` in `root`, as upstream's text reads and as the port's does. @param {Element} root @param {RegExp} pattern */
export function markHits(root, pattern) {
  for (const passedOver of ["del", "ins", "del, .quiet", "ins, .quiet"]) {
    /** @type {[Text, number][]} */
    const nodes = [];
    let text = "";
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node instanceof Text; node = walker.nextNode()) {
      if (node.parentElement?.closest(passedOver)) continue;
      const cell = node.parentElement?.closest("td, th");
      if (cell && cell !== nodes.at(-1)?.[0].parentElement?.closest("td, th")) text += " ";
      nodes.push([node, text.length]);
      text += node.data;
    }
    // From the end, so that cutting a node moves nothing that is still to be marked.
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

/** The text of the heading that the block at `at` is under. @param {FileView} file @param {number} at */
export function headingAbove(file, at) {
  const heading = file.text.slice(0, at).findLast((block) => formOf(block[1]) === "heading");
  return (
    heading &&
    sidesOf(heading, file)
      .findLast(({ text }) => text.trim())
      ?.text.trim()
  );
}
