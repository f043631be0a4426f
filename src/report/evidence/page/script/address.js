// The address holds the view: `#findings?kind=dropped&page=2`.

/** @returns {Address} */
export function currentAddress() {
  const [view = "", ...query] = location.hash.slice(1).split("?");
  return { view: view || "overview", options: Object.fromEntries(new URLSearchParams(query.join("?"))) };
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

/** Where a marking is read among its neighbours. @param {Placed} placed */
export function addressOfMarking({ file, marking }) {
  const { id, line } = marking;
  return addressOf("file", id ? { path: file.path, finding: id } : { path: file.path, line: String(line) });
}
