// Shows HTML that the page has made, and reports a click on an element that has `data-pick`.

/** @param {{ data: string, parentElement: HTMLElement, setTriggerValue: (name: string, value: string) => void }} component */
export default function ({ data, parentElement, setTriggerValue }) {
  const host = /** @type {any} */ (parentElement.querySelector(".markup"));
  host.wanted = data;
  if (!host.pressed) draw(host);
  // An element that is replaced between the press and the release gets no click.
  host.onpointerdown = () => {
    host.pressed = true;
    const listening = new AbortController();
    const release = () => {
      listening.abort();
      setTimeout(() => {
        host.pressed = false;
        draw(host);
      });
    };
    for (const name of ["pointerup", "pointercancel", "contextmenu"])
      addEventListener(name, release, { signal: listening.signal });
  };
  host.onclick = (/** @type {any} */ { target }) => {
    const picked = target.closest("[data-pick]");
    if (picked) setTriggerValue("pick", picked.dataset.pick);
  };
}

/** @param {any} host */
function draw(host) {
  if (host.shown === host.wanted) return;
  const scrolled = host.firstElementChild?.scrollTop;
  const focused = host.querySelector("[data-pick]:focus-within")?.dataset.pick;
  host.innerHTML = host.shown = host.wanted;
  if (focused) {
    const picked = host.querySelector(`[data-pick="${CSS.escape(focused)}"]`);
    if (picked) host.firstElementChild.scrollTop = scrolled;
    (picked?.querySelector("button") ?? picked)?.focus({ preventScroll: true });
  }
  const failed = host.querySelector(".code-failed");
  const code = failed?.parentElement;
  if (code) code.scrollTop = failed.offsetTop - code.offsetTop - code.clientHeight / 2;
  host.querySelector(".methods [aria-current=true]")?.scrollIntoView({ block: "nearest" });
}
