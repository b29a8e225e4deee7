// Gives the browser's history one entry for each thing that the user does. Streamlit adds one for
// every change to the link, so Back would stop half way to a page, or at a link that leads forward.

export default function () {
  if (Object.hasOwn(history, "pushState")) return;
  const push = history.pushState.bind(history);
  let acted = false;
  const note = (/** @type {Event} */ { type }) => {
    acted = type !== "popstate";
  };
  for (const name of ["click", "pointerup", "keydown", "popstate"])
    addEventListener(name, note, true);
  history.pushState = (...entry) => {
    if (acted) push(...entry);
    else history.replaceState(...entry);
    acted = false;
  };
}
