// Splits a file into rows: passages with their notes, the headings above them, and folded unchanged text.

import { linesOf, markingsIn, moveOf } from "./data.js";
import { element } from "./dom.js";
import { notesOn } from "./notes.js";
import { chunksBy } from "./runs.js";
import { formOf, shapeOf } from "./shapes.js";
import { blockElement } from "./text.js";

/** A row of renames ends after this many blocks, so that its note stays in sight. */
const MAX_RENAMED_BLOCKS = 6;

/** A note is moved down to its text only if the distance is at least this many pixels. */
const MIN_NOTE_SHIFT = 24;

/** @param {FileView} file @param {boolean} folds Whether to fold unchanged text. @returns {Row[]} */
export function rowsOf(file, folds) {
  const marked = new Map(markedRows(file).map((row) => [row.start, row]));
  const headings = headingsAbove(file);
  /** @type {Row[]} */
  const rows = [];
  for (let blockIndex = 0; blockIndex < file.text.length; blockIndex = rows.at(-1)?.end ?? blockIndex + 1) {
    const row = marked.get(blockIndex);
    const last = rows.at(-1);
    const isFolded = !headings.has(blockIndex) && !hasMovedAwayText(file.text[blockIndex]);
    if (row) rows.push(row);
    else if (isFolded && last?.isFolded) last.end += 1;
    else rows.push({ start: blockIndex, end: blockIndex + 1, placed: [], isFolded });
  }
  // Folding one short block would save almost no space.
  const isLong = (/** @type {Row} */ row) => row.end - row.start > 1 || linesOf(file.text[row.start]).length > 2;
  return rows.map((row) => ({ ...row, isFolded: folds && row.isFolded && isLong(row) }));
}

/** @param {Block | undefined} block */
function hasMovedAwayText(block) {
  return linesOf(block).some(([, spans]) => spans.some(moveOf));
}

/** The rows that have markings. Passages in the same block share a row. @param {FileView} file */
function markedRows(file) {
  const all = markingsIn(file);
  const ends = new Map(all.map(({ passage, blockIndex }) => [passage, blockIndex + 1]));
  /** @type {Row[]} */
  const rows = [];
  for (const placed of all) {
    const last = rows.at(-1);
    const end = ends.get(placed.passage) ?? 0;
    const isRenamedToo =
      last?.end === placed.blockIndex && !placed.marking.id && placed.blockIndex - last.start < MAX_RENAMED_BLOCKS;
    if (last && (placed.blockIndex < last.end || (isRenamedToo && last.placed.every((it) => !it.marking.id)))) {
      last.placed.push(placed);
      last.end = Math.max(last.end, end);
    } else {
      rows.push({ start: placed.blockIndex, end, placed: [placed], isFolded: false });
    }
  }
  return rows;
}

/** The block indices of the headings that have a marking under them. @param {FileView} file */
function headingsAbove(file) {
  const marked = new Set(markingsIn(file).map(({ blockIndex }) => blockIndex));
  const headings = new Set();
  let above = 0;
  for (const [blockIndex, [, line]] of [...file.text.entries()].reverse()) {
    if (marked.has(blockIndex)) above = Infinity;
    const level = shapeOf(line?.[0] || line?.[2] || "").detail;
    if (formOf(line) === "heading" && level < above) {
      headings.add(blockIndex);
      above = level;
    }
  }
  return headings;
}

/** @param {FileView} file @param {Row} row @param {boolean} isSideBySide */
export function rowElement(file, { start, end, placed }, isSideBySide) {
  const blocks = isSideBySide ? joinOneSidedBlocks(file.text.slice(start, end)) : file.text.slice(start, end);
  return withNotes(placed, (numbers) =>
    blocks.map((block) => blockElement(block, { file, side: "both", numbers }, isSideBySide)),
  );
}

/** Joins neighbouring one-sided blocks, so that both columns start at the same height. @param {Block[]} blocks */
function joinOneSidedBlocks(blocks) {
  const isOneSided = (/** @type {Block} */ block) =>
    block.length > 1 && linesOf(block).every(([port, , upstream]) => upstream !== undefined && !(port && upstream));
  return chunksBy(blocks, (block) => isOneSided(block) || block).map((chunk) => {
    return /** @type {Block} */ ([chunk[0][0], ...chunk.flatMap(linesOf)]);
  });
}

/**
 * Draws `text` with the notes on the `placed` markings beside it.
 * @param {PlacedMarking[]} placed @param {(numbers: Map<Marking, number>) => Child} text
 */
export function withNotes(placed, text) {
  const { notes, numbers } = notesOn(placed);
  const words = element("div.words", {}, text(numbers));
  if (placed.length === 0) return element("div.passage", {}, words);
  const isOpen = placed.some(({ reason }) => reason?.status === "unexplained");
  const aside = element("aside", {}, notes);
  return element(`div.passage.marked${isOpen ? ".failing" : ""}`, {}, words.hasChildNodes() && words, aside);
}

/** Makes a table scroll if it is wider than its column. */
export function fitTables() {
  const tables = [...document.querySelectorAll(".words .table")];
  const isWide = tables.map((it) => (it.firstElementChild?.clientWidth ?? 0) > it.clientWidth);
  for (const [nth, table] of tables.entries()) table.classList.toggle("scrolls", isWide[nth]);
}

/** If notes are beside the text, moves each one down to the first words that it is about. */
export function alignNotes() {
  const notes = [...document.querySelectorAll(".passage > aside > .note")].filter((it) => it instanceof HTMLElement);
  for (const note of notes) note.style.removeProperty("margin-top");
  // Measure everything before moving anything, so that the browser lays the page out only once.
  const gaps = notes.map((note) => {
    const words = note.parentElement?.previousElementSibling;
    const first = words?.querySelector(note.dataset.note ? `.marking[data-note="${note.dataset.note}"]` : ".marking");
    const isBeside = words && words.getBoundingClientRect().right <= note.getBoundingClientRect().left;
    return isBeside && first ? first.getBoundingClientRect().top - note.getBoundingClientRect().top : 0;
  });
  let moved = 0;
  for (const [nth, note] of notes.entries()) {
    if (!note.previousElementSibling) moved = 0;
    const gap = (gaps[nth] ?? 0) - moved;
    if (gap < MIN_NOTE_SHIFT) continue;
    note.style.marginTop = `${gap}px`;
    moved += gap;
  }
}
