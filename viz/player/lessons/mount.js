// Puts a lesson into a Streamlit page.

import { resumePresenting } from "../controls/presenter.js";
import { fitToWindow, loadStylesAndTree, whenPageShifts } from "../core/embedding.js";
import { ask, Source } from "../core/source.js";
import { LessonView } from "./lesson.js";

/** @type {(name: string) => LessonSource} */
function onServer(name) {
  const path = `lessons/${encodeURIComponent(name)}`;
  return {
    open: (wanted) => ask(`${path}/open`, {}, wanted),
    frequency: (input) => ask(`${path}/frequency`, { input }),
    run: (id) => new Source(id),
  };
}

/** @type {{ version: string, view: LessonView } | undefined} kept, so that Back finds it as it was */
let shown;
/** @type {any} */
let component;

function refit() {
  if (!shown?.view.element.isConnected) return;
  fitToWindow(shown.view.element);
  shown.view.draw();
}

/** @param {{ data: LessonData, parentElement: HTMLElement }} latest */
export async function mount(latest) {
  component = latest;
  await loadStylesAndTree();
  const { data, parentElement } = component;
  if (!shown) {
    resumePresenting();
    document.addEventListener("keydown", (event) => shown?.view.onKey(event), true);
    whenPageShifts(() => shown?.view.element, refit);
  }
  if (!shown || shown.version !== data.version) {
    shown?.view.element.remove();
    const view = new LessonView(data, onServer(data.name), (what, value) =>
      component.setTriggerValue(what, value),
    );
    shown = { version: data.version, view };
  } else if (shown.view.element.parentElement !== parentElement) shown.view.refresh();
  if (shown.view.element.parentElement !== parentElement) parentElement.append(shown.view.element);
  shown.view.element.focus({ preventScroll: true });
  refit();
}
