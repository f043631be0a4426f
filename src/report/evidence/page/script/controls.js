// The controls of a list: filter fields, filter chips and page links. Each works by changing the address.

import { addressOf, addressWith, currentAddress } from "./address.js";
import { element, link, number, separated } from "./dom.js";

/** @param {...Child} fields */
export function filterForm(...fields) {
  return element("form.filters", { role: "search" }, fields);
}

/** @param {string} label @param {string} name */
export function searchField(label, name) {
  const value = currentAddress().options[name];
  return element("label.wide", {}, label, element("input", { name, value, type: "search", autocomplete: "off" }));
}

/** @param {string} label @param {string} name @param {string[]} values @param {string} unset */
export function selectField(label, name, values, unset = "all") {
  const chosen = currentAddress().options[name] ?? "";
  const options = [...new Set(["", ...values, chosen])].map((value) =>
    element("option", { value: value || true, selected: value === chosen }, value || unset),
  );
  return element("label", {}, label, element("select", { name }, options));
}

/**
 * The count of matches, and a chip to remove each active filter.
 * @param {string} count
 * @param {Record<string, string | undefined>} filters The text to show for each option that is set.
 */
export function matchSummary(count, filters) {
  const active = Object.entries(filters).filter(([, words]) => words);
  const chips = active.map(([name, words]) => {
    const attributes = {
      href: addressWith({ [name]: undefined }),
      "aria-label": `Remove the filter ${name}: ${words}`,
    };
    return element("a.chip", attributes, element("small", {}, name), ` ${words} ✕`);
  });
  const clear = active.length > 1 && link(addressOf(currentAddress().view), "Clear all");
  return element("p.matches", {}, separated([element("b", { role: "status" }, count), ...chips, clear], " "));
}

/**
 * Returns the current page of `items`, and a function that builds the links to other pages.
 * @template T @param {T[]} items @param {number} size
 * @param {number} [wanted] The index of an item that must be on the page.
 * @param {Record<string, string>} [place] Options to add to the links, such as the path if the address has only an id.
 * @returns {[T[], () => Child]}
 */
export function paged(items, size, wanted = -1, place = {}) {
  const last = Math.max(1, Math.ceil(items.length / size));
  const asked = wanted < 0 ? Number.parseInt(currentAddress().options.page ?? "", 10) : 1 + Math.floor(wanted / size);
  const page = Math.min(Math.max(asked || 1, 1), last);
  /** @param {string} words @param {number} to */
  const step = (words, to) => {
    const address = addressWith({ ...place, page: String(to), finding: undefined, line: undefined });
    return to !== page && to >= 1 && to <= last && link(address, words);
  };
  const here = element("span", {}, `Page ${number(page)} of ${number(last)}`);
  const steps = () => [
    step("First", 1),
    step("Previous", page - 1),
    here.cloneNode(true),
    step("Next", page + 1),
    step("Last", last),
  ];
  return [items.slice((page - 1) * size, page * size), () => last > 1 && element("p.pages", {}, steps())];
}
