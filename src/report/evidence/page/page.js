
"use strict";
// Every entry is HTML that the report escaped. This script picks and orders entries, and builds none.

const ENTITIES = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&amp;": "&", "&nbsp;": " " };
const decoded = (html) => html.replace(/&(?:lt|gt|quot|amp|nbsp);/g, (entity) => ENTITIES[entity]);
const plain = (html) => decoded(html.replace(/<(?:"[^"]*"|[^">])*>/g, ""));
const number = (count) => count.toLocaleString("en");

/** Shows some of a list's entries, a page at a time, and says how many there are. */
function pager(root, pageSize, noun, headingOf = () => null) {
  const list = root.querySelector(".entries");
  const more = root.querySelector(".more");
  const rest = root.querySelector(".rest")?.textContent.split("\n") ?? [];
  const all = [...list.children].map((entry) => entry.outerHTML).concat(rest).map((html) => ({ html }));
  let chosen = all;
  let first = 0;

  function append(count) {
    const start = first + list.querySelectorAll(":scope > :not(h3)").length;
    const page = chosen.slice(start, start + count);
    const html = page.map((entry, nth) => {
      const heading = headingOf(entry);
      const opens = heading && (start + nth === first || heading !== headingOf(chosen[start + nth - 1]));
      return (opens ? heading : "") + entry.html;
    });
    const last = list.lastElementChild;
    list.insertAdjacentHTML("beforeend", html.join(""));
    const end = start + page.length;
    const range = first > 0 ? `${number(first + 1)} to ${number(end)}` : number(end);
    const filtered = chosen.length < all.length ? ` that match, out of ${number(all.length)}` : "";
    more.firstElementChild.textContent = `Showing ${range} of ${number(chosen.length)} ${noun}${filtered}.`;
    more.lastElementChild.hidden = end === chosen.length;
    more.hidden = first === 0 && end === all.length;
    return last?.nextElementSibling;
  }

  function show(entries, from = 0) {
    [chosen, first] = [entries, from];
    list.replaceChildren();
    append(pageSize);
  }

  more.lastElementChild.addEventListener("click", () => {
    const added = append(pageSize * 4);
    added?.setAttribute("tabindex", "-1");
    added?.focus({ preventScroll: true });
  });
  show(all);
  return { all, show };
}

for (const root of document.querySelectorAll(".table")) {
  const { all, show } = pager(root, 15, "rows");
  const headers = [...root.querySelectorAll("th")];
  headers.forEach((header, column) => header.addEventListener("click", () => {
    const numeric = header.classList.contains("n");
    const descending = header.ariaSort ? header.ariaSort === "ascending" : numeric;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const keyed = all.map((entry) => {
      const text = plain(entry.html.split("</td>")[column]);
      return [numeric ? parseFloat(text.replaceAll(",", "") || "-1") : text.toLowerCase(), entry];
    });
    keyed.sort(([a], [b]) => ((a > b) - (a < b)) * (descending ? -1 : 1));
    show(keyed.map(([, entry]) => entry));
  }));
}

const form = document.querySelector(".filters");
if (form) {
  const PAGE = 50;
  const fields = form.elements;
  const attribute = (entry, name) => (entry[name] ??= decoded(entry.html.match(` data-${name}="([^"]*)"`)[1]));
  const byReason = () => fields.group.value === "reason" || fields.reason.value !== "";
  const reasons = [];
  const headingOf = (entry) => byReason()
    && (reasons[attribute(entry, "reason")] ??= `<h3>${entry.html.match(/<p class="why">([^<]*)/)[1]}</h3>`);
  const { all, show } = pager(form.parentElement, PAGE, "findings", headingOf);

  const filter = () => {
    const [path, text] = [fields.path, fields.text].map((field) => field.value.trim().toLowerCase());
    const chosen = all.filter((entry) =>
      ["kind", "status", "reason"].every((name) => !fields[name].value || attribute(entry, name) === fields[name].value)
      && (!path || attribute(entry, "path").toLowerCase().includes(path))
      && (!text || (entry.text ??= plain(entry.html).toLowerCase()).includes(text)));
    show(byReason() ? chosen.sort((a, b) => attribute(a, "reason") - attribute(b, "reason")) : chosen);
  };

  /** A link to a finding leads to it, whatever is filtered and however far down it is. */
  const follow = () => {
    const id = location.hash.slice(1);
    const position = all.findIndex((entry) => entry.html.startsWith(`<article id="${id}"`));
    if (position < 0) return;
    if (!document.getElementById(id)) {
      form.reset();
      show(all, position - (position % PAGE));
    }
    document.querySelector(".target")?.classList.remove("target");
    const card = document.getElementById(id);
    card.classList.add("target");
    card.setAttribute("tabindex", "-1");
    card.focus({ preventScroll: true });
    card.scrollIntoView();
  };

  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  document.addEventListener("click", (event) => {
    const control = event.target.closest("[data-filter], [type=reset]");
    if (!control) return;
    form.reset();
    if (control.dataset.filter) fields[control.dataset.filter].value = control.dataset.value;
    filter();
  });
  addEventListener("hashchange", follow);
  follow();
}
