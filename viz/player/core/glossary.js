// Makes the field's terms explain themselves on hover, and lists them all when "?" is pressed.
// It marks ranges of text and changes no element, so it works in Streamlit's own markup too.

import { el, keyIsTaken } from "./dom.js";
import { themeOf } from "./theme.js";

// Our own prose, and not a model's words or a user's.
const PROSE = [
  ".sl-sentence, .sl-told, .sl-deviation, .sl-prose, .sl-stop, .sl-choice, .sl-hint, .sl-legend",
  ".sl-phase, .sl-model, .sl-totals, .sl-figures dt, .sl-symbols dd, .sl-practice p, .sl-clue",
  ".sl-panel > header, .sl-tabs, th, .claim, .description, .hint, .label, .card p, .parts dt, .tile",
  ".pick-card > span, [data-testid=stWidgetLabel], [data-testid=stCaptionContainer]",
].join(", ");
const NOT_OURS = "pre, code, math, .sl-name, .sl-typeset";
const SCAN_MS = 400;

/** @type {Term[]} */
let terms = [];
/** @type {Map<Element | null, { range: Range, term: Term }[]>} by the element that holds the text */
let marked = new Map();
const tip = el(".tip", { role: "tooltip", hidden: true });

/** @param {Term} term */
function patternOf({ name, also }) {
  const forms = [name, ...also].map((form) => {
    const literal = form.replaceAll("*", "\\*");
    if (/^[a-z]$/.test(form)) return `^${form}$|${form}(?= [=+])|(?<=[=+] )${form}`;
    return /[A-Z]/.test(form)
      ? literal
      : `[${form[0]}${form[0].toUpperCase()}]${literal.slice(1)}s?`;
  });
  return new RegExp(`(?<![\\p{L}\\d_-])(?:${forms.join("|")})(?![\\p{L}\\d_*])`, "u");
}

/** @param {[Term, RegExp][]} patterns */
function scan(patterns) {
  marked = new Map();
  const highlight = new Highlight();
  for (const element of document.querySelectorAll(PROSE)) {
    if (element.parentElement?.closest(PROSE)) continue;
    // Each term once in a paragraph.
    const unseen = new Set(patterns);
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    for (let text = texts.nextNode(); text; text = texts.nextNode()) {
      if (text.parentElement?.closest(NOT_OURS)) continue;
      for (const pair of unseen) {
        const found = pair[1].exec(text.textContent ?? "");
        if (!found) continue;
        const range = new Range();
        range.setStart(text, found.index);
        range.setEnd(text, found.index + found[0].length);
        highlight.add(range);
        const earlier = marked.get(text.parentElement) ?? [];
        marked.set(text.parentElement, [...earlier, { range, term: pair[0] }]);
        unseen.delete(pair);
      }
    }
  }
  CSS.highlights.set("sl-term", highlight);
}

/** @param {Element} element */
const darken = (element) =>
  element.classList.toggle(
    "sl-dark",
    themeOf(document.querySelector(".stApp") ?? document.body).dark,
  );

/** @param {MouseEvent} event */
function point({ target, clientX: x, clientY: y }) {
  for (const { range, term } of marked.get(/** @type {Element} */ (target)) ?? []) {
    const box = [...range.getClientRects()].find(
      ({ left, right, top, bottom }) => left <= x && x <= right && top <= y && y <= bottom,
    );
    if (!box) continue;
    tip.replaceChildren(el("b", {}, term.name), term.means);
    tip.hidden = false;
    darken(tip);
    const fitsBelow = box.bottom + tip.offsetHeight + 12 < innerHeight;
    tip.style.top = `${fitsBelow ? box.bottom + 6 : box.top - tip.offsetHeight - 6}px`;
    tip.style.left = `${Math.max(6, Math.min(box.left, innerWidth - tip.offsetWidth - 6))}px`;
    return;
  }
  tip.hidden = true;
}

function showAll() {
  const entries = terms.flatMap(({ name, means }) => [el("dt", {}, name), el("dd", {}, means)]);
  const dialog = el(
    "dialog.glossary",
    { role: "dialog", ariaLabel: "Glossary", onclose: () => dialog.remove() },
    el(
      "header",
      {},
      el("h2", {}, "Glossary"),
      el("button", { onclick: () => dialog.close() }, "Close"),
    ),
    el("dl", { tabIndex: 0 }, ...entries),
  );
  darken(dialog);
  document.body.append(dialog);
  dialog.showModal();
}

/** @param {Term[]} glossary */
export function explainTerms(glossary) {
  if (terms.length) return;
  terms = glossary;
  addEventListener("keydown", (event) => {
    tip.hidden = true;
    if (event.key === "?" && !keyIsTaken(event)) showAll();
  });
  addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("[aria-keyshortcuts='?']")) showAll();
  });
  // Firefox has had highlights only since 2025. The list above works without them.
  if (!CSS.highlights) return;
  document.body.append(tip);
  for (const name of /** @type {const} */ (["pointermove", "click"])) addEventListener(name, point);
  /** @type {[Term, RegExp][]} */
  const patterns = terms.map((term) => [term, patternOf(term)]);
  let timer = 0;
  const soon = () => {
    if (timer) return;
    timer = setTimeout(() => {
      timer = 0;
      scan(patterns);
    }, SCAN_MS);
  };
  new MutationObserver((changes) => {
    if (changes.some(({ target }) => target !== tip)) soon();
  }).observe(document.body, { subtree: true, childList: true, characterData: true });
  soon();
}

/** @param {{ data: Term[] }} component */
export function mount({ data }) {
  explainTerms(data);
}
