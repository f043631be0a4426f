// The address holds the view: `#findings?kind=dropped&page=2`.

import { fileWith } from "./data.js";

/** @returns {Address} */
export function currentAddress() {
  const [view = "", ...query] = location.hash.slice(1).split("?");
  const options = Object.fromEntries(new URLSearchParams(query.join("?")));
  // The id of a finding or a passage is short for its place in its file.
  const holder = /^(p[\da-f]{2})?[\da-f]{8}$/.test(view) && { path: fileWith(view)?.path ?? "", finding: view };
  return holder ? { view: "file", options: { ...holder, ...options } } : { view: view || "overview", options };
}

/** @param {string} view @param {Record<string, string | undefined>} options */
export function addressOf(view, options = {}) {
  const given = Object.entries(options).flatMap(([name, value]) => (value ? [[name, value]] : []));
  const query = new URLSearchParams(given).toString().replaceAll("%2F", "/");
  return query ? `#${view}?${query}` : `#${view}`;
}

/**
 * The current view with other options, from its first page.
 * @param {Record<string, string | undefined>} changes
 */
export function addressWith(changes) {
  const { view, options } = currentAddress();
  return addressOf(view, { ...options, page: undefined, ...changes });
}

/** The view of a file, laid out as the current one is. @param {Record<string, string | undefined>} place */
export function addressInFile(place) {
  const { view, options } = currentAddress();
  return addressOf("file", view === "file" ? { ...place, layout: options.layout, carried: options.carried } : place);
}

/** Where a marking is read among its neighbours. @param {Placed} placed */
export function addressOfMarking({ file, marking }) {
  const { id, line } = marking;
  return addressInFile(id ? { path: file.path, finding: id } : { path: file.path, line: String(line) });
}
