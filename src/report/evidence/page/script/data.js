// The page's JSON data, and lookups in it.

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @type {Map<FileView, PlacedMarking[]>} */
const placedByFile = new Map();

/** @param {Block | undefined} block */
export function linesOf(block) {
  return /** @type {Line[]} */ (block?.slice(1) ?? []);
}

/** @param {Span} span @param {FileView} file */
export function markingOf(span, file) {
  return Array.isArray(span[1]) && typeof span[0] === "number" ? file.markings[span[0]] : undefined;
}

/** For text that has moved away, the id of the move, or "" if it needs no link. @param {Span} span */
export function moveOf(span) {
  return Array.isArray(span) && typeof span[0] === "string" ? span[0] : undefined;
}

/** Drops the leading `upstream/`, which all pinned paths share. @param {string} path */
export function withoutUpstreamFolder(path) {
  return path.replace(/^upstream\//, "");
}

/** A file's markings with their positions, from top to bottom. @param {FileView} file */
export function markingsIn(file) {
  const cached = placedByFile.get(file);
  if (cached) return cached;
  /** @type {PlacedMarking[]} */
  const placed = [];
  for (const [blockIndex, block] of file.text.entries()) {
    for (const [line, [, spans]] of linesOf(block).entries()) {
      for (const span of spans) {
        const marking = markingOf(span, file);
        if (!marking) continue;
        const passage = `${marking.passage ?? marking.id ?? blockIndex} ${file.path}`;
        placed.push({ marking, file, blockIndex, line, passage, reason: reasonOf(marking) });
      }
    }
  }
  placedByFile.set(file, placed);
  return placed;
}

/** @param {Marking} marking */
export function reasonOf(marking) {
  return data.keys.reasons[marking.reason ?? -1];
}

/** @param {Marking} marking */
export function rulesOf(marking) {
  return (marking.rules ?? []).flatMap((nth) => data.keys.rules[nth] ?? []);
}

/** Whether `name` is the id of a finding, or of its passage. @param {Marking} marking @param {string} name */
export function isNamed(marking, name) {
  return marking.id === name || marking.passage === name;
}

/** The file that has the finding or the passage with this id. @param {string} name */
export function fileWith(name) {
  return data.files.find((file) => file.markings.some((marking) => isNamed(marking, name)));
}

/** @param {FileView} file @param {string} [status] If omitted, all findings count. */
export function countFindings(file, status) {
  return file.markings.filter((it) => it.id && (!status || reasonOf(it)?.status === status)).length;
}

/** The URL of an upstream line, if its forge is known. @param {string} path @param {number} line */
export function sourceUrl(path, line) {
  const source = data.sources.find(({ folder }) => path.startsWith(`${folder}/`));
  if (!source) return undefined;
  const names = path.slice(source.folder.length + 1).split("/");
  return source.before + names.map(encodeURIComponent).join("/") + source.after + line;
}
