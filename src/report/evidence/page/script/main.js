// Shows the view that the address names. Every link is a plain one, so the browser keeps the history.

import { addressWith, currentAddress } from "./address.js";
import { appended, element, the } from "./dom.js";
import { fileView } from "./file.js";
import { filesView } from "./files.js";
import { findingsView } from "./findings.js";
import { reasonsView } from "./reasons.js";

const BUILT_VIEWS = new Map([
  ["file", fileView],
  ["files", filesView],
  ["findings", findingsView],
  ["reasons", reasonsView],
]);
const PAGE_TITLE = document.title;
const viewHead = element("div");
const viewBody = element("div");

/** @param {boolean} keepsHead Whether to leave the fields alone, as someone is typing in them. */
function showView(keepsHead) {
  const address = currentAddress();
  // The id of a finding or a passage is an address too.
  const isId = /^(p[\da-f]{2})?[\da-f]{8}$/.test(address.view);
  const { view, options } = isId ? { view: "file", options: { finding: address.view, ...address.options } } : address;
  const built = BUILT_VIEWS.get(view)?.(options);
  const name = built || ["rules", "history"].includes(view) ? view : "overview";

  document.body.dataset.view = name;
  document.title = built ? `${built.title} · ${PAGE_TITLE}` : PAGE_TITLE;
  for (const section of document.querySelectorAll("section[data-view]")) {
    section.toggleAttribute("hidden", section.getAttribute("data-view") !== name);
  }
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.getAttribute("href") === (name === "file" ? "#files" : `#${name}`) ? "page" : null;
  }
  if (!keepsHead) viewHead.replaceChildren(appended(element("div"), built?.head));
  viewBody.replaceChildren(appended(element("div"), built?.body));
}

/** Takes the eye and the keys to a finding that the address names, or else to the top. @param {boolean} isFirst */
function arrive(isFirst) {
  const target = document.querySelector(".target");
  if (target instanceof HTMLElement) {
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
    (target.querySelector(".named") ?? target).scrollIntoView({ block: "center" });
  } else if (!isFirst) {
    the("main").focus({ preventScroll: true });
    // On the way back, the browser scrolls to where the reader was.
    if (!history.state) scrollTo(0, 0);
  }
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
addEventListener("popstate", () => {
  // A link that only sorts the view or lays it out keeps the focus.
  const SWITCHES = "thead a, .choices a";
  const used = document.activeElement?.closest(SWITCHES)?.textContent;
  showView(false);
  arrive(false);
  const again = [...document.querySelectorAll(SWITCHES)].find((each) => each.textContent === used);
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });
});
showView(false);
arrive(true);
