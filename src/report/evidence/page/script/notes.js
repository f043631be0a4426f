// The notes beside a passage, which list its findings and their reason.

import { addressOf, addressOfMarking } from "./address.js";
import { rulesOf, sourceUrl, withoutUpstreamFolder } from "./data.js";
import { counted, element, link, separated } from "./dom.js";
import { formOf } from "./shapes.js";

/**
 * Builds one note for each passage, and one for all renames. If there are several notes, they are
 * numbered, and `numbers` gives each marking its note's number.
 * @param {PlacedMarking[]} placed
 */
export function notesOn(placed) {
  const groups = [...Map.groupBy(placed, ({ marking, passage }) => (marking.id ? passage : ""))];
  /** @type {Map<Marking, number>} */
  const numbers = new Map();
  const notes = groups.map(([passage, group], nth) => {
    const note = passage ? noteOnPassage(group) : noteOnRenames(group);
    if (groups.length === 1) return note;
    for (const { marking } of group) numbers.set(marking, nth + 1);
    note?.setAttribute("data-note", String(nth + 1));
    return note;
  });
  return { notes, numbers };
}

/** A reason's text without a leading "backlog", which the status tag already shows. @param {Reason} reason */
export function wordsOfReason({ status, text }) {
  return status === "backlog" ? text.replace(/^backlog\b[\s:.,-]*/i, "") : text;
}

/** @param {PlacedMarking[]} placed */
function noteOnPassage(placed) {
  const [first] = placed;
  if (!first?.reason) return undefined;
  const { status } = first.reason;
  const kinds = [...Map.groupBy(placed, ({ marking }) => marking.kind)];
  const what = kinds.map(([kind, all]) => (placed.length > 1 ? `${all.length} ${kind}` : kind)).join(", ");
  /** @param {(marking: Marking) => string[] | undefined} texts */
  const distinct = (texts) => [...new Set(placed.flatMap(({ marking }) => texts(marking) ?? []))];
  const reasons = [...new Set(placed.flatMap(({ reason }) => reason ?? []))];
  const flags = distinct((it) => it.flags).map((flag) =>
    element("a.flag", { href: addressOf("findings", { flag }), tabindex: "-1" }, flag),
  );
  return element(
    "div.note",
    { "data-status": status },
    element("p", {}, separated([link(addressOfMarking(first), element("b", {}, what)), ...flags], " ")),
    distinct((it) => it.notes).map((note) => element("p.remark", {}, note)),
    element("p.why", {}, element(`span.tag.${status}`, {}, status), " ", separated(reasons.map(reasonLink), " ")),
    distinct((it) => (it.refs ? [it.refs] : [])).map((refs) => element("p.remark", {}, `Ref: ${refs}`)),
    placed.length === 1 ? element("p.where", {}, idAndLines(first)) : findingList(placed),
  );
}

/** @param {Reason} reason */
function reasonLink(reason) {
  const words = wordsOfReason(reason);
  return words && element("a.plain", { href: addressOf("findings", { reason: reason.key }) }, words);
}

/** A collapsed list of the findings of a passage. @param {PlacedMarking[]} placed */
function findingList(placed) {
  const items = placed.map((it) => element("li", {}, `${it.marking.kind} `, idAndLines(it)));
  const summary = element("summary", {}, `${counted(placed.length, "finding")}, ${placed[0]?.marking.passage}`);
  return element("details.where", {}, summary, element("ul", {}, items));
}

/** A finding's id, and its line number on each side. @param {PlacedMarking} placed */
function idAndLines(placed) {
  const { marking, file } = placed;
  const hasLine = marking.kind !== "dropped" && formOf(file.text[placed.blockIndex]?.[1]) !== "about";
  const id = link(addressOfMarking(placed), element("code", {}, marking.id));
  return separated([id, hasLine && `line ${marking.line}`, upstreamLine(placed)], " · ");
}

/** @param {PlacedMarking} placed */
function upstreamLine({ marking, file }) {
  const path = marking.upstream ?? file.upstream;
  if (!path || !marking.from) return undefined;
  const words = marking.upstream
    ? `${withoutUpstreamFolder(path)}, line ${marking.from}`
    : `upstream line ${marking.from}`;
  const href = sourceUrl(path, marking.from);
  return element(href ? "a" : "span", { href, rel: href && "noreferrer", title: path }, words);
}

/** @param {PlacedMarking[]} placed */
function noteOnRenames(placed) {
  const rules = new Set(placed.flatMap(({ marking }) => rulesOf(marking)));
  const reasons = [...Map.groupBy(rules, (rule) => rule.reason)].map(([reason, alike]) => {
    const links = alike.map(({ key, words }) => link(addressOf("findings", { rule: key }), words));
    return [element("p", {}, reason), element("p.where", {}, separated(links, ", "))];
  });
  const [first] = placed;
  const what = element("b", {}, placed.length > 1 ? `${placed.length} renamed` : "renamed");
  const title = first && element("p", {}, link(addressOfMarking(first), what));
  const hasLinks = placed.some(({ marking }) => !marking.rules);
  const links = hasLinks && element("p", {}, "A link leads to the port's counterpart of upstream's target.");
  return element("div.note", { "data-status": "renamed" }, title, reasons, links);
}
