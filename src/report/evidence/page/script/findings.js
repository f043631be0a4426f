// The Findings view: the passages that match the filters.

import { addressOf, addressOfMarking } from "./address.js";
import { filterForm, matchSummary, paged, searchField, selectField } from "./controls.js";
import { countsOf, VERDICTS } from "./counts.js";
import { data, linesOf, markingsIn, rulesOf, withoutUpstreamFolder } from "./data.js";
import { counted, element, link, notice, number } from "./dom.js";
import { withNotes } from "./rows.js";
import {
  blocksCoveredBy,
  blocksWith,
  headingAbove,
  markHits,
  matcherForText,
  patternFor,
  prepareSearch,
} from "./search.js";
import { formOf } from "./shapes.js";
import { blockElement } from "./text.js";

const PASSAGES_PER_PAGE = 40;

/** The card of a move or of a whole file shows at most this many of the blocks that it covers. */
const MAX_COVERED_BLOCKS = 3;

/** In long code or a long table, a card shows this many lines before and after its findings. */
const CONTEXT_LINES = 2;

/** Shorter ASCII queries are not highlighted: they match everywhere, which is slow. */
const MIN_HIGHLIGHT_LENGTH = 3;

const FLAGS = ["negation", "obligation", "number", "code", "link", "rewritten"];

/** @param {Record<string, string>} options @returns {View} */
export function findingsView(options) {
  const { kind, flag, status, path, order } = options;
  const text = options.text?.trim();
  const reason = data.keys.reasons.find(({ key }) => key === options.reason);
  const rule = data.keys.rules.find(({ key }) => key === options.rule);
  const all = data.files.flatMap(markingsIn);
  if (!text) prepareSearch(data.files);
  const found = all.filter(matcherForFilters(options));
  const passages = [...Map.groupBy(found, ({ passage }) => passage).values()];
  const ranked = passages.map((placed) => ({ placed, rank: rankOf(placed, order) })).sort((a, b) => a.rank - b.rank);
  const [shown, pages] = paged(ranked, PASSAGES_PER_PAGE);

  const total = all.filter(({ marking }) => marking.id).length;
  const filters = {
    kind,
    flag,
    status,
    path,
    text,
    reason: options.reason && (reason?.text ?? "one that is gone"),
    rule: options.rule && (rule?.words ?? "one that is gone"),
  };
  const filterCount = Object.values(filters).filter(Boolean).length;
  const renamed = found.filter(({ marking }) => !marking.id).length;
  const isRenamed = renamed > 0 && renamed === found.length;
  const part = filterCount > 0 ? `${number(found.length - renamed)} of ` : "";
  const counts = [!isRenamed && part + counted(total, "finding"), renamed > 0 && counted(renamed, "renamed sentence")];
  const what = counts.filter(Boolean).join(" and ");
  const kinds = [...new Set(all.map(({ marking }) => marking.kind))].sort();
  const form = filterForm(
    searchField("Text, reason or id", "text"),
    searchField("Path", "path"),
    selectField("Kind", "kind", kinds),
    selectField("Flag", "flag", FLAGS),
    selectField("Status", "status", ["unexplained", "backlog", "waived", "explained"]),
    selectField("Order", "order", ["worst first", "by file"], "unexplained first"),
  );
  const none =
    total === 0 && !isRenamed && notice("There are none: every difference is formatting or a declared rename.");
  const body = [
    matchSummary(found.length > 0 ? `${what}, in ${counted(passages.length, "passage")}` : what, filters),
    none || (kind && filterCount === 1 && countMismatchNotice(kind, found.length)),
    pages(),
    shown.map(({ placed }) =>
      cardOf(
        placed,
        text && (text.length >= MIN_HIGHLIGHT_LENGTH || /[^ -~]/.test(text)) ? patternFor(text) : undefined,
      ),
    ),
    pages(),
  ];
  const title = filterCount > 0 ? `Findings: ${Object.values(filters).filter(Boolean).join(", ")}` : "Findings";
  return { title, head: [element("h2", {}, "Findings"), form], body };
}

