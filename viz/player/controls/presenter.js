// Presenter mode: large type, no side bars, and the keys that a clicker sends.

import { iconButton, remembered } from "../core/dom.js";

const ICON = "M3 4h18v12h-8v2h3v2H8v-2h3v-2H3zm2 2v8h14V6z";
const { classList } = document.documentElement;

export const isPresenting = () => classList.contains("sl-presenting");

/** @param {boolean} on */
export function present(on) {
  classList.toggle("sl-presenting", on);
  classList.remove("sl-blank");
  remembered("presenting", on ? "1" : "");
  dispatchEvent(new Event("resize"));
}

/** As it was before a reload, or as the link asks. */
export function resumePresenting() {
  if (remembered("presenting") || new URLSearchParams(location.search).has("present"))
    present(true);
}

export const presenterButton = () =>
  iconButton("Presenter mode", "V", ICON, () => present(!isPresenting()));

/**
 * A clicker has next, back, a button that blanks the screen, and one that sends F5 or Esc.
 * @param {(direction: number) => void} advance
 * @returns {Record<string, () => void>}
 */
export function clickerKeys(advance) {
  const go = (/** @type {number} */ direction) => () =>
    classList.contains("sl-blank") ? classList.remove("sl-blank") : advance(direction);
  const always = { pagedown: go(1), pageup: go(-1), v: () => present(!isPresenting()) };
  if (!isPresenting()) return always;
  const blank = () => classList.toggle("sl-blank");
  return {
    ...always,
    arrowdown: go(1),
    arrowup: go(-1),
    ".": blank,
    b: blank,
    f5: () => classList.remove("sl-blank"),
    escape: () => present(false),
  };
}
