// Builds elements. Strings always become text nodes, so a reply can never become markup.

/**
 * @param {string} selector a tag and its classes, such as "span.chip.warn"
 * @param {Record<string, any>} [props]
 * @param {...(Node | string | null | undefined | false)} children
 * @returns {any}
 */
export function el(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.className = classes.map((name) => `sl-${name}`).join(" ");
  Object.assign(element, props);
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {...(Node | string | null | undefined | false)} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * As `el`, for SVG. A function among the attributes is a listener.
 * @param {string} selector
 * @param {Record<string, any>} [attributes]
 * @param {...(Node | string | null | undefined | false)} children
 */
export function shape(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.setAttribute("class", classes.map((name) => `sl-${name}`).join(" "));
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  fill(element, ...children);
  return element;
}

/** @param {string} path SVG path data on a 24 by 24 grid */
export function icon(path) {
  return shape("svg", { viewBox: "0 0 24 24" }, shape("path", { d: path }));
}

/** Returns a function that says whether its arguments differ from last time's. */
export function changeDetector() {
  /** @type {unknown[]} */
  let last = [];
  return (/** @type {unknown[]} */ ...now) => {
    const changed = now.length !== last.length || now.some((x, i) => !Object.is(x, last[i]));
    last = now;
    return changed;
  };
}

/** @type {Map<string, Promise<unknown>>} */
const libraries = new Map();

/** @param {string} name */
export function loadLibrary(name) {
  if (!libraries.has(name)) {
    const src = new URL(`../lib/${name}`, import.meta.url).href;
    const loading = new Promise((onload, onerror) => {
      document.head.append(el("script", { src, onload, onerror }));
    });
    libraries.set(name, loading);
    loading.catch(() => libraries.delete(name));
  }
  return libraries.get(name);
}
