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

/**
 * Makes the type smaller until it fits, as nobody can scroll a projected page.
 * @param {HTMLElement} element
 */
export function shrinkToFit(element) {
  element.style.fontSize = "";
  for (let size = 95; size >= 65 && element.scrollHeight > element.clientHeight; size -= 5)
    element.style.fontSize = `${size}%`;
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

/**
 * An element that holds an icon, named for screen readers and in its tool tip.
 * @type {(ariaLabel: string, key: string, path: string, onclick: () => void) => any}
 */
export const iconButton = (ariaLabel, key, path, onclick) =>
  el(
    "button.icon",
    { ariaLabel, title: key ? `${ariaLabel} (${key})` : ariaLabel, onclick },
    icon(path),
  );

/**
 * Reads a setting of this tab, or writes it. In a notebook's frame there is no storage.
 * @param {string} name
 * @param {string} [value]
 */
export function remembered(name, value) {
  try {
    if (value !== undefined) sessionStorage.setItem(`searchlens.${name}`, value);
    return sessionStorage.getItem(`searchlens.${name}`);
  } catch {
    return null;
  }
}

/**
 * Whether a key is meant for something else: a field, a dialog, a button or the browser.
 * @param {KeyboardEvent} event
 */
export function keyIsTaken(event) {
  const target = /** @type {Element} */ (event.target);
  const fields = "textarea, select, input:not(.sl-scrubber input), [role=slider], [role=listbox]";
  const pressing = event.key === " " && target.closest("button, summary");
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  return Boolean(
    target.closest(fields) || pressing || modified || document.querySelector("[role=dialog]"),
  );
}

/**
 * A clicked button must not keep the focus, or Space would press it again.
 * @param {HTMLElement} element
 */
export function keepFocus(element) {
  element.addEventListener("click", (event) => {
    const pressed =
      event.detail && /** @type {Element} */ (event.target).closest("button, summary");
    if (pressed && !document.activeElement?.closest("input, [role=dialog], .sl-practice"))
      element.focus();
  });
}
