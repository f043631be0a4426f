// Paragraphs, with upstream's wording marked in place.

import { counted, element, link } from "./dom.js";

/**
 * The paragraphs of `file` from `start` up to `end`.
 * @param {FileView} file @param {{start: number, end: number}} range @param {boolean} isSideBySide
 */
export function textOf(file, { start, end }, isSideBySide) {
  return file.text.slice(start, end).map((paragraph) => {
    const [form, , label, carried, spans] = paragraph;
    if (form === "departure") return element("p.gap", {}, link(`#${label}`, "Moved from here"), `: “${spans[0]}”`);
    if (form === "gap") return element("p.gap", {}, `${counted(carried, "sentence")}, left out of this page`);
    if (form === "about") return spans.map((span) => typeof span !== "string" && diffOf(file.markings[span[0]]));
    if (!isSideBySide) return paragraphOf(paragraph, file, "both");
    return element("div.sides", {}, paragraphOf(paragraph, file, "upstream"), paragraphOf(paragraph, file, "port"));
  });
}

/** @param {Paragraph} paragraph @param {FileView} file @param {Side} side */
function paragraphOf([form, level, label, , spans, hasMoved], file, side) {
  const children = spans.map((span) => {
    if (typeof span === "string") return withQuietTargets(span);
    const marking = file.markings[span[0]];
    const words = span[1].map((each) => wordsOf(each, side));
    return element("span.marking", { "data-kind": marking?.kind, "data-id": marking?.id }, words);
  });
  const isHeading = form === "heading";
  const made = element(`${isHeading ? `h${Math.min(level + 2, 6)}` : "p"}.${form}`, {}, children);
  if (!made.textContent?.trim()) return element("div");
  if (level > 0 && !isHeading) made.style.setProperty("--level", String(Math.min(level, 4)));
  // The numbers of steps are the port's.
  if (form === "item") made.dataset.marker = (side !== "upstream" && label) || "•";
  if (hasMoved) made.dataset.moved = side;
  return made;
}

/** @param {Words} words @param {Side} side @returns {Child} */
function wordsOf(words, side) {
  if (typeof words === "string") return withQuietTargets(words);
  const [upstream, port] = words;
  return [
    side !== "port" && upstream && element("del", {}, upstream),
    side !== "upstream" && port && element("ins", {}, port),
  ];
}

/** Where a link points is compared too, and is seldom what one reads for. @param {string} text */
function withQuietTargets(text) {
  return text.split(/(?<=\])(\([^()\s]*\))/).map((part, nth) => (nth % 2 ? element("span.quiet", {}, part) : part));
}

/** What differs in a file that is not Markdown. @param {Marking | undefined} marking */
function diffOf(marking) {
  const tags = { "-": "del", "+": "ins", "@": "span.quiet" };
  const lines = marking?.diff?.split(/(?<=\n)/).map((line) => {
    const tag = Object.entries(tags).find(([sign]) => line.startsWith(sign))?.[1];
    return element(tag ?? "span", {}, line);
  });
  return lines && element("pre.diff", {}, lines);
}
