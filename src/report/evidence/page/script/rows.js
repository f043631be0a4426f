// Cuts a file into rows: passages with their notes, the headings above them, and folds.

import { linesOf, moveOf, placedIn } from "./data.js";
import { element } from "./dom.js";
import { notesOn } from "./notes.js";
import { chunksBy } from "./runs.js";
import { formOf, shapeOf } from "./shapes.js";
import { blockElement } from "./text.js";

/** A row of renames ends after this many blocks, so that its note stays in sight. */
const MOST_RENAMED = 6;

/** A note that is fewer pixels than this above its words stays where it is. */
const LEAST_GAP = 24;

/** @param {FileView} file @param {boolean} folds Whether carried stretches are folded. @returns {Row[]} */
export function rowsOf(file, folds) {
  const marked = new Map(markedRows(file).map((row) => [row.start, row]));
  const headings = headingsAbove(file);
  /** @type {Row[]} */
  const rows = [];
  for (let at = 0; at < file.text.length; at = rows.at(-1)?.end ?? at + 1) {
    const [row, last] = [marked.get(at), rows.at(-1)];
    const isFolded = !headings.has(at) && !hasDeparture(file.text[at]);
    if (row) rows.push(row);
    else if (isFolded && last?.isFolded) last.end += 1;
    else rows.push({ start: at, end: at + 1, placed: [], isFolded });
  }
  // One paragraph takes little more room than its fold would.
  const isLong = (/** @type {Row} */ row) => row.end - row.start > 1 || linesOf(file.text[row.start]).length > 2;
  return rows.map((row) => ({ ...row, isFolded: folds && row.isFolded && isLong(row) }));
}

/** @param {Block | undefined} block */
function hasDeparture(block) {
  return linesOf(block).some(([, spans]) => spans.some(moveOf));
}

/** Passages that share a block share a row. @param {FileView} file */
function markedRows(file) {
  const all = placedIn(file);
  const ends = new Map(all.map(({ passage, at }) => [passage, at + 1]));
  /** @type {Row[]} */
  const rows = [];
  for (const placed of all) {
    const [last, end] = [rows.at(-1), ends.get(placed.passage) ?? 0];
    const isRenamedToo = last?.end === placed.at && !placed.marking.id && placed.at - last.start < MOST_RENAMED;
    if (last && (placed.at < last.end || (isRenamedToo && last.placed.every((it) => !it.marking.id)))) {
      last.placed.push(placed);
      last.end = Math.max(last.end, end);
    } else {
      rows.push({ start: placed.at, end, placed: [placed], isFolded: false });
    }
  }
  return rows;
}

/** The headings that something marked is under, by index. @param {FileView} file */
function headingsAbove(file) {
  const marked = new Set(placedIn(file).map(({ at }) => at));
  const headings = new Set();
  let above = 0;
  for (const [at, [, line]] of [...file.text.entries()].reverse()) {
    if (marked.has(at)) above = Infinity;
    const level = shapeOf(line?.[0] || line?.[2] || "").detail;
    if (formOf(line) === "heading" && level < above) {
      headings.add(at);
      above = level;
    }
  }
  return headings;
}

/** @param {FileView} file @param {Row} row @param {boolean} isSideBySide */
export function rowElement(file, { start, end, placed }, isSideBySide) {
  const blocks = isSideBySide ? packed(file.text.slice(start, end)) : file.text.slice(start, end);
  return withNotes(placed, (numbers) =>
    blocks.map((block) => blockElement(block, { file, side: "both", numbers }, isSideBySide)),
  );
}

/** Joins neighbours that only one side has, so that the two sides start at one height. @param {Block[]} blocks */
function packed(blocks) {
  const isOneSided = (/** @type {Block} */ block) =>
    block.length > 1 && linesOf(block).every(([port, , upstream]) => upstream !== undefined && !(port && upstream));
  return chunksBy(blocks, (block) => isOneSided(block) || block).map((chunk) => {
    return /** @type {Block} */ ([chunk[0][0], ...chunk.flatMap(linesOf)]);
  });
}

/**
 * Some text, with the notes on what is `placed` in it.
 * @param {Placed[]} placed @param {(numbers: Map<Marking, number>) => Child} text
 */
export function withNotes(placed, text) {
  const { notes, numbers } = notesOn(placed);
  const words = element("div.words", {}, text(numbers));
  if (placed.length === 0) return element("div.passage", {}, words);
  const isOpen = placed.some(({ reason }) => reason?.status === "unexplained");
  const aside = element("aside", {}, notes);
  return element(`div.passage.marked${isOpen ? ".failing" : ""}`, {}, words.hasChildNodes() && words, aside);
}

/** Lets each table scroll that is wider than its place. */
export function fitTables() {
  const tables = [...document.querySelectorAll(".words .table")];
  const isWide = tables.map((it) => (it.firstElementChild?.clientWidth ?? 0) > it.clientWidth);
  for (const [nth, table] of tables.entries()) table.classList.toggle("scrolls", isWide[nth]);
}

/** Moves each note down to the first words that it is about, where notes stand beside the text. */
export function alignNotes() {
  const notes = [...document.querySelectorAll(".passage > aside > .note")].filter((it) => it instanceof HTMLElement);
  for (const note of notes) note.style.removeProperty("margin-top");
  // All is measured before anything is moved, so that the page is laid out only once.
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
    if (gap < LEAST_GAP) continue;
    note.style.marginTop = `${gap}px`;
    moved += gap;
  }
}
