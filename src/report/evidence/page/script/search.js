// Finds what a reader can see, and marks it.

import { linesOf, rulesOf, withinUpstream } from "./data.js";
import { element } from "./dom.js";
import { plainText } from "./runs.js";
import { formOf, paragraphsOf } from "./shapes.js";

/**
 * One side of a block as text, with the stretch that each marking has in it.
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

/** Upstream's side of `block`, and the port's. @param {Block} block @param {FileView} file */
function sidesOf(block, file) {
  const known = searchables.get(block);
  if (known) return known;
  const sides = /** @type {Side[]} */ (["upstream", "port"]).map((side) => {
    /** @type {Searchable} */
    const all = { text: "", stretches: new Map() };
    for (const { pieces } of paragraphsOf(linesOf(block), { file, side })) {
      const start = all.text.length;
      for (const piece of pieces) {
        const from = all.text.length;
        all.text += plainText([piece]);
        // A move or a lint has no words but those of its paragraph.
        const stretch = piece.marking && all.stretches.get(piece.marking);
        if (piece.marking)
          all.stretches.set(piece.marking, [stretch?.[0] ?? (piece.text ? from : start), all.text.length]);
      }
      all.text += "\n";
    }
    return all;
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

/** The blocks of `file` in which `pattern` is found. @param {FileView} file @param {RegExp} pattern */
export function blocksWith(file, pattern) {
  return file.text.filter((block) => sidesOf(block, file).some(({ text }) => text.search(pattern) >= 0));
}

/** @param {Marking} marking */
export function isWholeFile({ kind }) {
  return kind === "file-added" || kind === "file-dropped";
}

/** Tells whether a marking shows what was `typed`. @param {string} typed @returns {(placed: Placed) => boolean} */
export function finder(typed) {
  const pattern = patternFor(typed);
  const name = typed.trim().toLowerCase();
  /** @param {string | undefined} text */
  const isIn = (text) => text !== undefined && text.search(pattern) >= 0;
  // Every path has "port" or "docs" in it, so a plain word is not looked for there.
  const isPath = /[/.]/.test(name);
  /** @type {Map<Searchable, [number, number][]>} */
  const hits = new Map();
  /** @param {Searchable} side */
  const hitsIn = (side) => {
    const found =
      hits.get(side) ??
      Array.from(
        side.text.matchAll(pattern),
        (it) => /** @type {[number, number]} */ ([it.index, it.index + it[0].length]),
      );
    hits.set(side, found);
    return found;
  };
  /** @param {Placed} placed */
  const isInWords = ({ marking, file, at }) => {
    if (isWholeFile(marking)) return blocksWith(file, pattern).length > 0;
    const block = file.text[at];
    return (block ? sidesOf(block, file) : []).some((side) => {
      const own = side.text.search(pattern) >= 0 && side.stretches.get(marking);
      return own && hitsIn(side).some(([start, end]) => start < own[1] && own[0] < end);
    });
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
  for (const passedOver of ["del", "ins"]) {
    /** @type {[Text, number][]} */
    const nodes = [];
    let text = "";
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node instanceof Text; node = walker.nextNode()) {
      if (node.parentElement?.closest(passedOver)) continue;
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
