// Helpers for elements and numbers. Strings become text nodes, so a user's text is never parsed as HTML.

/**
 * Creates an element: `element("a.tag", { href }, "text")`. Falsy attributes and children are skipped.
 * @param {string} selector A tag, and its classes.
 * @param {Record<string, string | boolean | undefined>} attributes
 * @param {...Child} children
 */
export function element(selector, attributes = {}, ...children) {
  const [tag = "div", ...classes] = selector.split(/[. ]/);
  const made = document.createElement(tag);
  if (classes.length > 0) made.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (value) made.setAttribute(name, value === true ? "" : value);
  }
  return appendAll(made, children);
}

/** @template {Element} T @param {T} parent @param {Child} child @returns {T} */
export function appendAll(parent, child) {
  if (Array.isArray(child)) for (const each of child) appendAll(parent, each);
  else if (child) parent.append(child);
  return parent;
}

/** Finds an element that the page always has. @param {string} selector */
export function requiredElement(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** @param {string} href @param {...Child} children */
export function link(href, ...children) {
  return element("a", { href }, children);
}

/** @param {...Child} children */
export function notice(...children) {
  return element("p.notice", {}, children);
}

/** @param {Child[]} children @param {string} separator @returns {Child[]} */
export function separated(children, separator) {
  return children.filter(Boolean).map((child, nth) => [nth > 0 && separator, child]);
}

/** @param {number} count */
export function number(count) {
  return count.toLocaleString("en");
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}
