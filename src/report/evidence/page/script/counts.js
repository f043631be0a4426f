// Sentence counts by verdict: totals, percentages and the stacked bar.

import { element } from "./dom.js";

/** In the order of `FileView.counts`. The first three are carried, and the first five are upstream's. */
export const VERDICTS = ["verbatim", "renamed", "reworded", "altered", "dropped", "added"];

/** @param {number[]} numbers */
export function sum(numbers) {
  return numbers.reduce((total, each) => total + each, 0);
}

/** @param {FileView[]} files @returns {number[]} */
export function countsOf(files) {
  return VERDICTS.map((_, nth) => sum(files.map((file) => file.counts[nth] ?? 0)));
}

/**
 * The carried share in hundredths of a percent, rounded down, or -1 if there are no sentences.
 * @param {number[]} counts
 */
export function carriedShare(counts) {
  const upstream = sum(counts.slice(0, 5));
  return upstream === 0 ? -1 : Math.floor((10_000 * sum(counts.slice(0, 3))) / upstream);
}

/** @param {number[]} counts */
export function percent(counts) {
  return carriedShare(counts) < 0 ? "" : `${(carriedShare(counts) / 100).toFixed(2)}%`;
}

/** @param {number[]} counts */
export function bar(counts) {
  const parts = counts.slice(0, 5).map((count, nth) => {
    return count > 0 && element(`span.${VERDICTS[nth]}`, { style: `flex-grow:${count}` });
  });
  return element("span.stack", { "aria-hidden": "true" }, parts);
}
