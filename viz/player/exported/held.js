// What an exported file holds.

/**
 * @typedef {object} Held what searchlens/exporting/replay.py writes of a run
 * @property {Summary} summary
 * @property {Setting} setting
 * @property {string | null} parent the run that holds its steps and calls up to the fork
 * @property {boolean} is_branch
 * @property {Step[]} steps
 * @property {Call[]} calls
 * @property {TruthMarks["truth"]} truth
 * @property {TruthMarks["early_truth"]} early_truth
 * @property {Flag[]} deviations
 * @property {Survey} beliefs
 */

/**
 * @typedef {object} HeldLesson what searchlens/lessons/course.py writes
 * @property {LessonData} data
 * @property {string} start where its dial starts
 * @property {Record<string, OpenedLesson>} opened by position of the dial
 * @property {Frequency} frequency
 * @property {Record<string, string>} files by lesson; "" is the index
 */

/**
 * @typedef {object} File
 * @property {Held[]} runs
 * @property {Scene["source"][]} sources one for each run
 * @property {{ run: string, step: number | null }} first
 * @property {string} home
 * @property {Term[]} glossary
 * @property {HeldLesson} [lesson]
 */

/**
 * @param {Held} run
 * @param {Record<string, string>} drawings
 * @param {Record<string, Piece[]>} formulas by paragraph
 * @returns {Scene["source"]}
 */
function sourceOf(run, drawings, formulas) {
  const refuse = () => Promise.reject(new Error("This is a recording, which cannot be changed."));
  return {
    setting: async () => run.setting,
    progress: async (first) => ({
      run: run.summary,
      working: false,
      steps: run.steps.slice(first),
    }),
    calls: async ({ node, step, first = 0, last = Infinity }) =>
      run.calls.filter(
        (call) =>
          first <= call.step &&
          call.step <= last &&
          (step ?? call.step) === call.step &&
          (node === undefined || call.node === `${node}`),
      ),
    drawing: async (state) => (Object.hasOwn(drawings, state) ? drawings[state] : null),
    typeset: async (texts) =>
      texts.map((text) => (Object.hasOwn(formulas, text) ? formulas[text] : [text])),
    truth: async () => ({ truth: run.truth, early_truth: run.early_truth }),
    deviations: async () => run.deviations,
    beliefs: async () => run.beliefs,
    whys: refuse,
    breaks: async () => [],
    send: refuse,
    bookmark: refuse,
  };
}

/** @param {Held[]} runs parents first */
function inherit(runs) {
  for (const run of runs) {
    const parent = runs.find(({ summary }) => summary.id === run.parent);
    const fork = run.summary.fork_step ?? 0;
    if (!parent) continue;
    run.steps = [...parent.steps.slice(0, fork + 1), ...run.steps];
    run.calls = [...parent.calls.filter(({ step }) => step <= fork), ...run.calls];
  }
}

/** @returns {Promise<File>} */
export async function unpack() {
  const text = atob(document.getElementById("runs")?.textContent ?? "");
  const bytes = new Blob([Uint8Array.from(text, (character) => character.charCodeAt(0))]);
  const unzipped = bytes.stream().pipeThrough(new DecompressionStream("gzip"));
  const { drawings, formulas, ...file } = await new Response(unzipped).json();
  inherit(file.runs);
  const sources = file.runs.map((/** @type {Held} */ run) =>
    sourceOf(run, drawings[run.setting.family], formulas),
  );
  return { ...file, sources };
}
