// Turns styled text into inline elements. The text is never parsed as HTML.

import { addressInFile } from "./address.js";
import { reasonOf } from "./data.js";
import { element } from "./dom.js";

/** The bits of a style, as in `styles.rs`. */
export const STYLE = {
  code: 1,
  strong: 2,
  italic: 4,
  link: 8,
  quiet: 16,
  hidden: 32,
  struck: 64,
  bar: 128,
  onlyUpstream: 256,
  onlyPort: 512,
  moved: 1024,
  operative: 2048,
  leftBehind: 4096,
  quoteMark: 8192,
};

/** The style bits that differ upstream are stored shifted left by this amount. */
const UPSTREAM_SHIFT = 14;

/** The element for each style, from the inside out. @type {[number, string][]} */
const WRAPPERS = [
  [STYLE.code, "code"],
  [STYLE.strong, "strong"],
  [STYLE.italic, "em"],
  [STYLE.struck, "s"],
  [STYLE.link, "span.link"],
  [STYLE.quiet, "span.quiet"],
  [STYLE.operative, "span.operative"],
];

/** A "Moved from here" note quotes at most this many characters. */
const MAX_MOVED_QUOTE = 120;

/** Whether `side` has this text, at this place. @param {Piece} piece @param {Side} side */
export function isOnSide({ style }, side) {
  if (side === "both") return true;
  return !(style & (STYLE.quoteMark | (side === "port" ? STYLE.onlyUpstream : STYLE.onlyPort)));
}

/** `piece` with upstream's emphasis in place of the port's. @param {Piece} piece @returns {Piece} */
export function formattedAsUpstream(piece) {
  const differing = piece.style >> UPSTREAM_SHIFT;
  return differing ? { ...piece, style: piece.style ^ differing } : piece;
}

/** The visible text of `pieces`. @param {Piece[]} pieces */
export function plainText(pieces) {
  return pieces.map(({ style, text }) => (style & STYLE.hidden ? "" : style & STYLE.bar ? " " : text)).join("");
}

/**
 * Groups neighbours with equal keys.
 * @template T @param {T[]} items @param {(item: T) => unknown} key @returns {[T, ...T[]][]}
 */
export function chunksBy(items, key) {
  /** @type {[T, ...T[]][]} */
  const chunks = [];
  for (const item of items) {
    const last = chunks.at(-1);
    if (last && key(last[0]) === key(item)) last.push(item);
    else chunks.push([item]);
  }
  return chunks;
}

/** @param {Piece[]} pieces @param {DrawOptions} options @returns {Child} */
export function inlineElements(pieces, options) {
  return chunksBy(pieces, (it) => it.marking ?? it.moveId).map((chunk) => {
    const [{ marking, moveId }] = chunk;
    if (moveId !== undefined) return movedAwayElement(moveId, chunk, options);
    if (!marking) return changeElements(chunk);
    if (options.shown && !options.shown.has(marking)) {
      const plain = chunk.map((it) => ({ ...it, style: it.style & ~(STYLE.onlyPort | STYLE.operative) }));
      return element("span.muted", { title: "This differs too, and is not among the matches." }, changeElements(plain));
    }
    const attributes = {
      "data-kind": marking.kind,
      "data-id": marking.id,
      "data-status": reasonOf(marking)?.status,
      "data-note": String(options.numbers?.get(marking) ?? ""),
    };
    return element("span.marking", attributes, changeElements(chunk));
  });
}

/**
 * Draws text that has moved away, with a link to its new place.
 * @param {string} id @param {Piece[]} pieces @param {DrawOptions} options
 */
function movedAwayElement(id, pieces, { side }) {
  const href = addressInFile({ finding: id });
  if (side !== "both") {
    const unchanged = (/** @type {Piece} */ it) => ({ ...it, style: it.style & ~STYLE.onlyUpstream });
    const words = changeElements(pieces.map((it) => (it.style & STYLE.leftBehind ? it : unchanged(it))));
    return id ? element("a.plain.departed", { href, title: "Moved from here" }, words) : words;
  }
  const text = plainText(pieces).replace(/\s+/g, " ").trim();
  const start = text.length > MAX_MOVED_QUOTE ? `${text.slice(0, MAX_MOVED_QUOTE)}…` : text;
  return element("span.gap", {}, element("a", { href }, "Moved from here"), `: “${start}”`);
}

/** Draws `pieces`, with upstream's words in `del` and the port's in `ins`. @param {Piece[]} pieces @returns {Child} */
function changeElements(pieces) {
  const CHANGE_BITS = STYLE.onlyUpstream | STYLE.onlyPort | STYLE.moved;
  return chunksBy(pieces, (it) => it.style & CHANGE_BITS).map((chunk) => {
    const [{ style }] = chunk;
    /** @type {Child} */
    let made = chunk.map((piece, nth) => styledText(piece, chunk[nth + 1]));
    if (style & STYLE.onlyUpstream) made = element("del", {}, made);
    else if (style & STYLE.onlyPort) made = element("ins", {}, made);
    return style & STYLE.moved ? element("span", { "data-moved": true }, made) : made;
  });
}

/** @param {Piece} piece @param {Piece | undefined} next @returns {Child} */
function styledText({ style, text }, next) {
  if (style & STYLE.hidden) return undefined;
  /** @type {Child} */
  let made = text;
  // Links in compared text are not active, so show the destination as a tooltip.
  const title = next && next.style & STYLE.hidden ? next.text.slice(1, -1) : undefined;
  for (const [bit, selector] of WRAPPERS) {
    if (style & bit) made = element(selector, { title: bit === STYLE.link && title }, made);
  }
  return made;
}