/** @param {Record<string, string>} options @returns {(placed: PlacedMarking) => boolean} */
function matcherForFilters({ kind, flag, status, reason, rule, path = "", text = "" }) {
  const part = path.trim().toLowerCase();
  const hasText = text.trim() && matcherForText(text);
  // The full path of a file or folder selects only that one. Any other text matches as a substring.
  const isFile = data.files.some((file) => file.path === path);
  const isFolder = path.endsWith("/") && data.files.some((file) => file.path.startsWith(path));
  /** @param {string} own */
  const isInPath = (own) =>
    isFile ? own === path : isFolder ? own.startsWith(path) : withoutUpstreamFolder(own).toLowerCase().includes(part);
  return (placed) =>
    // Renamed sentences are not findings, so only a kind, rule or text filter lists them.
    (kind ? placed.marking.kind === kind : Boolean(placed.marking.id || rule || hasText)) &&
    (!flag || Boolean(placed.marking.flags?.includes(flag))) &&
    (!status || placed.reason?.status === status) &&
    (!reason || placed.reason?.key === reason) &&
    (!rule || rulesOf(placed.marking).some(({ key }) => key === rule)) &&
    (!part || isInPath(placed.file.path)) &&
    (!hasText || hasText(placed));
}

/** @param {PlacedMarking[]} placed @param {string | undefined} order */
function rankOf(placed, order) {
  const byStatus = placed[0]?.reason?.status === "unexplained" ? 0 : 1;
  // Urgency outranks status: a changed "never" is worth a look even if it has a reason.
  if (order === "worst first") return 2 * Math.min(...placed.map(({ marking }) => marking.urgency ?? 99)) + byStatus;
  return order === "by file" ? 0 : byStatus;
}

/** If the overview has a different count for `kind`, explains why. @param {string} kind @param {number} listed */
function countMismatchNotice(kind, listed) {
  const sentences = countsOf(data.files)[VERDICTS.indexOf(kind)] ?? listed;
  const start = `The overview counts ${counted(sentences, `${kind} sentence`)}. `;
  if (sentences === listed) return undefined;
  if (kind !== "dropped" && kind !== "added")
    return notice(start, "Where the port has joined sentences, they are listed as one.");
  const files = link(addressOf("findings", { kind: `file-${kind}` }), `files that are ${kind} as a whole`);
  return notice(start, `Of those, ${number(sentences - listed)} are in `, files, ", with one finding for each file.");
}

/** @param {PlacedMarking[]} placed The matches of one passage. @param {RegExp | undefined} pattern The search query. */
function cardOf(placed, pattern) {
  const [first] = placed;
  if (!first) return undefined;
  const { file, blockIndex } = first;
  const section = formOf(file.text[blockIndex]?.[1]) !== "heading" && headingAbove(file, blockIndex);
  const title = element(
    "h3",
    {},
    link(addressOfMarking(first), file.path),
    section && element("span", {}, ` under “${section}”`),
    file.upstream && element("small", {}, ` Upstream: ${withoutUpstreamFolder(file.upstream)}`),
  );
  const blocks = file.text.slice(blockIndex, (placed.at(-1)?.blockIndex ?? blockIndex) + 1);
  const own = new Set(blocks);
  const covered = placed.flatMap((it) =>
    pattern ? blocksWith(it, pattern) : it.marking.kind === "moved" ? blocksCoveredBy(it) : [],
  );
  const found = covered.filter((block) => !own.has(block)).slice(0, MAX_COVERED_BLOCKS);
  const shown = new Set(placed.map((it) => it.marking));
  const text = withNotes(placed, (numbers) => {
    /** @type {DrawOptions} */
    const drawOptions = { file, side: "both", shown, numbers };
    return [
      blocks.map((block, nth) =>
        blockElement(
          block,
          drawOptions,
          false,
          linesNear(
            block,
            placed.filter((it) => it.blockIndex === blockIndex + nth),
          ),
        ),
      ),
      found.map((block) => blockElement(block, drawOptions, false)),
    ];
  });
  const card = element("article.sheet", {}, title, text);
  if (pattern) markHits(card, pattern);
  return card;
}

/** The lines of `block` around the `placed` markings. @param {Block} block @param {PlacedMarking[]} placed */
function linesNear(block, placed) {
  const lines = linesOf(block);
  const starts = (/** @type {number} */ nth) => nth <= 0 || nth >= lines.length || Boolean(lines[nth]?.[0]);
  let start = (placed[0]?.line ?? 0) - CONTEXT_LINES;
  let end = (placed.at(-1)?.line ?? 0) + CONTEXT_LINES + 1;
  while (!starts(start)) start -= 1;
  while (!starts(end)) end += 1;
  return lines.slice(Math.max(start, 0), end);
}
