// A whole stored run, to be shown beside another.

import { Timeline } from "../core/timeline.js";

/** One of the two runs. A user's changes are not steps of its search, so they take no position. */
export class StoredRun {
  timeline = new Timeline();
  /** @type {number[]} */
  steps = [];
  /** @type {any} */
  setting;
  /** @type {any} */
  run;

  /** @param {Scene["source"]} source */
  constructor(source) {
    this.source = source;
  }

  async load() {
    this.setting = await this.source.setting();
    for (let more = true; more; ) {
      const { run, steps } = await this.source.progress(this.timeline.steps.length);
      this.timeline.append(steps);
      this.run = run;
      more = steps.length > 0 && this.timeline.head < run.steps;
    }
    this.steps = this.timeline.steps.flatMap(({ change }, step) =>
      change.phase === "intervene" ? [] : [step],
    );
    return this;
  }

  /** @param {number} position */
  seek(position) {
    this.timeline.seek(this.steps[position] ?? this.timeline.head);
  }
}
