// Reads and builds the URL hash, which names the view and its options: `#findings?kind=dropped&page=2`.

import { fileWith } from "./data.js";

/** @returns {Address} */
export function currentAddress() {
  const [view = "", ...query] = location.hash.slice(1).split("?");
  const options = Object.fromEntries(new URLSearchParams(query.join("?")));
  // A bare finding or passage id, such as `#19f2b0c3`, opens its file at that place.
  const target = /^(p[\da-f]{2})?[\da-f]{8}$/.test(view) && { path: fileWith(view)?.path ?? "", finding: view };
  return target ? { view: "file", options: { ...target, ...options } } : { view: view || "overview", options };
}

/** @param {string} view @param {Record<string, string | undefined>} options */
export function addressOf(view, options = {}) {
  const given = Object.entries(options).flatMap(([name, value]) => (value ? [[name, value]] : []));
  const query = new URLSearchParams(given).toString().replaceAll("%2F", "/");
  return query ? `#${view}?${query}` : `#${view}`;
}

/**
 * The current address with `changes` applied, back on the first page.
 * @param {Record<string, string | undefined>} changes
 */
export function addressWith(changes) {
  const { view, options } = currentAddress();
  return addressOf(view, { ...options, page: undefined, ...changes });
}

/** The address of a place in a file, keeping the current layout. @param {Record<string, string | undefined>} place */
export function addressInFile(place) {
  const { view, options } = currentAddress();
  return addressOf("file", view === "file" ? { ...place, layout: options.layout, carried: options.carried } : place);
}

/** The address that shows a marking in its file. @param {PlacedMarking} placed */
export function addressOfMarking({ file, marking }) {
  const { id, line } = marking;
  return addressInFile(id ? { path: file.path, finding: id } : { path: file.path, line: String(line) });
}
