// Shows the view that the address names. Every link is a plain one, so the browser keeps the history.

import { addressWith, currentAddress } from "./address.js";
import { appended, element, the } from "./dom.js";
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
const WRITTEN_VIEWS = new Map([
  ["rules", "Rules"],
  ["history", "History"],
]);
const PAGE_TITLE = document.title;
const viewHead = element("div");
const viewBody = element("div");

/** The switch that has just been used, if any has. @type {string | null} */
let lastSwitch = null;

/** @param {boolean} keepsHead Whether to leave the fields alone, as someone is typing in them. */
function showView(keepsHead) {
  const { view, options } = currentAddress();
  const built = BUILT_VIEWS.get(view)?.(options);
  const title = built?.title ?? WRITTEN_VIEWS.get(view);
  const name = title ? view : "overview";

  document.body.dataset.view = name;
  document.title = title ? `${title} · ${PAGE_TITLE}` : PAGE_TITLE;
  for (const section of document.querySelectorAll("section[data-view]")) {
    section.toggleAttribute("hidden", section.getAttribute("data-view") !== name);
  }
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.getAttribute("href") === (name === "file" ? "#files" : `#${name}`) ? "page" : null;
  }
  if (!keepsHead) viewHead.replaceChildren(appended(element("div"), built?.head));
  viewBody.replaceChildren(appended(element("div"), built?.body));
  fitToScreen();
}

function fitToScreen() {
  fitTables();
  alignNotes();
}

/** The links that can be seen, among which the history names one by its position. */
function visibleLinks() {
  return [...document.querySelectorAll("a[href]")].filter((it) => !it.closest("[hidden]"));
}

/** Notes the link by which the reader leaves a view, for the way back. @param {MouseEvent} event */
function noteLeaving({ target }) {
  const link = target instanceof Element && target.closest("a[href^='#']");
  if (!link) return;
  history.replaceState({ ...history.state, leftBy: visibleLinks().indexOf(link) }, "");
  lastSwitch = link.getAttribute("data-switch");
}

/** Takes the eye and the keys to where the reader was, to a finding, or else to the top. @param {boolean} isFirst */
function arrive(isFirst) {
  // A link that only sorts the view, folds it or lays it out leaves the reader where they are.
  const used = [...document.querySelectorAll("[data-switch]")].find(
    (it) => it.getAttribute("data-switch") === lastSwitch,
  );
  const known = used ?? visibleLinks()[history.state?.leftBy];
  const target = document.querySelector(".target");
  if (known instanceof HTMLElement || known instanceof SVGElement) {
    // On the way back, the browser scrolls to where the reader was.
    known.focus({ preventScroll: true });
  } else if (target instanceof HTMLElement) {
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
    (target.querySelector(".named") ?? target).scrollIntoView({ block: "center" });
  } else if (!isFirst) {
    the("main").focus({ preventScroll: true });
    if (!history.state) scrollTo(0, 0);
  }
  lastSwitch = null;
  history.replaceState({ ...history.state, typedIn: null }, "");
}

/** Puts a field into the address. What is typed in one go is one step of the history. @param {Event} event */
function followField({ target }) {
  if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement)) return;
  const state = { typedIn: target instanceof HTMLInputElement ? target.name : null };
  const address = addressWith({ [target.name]: target.value });
  if (state.typedIn && history.state?.typedIn === state.typedIn) history.replaceState(state, "", address);
  else history.pushState(state, "", address);
  showView(true);
}

the("#built").append(viewHead, viewBody);
viewHead.addEventListener("input", followField);
viewHead.addEventListener("submit", (event) => event.preventDefault());
the(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  the("main").focus();
});
addEventListener("click", noteLeaving);
addEventListener("resize", fitToScreen);
viewBody.addEventListener("toggle", () => requestAnimationFrame(fitTables), true);
addEventListener("popstate", () => {
  showView(false);
  arrive(false);
});
showView(false);
arrive(true);
