// Cuts a file into rows: passages with their notes, the headings above them, and folds.

import { placedIn } from "./data.js";
import { element } from "./dom.js";
import { notesOn } from "./notes.js";
import { textOf } from "./text.js";

/** A row of renames ends after this many paragraphs, so that its note stays in sight. */
const MOST_RENAMED = 6;

/** @param {FileView} file @param {boolean} folds Whether carried stretches are folded. @returns {Row[]} */
export function rowsOf(file, folds) {
  const marked = new Map(markedRows(file).map((row) => [row.start, row]));
  const headings = headingsAbove(file);
  /** @type {Row[]} */
  const rows = [];
  for (let at = 0; at < file.text.length; at = rows.at(-1)?.end ?? at + 1) {
    const [row, last] = [marked.get(at), rows.at(-1)];
    const isFolded = !headings.has(at) && file.text[at]?.[0] !== "departure";
    if (row) rows.push(row);
    else if (isFolded && last?.isFolded) last.end += 1;
    else rows.push({ start: at, end: at + 1, placed: [], isFolded });
  }
  // One paragraph takes little more room than its fold would.
  return rows.map((row) => ({ ...row, isFolded: folds && row.isFolded && row.end - row.start > 1 }));
}

/** Passages that share a paragraph share a row. @param {FileView} file */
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
  for (const [at, [form, level]] of [...file.text.entries()].reverse()) {
    if (marked.has(at)) above = Infinity;
    if (form === "heading" && level < above) {
      headings.add(at);
      above = level;
    }
  }
  return headings;
}

/** @param {FileView} file @param {Omit<Row, "isFolded">} row @param {boolean} isSideBySide */
export function rowElement(file, row, isSideBySide) {
  const text = element("div.words", {}, textOf(file, row, isSideBySide));
  if (row.placed.length === 0) return element("div.passage", {}, text);
  const isOpen = row.placed.some(({ reason }) => reason?.status === "unexplained");
  const notes = element("aside", {}, notesOn(row.placed));
  return element(`div.passage.marked${isOpen ? ".failing" : ""}`, {}, text.hasChildNodes() && text, notes);
}
