// Loads what the player and the comparison both need, once.

import { el, loadLibrary } from "./dom.js";

const BOTTOM_MARGIN = 12;
/** @type {Promise<unknown> | undefined} */
let loading;

export function loadStylesAndTree() {
  loading ??= Promise.all([
    loadLibrary("vis-network.js"),
    ...["player.css", "beliefs.css", "debugging.css"].map((name) => {
      const href = new URL(name, import.meta.url).href;
      return new Promise((onload) =>
        document.head.append(el("link", { rel: "stylesheet", href, onload })),
      );
    }),
  ]);
  return loading;
}

/** @param {HTMLElement} element */
export function fitToWindow(element) {
  const scrolled = element.closest("[data-testid=stMain]")?.scrollTop ?? 0;
  const top = element.getBoundingClientRect().top + scrolled;
  element.style.height = `${Math.floor(innerHeight - top - BOTTOM_MARGIN)}px`;
}
