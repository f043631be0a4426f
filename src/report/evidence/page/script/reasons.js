// The Reasons view: each reason, with its number of findings.

import { addressOf } from "./address.js";
import { filterForm, matchSummary, paged, searchField } from "./controls.js";
import { data, markingsIn } from "./data.js";
import { counted, element, link, notice, number } from "./dom.js";
import { wordsOfReason } from "./notes.js";

const REASONS_PER_PAGE = 100;

/** @param {Record<string, string>} options @returns {View} */
export function reasonsView({ text = "" }) {
  const groups = [...Map.groupBy(data.files.flatMap(markingsIn), ({ reason }) => reason)];
  const found = groups.flatMap(([reason, placed]) =>
    reason?.text.toLowerCase().includes(text.trim().toLowerCase()) ? [{ reason, placed }] : [],
  );
  /** @param {Reason} reason */
  const fails = (reason) => Number(reason.status === "unexplained");
  found.sort((a, b) => fails(b.reason) - fails(a.reason) || b.placed.length - a.placed.length);
  const [shown, pages] = paged(found, REASONS_PER_PAGE);
  const total = data.keys.reasons.length;
  const body = [
    matchSummary((text ? `${number(found.length)} of ` : "") + counted(total, "reason"), { text }),
    total === 0 && notice("Nothing needs one."),
    pages(),
    element("ul.cards", {}, shown.map(reasonCard)),
    pages(),
  ];
  return { title: "Reasons", head: [element("h2", {}, "Reasons"), filterForm(searchField("Text", "text"))], body };
}

/** @param {{ reason: Reason, placed: PlacedMarking[] }} group */
function reasonCard({ reason, placed }) {
  const { key, status } = reason;
  const text = wordsOfReason(reason) || "Not reviewed yet.";
  const kinds = [...new Set(placed.map(({ marking }) => marking.kind))].sort().join(", ");
  const files = counted(new Set(placed.map(({ file }) => file)).size, "file");
  const href = addressOf("findings", { reason: key });
  const what = element("div.what", {}, element(`span.tag.${status}`, {}, status), ` ${kinds}, in ${files}`);
  const words = element("p", {}, element("a.plain", { href, tabindex: "-1" }, text));
  return element("li", {}, element("div", {}, words, what), link(href, counted(placed.length, "finding")));
}
