// The view of the findings: the passages that match the filters.

import { addressOf, addressOfMarking } from "./address.js";
import { filterForm, matches, paged, searchField, selectField } from "./controls.js";
import { countsOf, VERDICTS } from "./counts.js";
import { data, placedIn, rulesOf } from "./data.js";
import { counted, element, link, notice, number } from "./dom.js";
import { rowElement } from "./rows.js";

const PASSAGES_PER_PAGE = 40;

/** @param {Record<string, string>} options @returns {View} */
export function findingsView(options) {
  const { kind, status, path, text, order } = options;
  const reason = data.keys.reasons.find(({ key }) => key === options.reason);
  const rule = data.keys.rules.find(({ key }) => key === options.rule);
  const all = data.files.flatMap(placedIn);
  const found = all.filter(matcher(options));
  const passages = [...Map.groupBy(found, ({ passage }) => passage).values()];
  const ranked = passages.map((placed) => ({ placed, rank: rankOf(placed, order) })).sort((a, b) => a.rank - b.rank);
  const [shown, pages] = paged(ranked, PASSAGES_PER_PAGE);

  const total = all.filter(({ marking }) => marking.id).length;
  const filters = {
    kind,
    status,
    path,
    text,
    reason: options.reason && (reason?.text ?? "one that is gone"),
    rule: options.rule && (rule?.words ?? "one that is gone"),
  };
  const filterCount = Object.values(filters).filter(Boolean).length;
  const isRenamed = found.length > 0 && found.every(({ marking }) => !marking.id);
  const part = filterCount > 0 ? `${number(found.length)} of ` : "";
  const what = isRenamed ? counted(found.length, "renamed sentence") : part + counted(total, "finding");
  const kinds = [...new Set(all.map(({ marking }) => marking.kind))].sort();
  const form = filterForm(
    searchField("Text of a sentence or a reason", "text"),
    searchField("Path", "path"),
    selectField("Kind", "kind", kinds),
    selectField("Status", "status", ["unexplained", "backlog", "waived", "explained"]),
    selectField("Order", "order", ["worst first", "by file"], "unexplained first"),
  );
  const none =
    total === 0 && !isRenamed && notice("There are none: every difference is formatting or a declared rename.");
  const body = [
    matches(found.length > 0 ? `${what}, in ${counted(passages.length, "passage")}` : what, filters),
    none || (kind && filterCount === 1 && reconciled(kind, found.length)),
    shown.map(({ placed }) => cardOf(placed)),
    pages(),
  ];
  return { title: "Findings", head: [element("h2", {}, "Findings"), form], body };
}

/** @param {Record<string, string>} options @returns {(placed: Placed) => boolean} */
function matcher({ kind, status, reason, rule, path = "", text = "" }) {
  const [part, words] = [path.trim().toLowerCase(), text.trim().toLowerCase()];
  // A link from a file or a folder means that one, and not all that have its path in theirs.
  const isFile = data.files.some((file) => file.path === path);
  const isFolder = path.endsWith("/") && data.files.some((file) => file.path.startsWith(path));
  /** @param {string} own */
  const isInPath = (own) =>
    isFile ? own === path : isFolder ? own.startsWith(path) : own.toLowerCase().includes(part);
  return (placed) =>
    // Renamed sentences are no findings, so they are listed only when they are asked for.
    (kind ? placed.marking.kind === kind : Boolean(placed.marking.id || rule)) &&
    (!status || placed.reason?.status === status) &&
    (!reason || placed.reason?.key === reason) &&
    (!rule || rulesOf(placed.marking).some(({ key }) => key === rule)) &&
    (!part || isInPath(placed.file.path)) &&
    (!words || textsOf(placed).some((each) => each.toLowerCase().includes(words)));
}

/** What a search reads: the words of upstream, of the port and of the reason, and none of ours. @param {Placed} placed */
function textsOf({ marking, words, reason, file, at }) {
  // A move or a lint has no words but those of its paragraph, and a whole file has those of all.
  const isWhole = marking.kind === "file-added" || marking.kind === "file-dropped";
  const beside = isWhole ? file.text.map(wordsIn) : words.length > 0 ? [] : file.text.slice(at, at + 1).map(wordsIn);
  const given = reason ? [reason.status === "unexplained" ? "" : reason.text] : rulesOf(marking).map((it) => it.reason);
  return [...sidesOf(words), ...beside, ...given, marking.refs ?? "", marking.diff ?? "", marking.id ?? ""];
}

/** @param {Placed[]} placed @param {string | undefined} order */
function rankOf(placed, order) {
  const byStatus = placed[0]?.reason?.status === "unexplained" ? 0 : 100;
  if (order === "worst first") return byStatus + Math.min(...placed.map(({ marking }) => marking.urgency ?? 99));
  return order === "by file" ? 0 : byStatus;
}

/** Why the overview has another figure for this kind, if it has. @param {string} kind @param {number} listed */
function reconciled(kind, listed) {
  const sentences = countsOf(data.files)[VERDICTS.indexOf(kind)] ?? listed;
  const start = `The overview counts ${counted(sentences, `${kind} sentence`)}. `;
  if (sentences === listed) return undefined;
  if (kind !== "dropped" && kind !== "added")
    return notice(start, "Where the port has joined sentences, they are listed as one.");
  const files = link(addressOf("findings", { kind: `file-${kind}` }), `files that are ${kind} as a whole`);
  return notice(start, `Of those, ${number(sentences - listed)} are in `, files, ", with one finding for each file.");
}

/** @param {Placed[]} placed */
function cardOf(placed) {
  const [first, last] = [placed[0], placed.at(-1)];
  if (!first || !last) return undefined;
  const { file } = first;
  const heading = file.text.slice(0, first.at).findLast(([form]) => form === "heading");
  const section = heading && wordsIn(heading);
  const title = element(
    "h3",
    {},
    link(addressOfMarking(first), file.path),
    section && file.text[first.at]?.[0] !== "heading" && element("span", {}, ` under “${section}”`),
    file.upstream && element("small", {}, ` Upstream: ${file.upstream}`),
  );
  return element("article.sheet", {}, title, rowElement(file, { start: first.at, end: last.at + 1, placed }, false));
}

/** Upstream's text, and the port's. @param {Words[]} words */
function sidesOf(words) {
  return [0, 1].map((side) => words.map((each) => (typeof each === "string" ? each : each[side])).join(""));
}

/** The port's words; or upstream's, where they are dropped. @param {Paragraph} paragraph */
function wordsIn([, , , , spans]) {
  return spans.map((span) => (typeof span === "string" ? span : sidesOf(span[1]).findLast(Boolean))).join("");
}
