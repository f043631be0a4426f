// Shows the view that the address names. Navigation uses plain links, so the browser keeps the history.

import { addressWith, currentAddress } from "./address.js";
import { appendAll, element, requiredElement } from "./dom.js";
import { fileView } from "./file.js";
import { filesView } from "./files.js";
import { findingsView } from "./findings.js";
import { reasonsView } from "./reasons.js";
import { alignNotes, fitTables } from "./rows.js";

const BUILT_VIEWS = new Map([
  ["file", fileView],
  ["files", filesView],
  ["findings", findingsView],
  ["reasons", reasonsView],
]);
const STATIC_VIEWS = new Map([
  ["rules", "Rules"],
  ["history", "History"],
]);
const PAGE_TITLE = document.title;
const viewHead = element("div");
const viewBody = element("div");

/** The `data-switch` value of the link just clicked, if any. @type {string | null} */
let lastSwitch = null;

/** @param {boolean} keepsHead Whether to leave the fields alone, as someone is typing in them. */
function showView(keepsHead) {
  const { view, options } = currentAddress();
  const built = BUILT_VIEWS.get(view)?.(options);
  const title = built?.title ?? STATIC_VIEWS.get(view);
  const name = title ? view : "overview";

  document.body.dataset.view = name;
  document.title = title ? `${title} · ${PAGE_TITLE}` : PAGE_TITLE;
  for (const section of document.querySelectorAll("section[data-view]")) {
    section.toggleAttribute("hidden", section.getAttribute("data-view") !== name);
  }
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.getAttribute("href") === (name === "file" ? "#files" : `#${name}`) ? "page" : null;
  }
  if (!keepsHead) viewHead.replaceChildren(appendAll(element("div"), built?.head));
  viewBody.replaceChildren(appendAll(element("div"), built?.body));
  fitToScreen();
}

function fitToScreen() {
  fitTables();
  alignNotes();
}

/** The visible links. The history stores a link as its index in this list. */
function visibleLinks() {
  return [...document.querySelectorAll("a[href]")].filter((it) => !it.closest("[hidden]"));
}

/** Remembers the clicked link, so that going back can focus it. @param {MouseEvent} event */
function rememberClickedLink({ target }) {
  const link = target instanceof Element && target.closest("a[href^='#']");
  if (!link) return;
  history.replaceState({ ...history.state, leftBy: visibleLinks().indexOf(link) }, "");
  lastSwitch = link.getAttribute("data-switch");
}

/** Moves focus to the link last used, or else to the target finding, or else to the top. @param {boolean} isFirst */
function placeFocus(isFirst) {
  // A link that only sorts, folds or changes the layout keeps the focus.
  const used = [...document.querySelectorAll("[data-switch]")].find(
    (it) => it.getAttribute("data-switch") === lastSwitch,
  );
  const lastLink = used ?? visibleLinks()[history.state?.leftBy];
  const target = document.querySelector(".target");
  if (lastLink instanceof HTMLElement || lastLink instanceof SVGElement) {
    // When going back, the browser restores the scroll position itself.
    lastLink.focus({ preventScroll: true });
  } else if (target instanceof HTMLElement) {
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
    (target.querySelector(".named") ?? target).scrollIntoView({ block: "center" });
  } else if (!isFirst) {
    requiredElement("main").focus({ preventScroll: true });
    if (!history.state) scrollTo(0, 0);
  }
  lastSwitch = null;
  history.replaceState({ ...history.state, typedIn: null }, "");
}

/** Copies a field's value into the address. Continued typing makes one history entry. @param {Event} event */
function applyField({ target }) {
  if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement)) return;
  const state = { typedIn: target instanceof HTMLInputElement ? target.name : null };
  const address = addressWith({ [target.name]: target.value });
  if (state.typedIn && history.state?.typedIn === state.typedIn) history.replaceState(state, "", address);
  else history.pushState(state, "", address);
  showView(true);
}

requiredElement("#built").append(viewHead, viewBody);
viewHead.addEventListener("input", applyField);
viewHead.addEventListener("submit", (event) => event.preventDefault());
requiredElement(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  requiredElement("main").focus();
});
addEventListener("click", rememberClickedLink);
addEventListener("resize", fitToScreen);
viewBody.addEventListener("toggle", () => requestAnimationFrame(fitTables), true);
addEventListener("popstate", () => {
  showView(false);
  placeFocus(false);
});
showView(false);
placeFocus(true);
