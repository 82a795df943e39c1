/** What the user can say of a run afterwards: how it turned out, its kind and its tag. */
import { html, nothing } from "lit-html";
import { checkbox, menu, onChange, segments } from "../lib/controls.js";
import { KINDS } from "../lib/format.js";
import { markdown } from "../lib/markdown.js";
import { problemNotice } from "../lib/view.js";
import { mark } from "./marks.js";
import { run } from "./state.js";

/** @param {import("../types.js").RunRecord} record */
export function hindsightCard({ form, kill_criteria: criteria }) {
  if (!run.hindsight) return problemNotice(run.unmarked);
  const { marks, kind } = run.hindsight;
  const outcomes = { null: "Not known", true: "True", false: "False" };
  const passed = marks.came_to_pass;
  const tick = (/** @type {string} */ criterion) => (/** @type {boolean} */ on) =>
    mark({ ticks: { [criterion]: on } }, criterion);
  const tag = onChange(({ value }) => mark({ tag: value.trim() || null }));
  return html`<section class="card stack">
    ${form ? html`<div class="row apart"><h3>It turned out</h3>${segments("How it turned out", outcomes, String(marks.truth), (truth) => mark({ truth: JSON.parse(truth) }))}</div>` : nothing}
    ${criteria.length ? html`<h3>Kill criteria that came to pass</h3>${criteria.map((criterion) => checkbox(markdown(criterion), passed.includes(criterion), tick(criterion)))}` : nothing}
    <details><summary class="small">Filed under ${marks.tag ?? kind}</summary>
      <div class="row bottom">
        ${menu("Kind", KINDS, kind, (chosen) => mark({ kind: chosen }))}
        ${form ? html`<label class="field grow">Tag <input maxlength="80" value=${marks.tag ?? ""} .value=${marks.tag ?? ""} @change=${tag}></label>` : nothing}
      </div>
    </details>
    ${problemNotice(run.unmarked)}
  </section>`;
}
