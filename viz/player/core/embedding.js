// What a view needs inside a Streamlit page: its styles, the tree library, and its size.

import { isPresenting } from "../controls/presenter.js";
import { changeDetector, el } from "./dom.js";
import { themeOf } from "./theme.js";

const BOTTOM_MARGIN = 12;
const WATCH_MS = 300;
/** @type {Promise<unknown> | undefined} */
let loading;

/** @type {(tag: string, props: object) => Promise<unknown>} */
const load = (tag, props) =>
  new Promise((onload, onerror) => document.head.append(el(tag, { ...props, onload, onerror })));

export function loadStylesAndTree() {
  loading ??= Promise.all([
    load("script", { src: "/searchlens/vis-network.js" }),
    load("link", { rel: "stylesheet", href: "/searchlens/player.css" }),
  ]);
  return loading;
}

/** @param {HTMLElement} element */
export function fitToWindow(element) {
  const scrolled = element.closest("[data-testid=stMain]")?.scrollTop ?? 0;
  const top = element.getBoundingClientRect().top + scrolled;
  element.style.height = `${Math.floor(innerHeight - top - BOTTOM_MARGIN)}px`;
}

/**
 * Streamlit gives no word when a banner moves a view or the theme changes.
 * @param {() => Element | null | undefined} view
 * @param {() => void} refit
 */
export function whenPageShifts(view, refit) {
  const changed = changeDetector();
  addEventListener("resize", refit);
  setInterval(() => {
    const page = view()?.isConnected ? view()?.parentElement : null;
    const box = page?.getBoundingClientRect();
    if (changed(page && themeOf(page), box?.top, box?.width, isPresenting())) refit();
  }, WATCH_MS);
}
