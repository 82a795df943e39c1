/** What the user can say of a run afterwards: how it turned out, its kind and its tag. */
import { html, nothing } from "lit-html";
import { checkbox, menu, onChange, segments } from "../lib/controls.js";
import { KINDS, optionName } from "../lib/format.js";
import { markdown } from "../lib/markdown.js";
import { problemNotice } from "../lib/view.js";
import { mark } from "./marks.js";
import { run } from "./state.js";

/** @param {import("../types.js").RunRecord} record */
export function hindsightCard({ form, options, unit, kill_criteria: criteria }) {
  if (!run.hindsight) return problemNotice(run.unmarked);
  const { marks, kind } = run.hindsight;
  const passed = marks.came_to_pass;
  const tick = (/** @type {string} */ criterion) => (/** @type {boolean} */ on) =>
    mark({ ticks: { [criterion]: on } }, criterion);
  const tag = onChange(({ value }) => mark({ tag: value.trim() || null }));
  return html`<section class="card stack">
    ${form && form !== "auto" ? html`<div class="row apart"><h3>It turned out</h3>${outcomeControl(form, options.map(optionName), unit, marks.truth)}</div>` : nothing}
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

/** @param {string} form @param {string[]} options @param {string | null} unit @param {unknown} truth */
function outcomeControl(form, options, unit, truth) {
  const label = "How it turned out";
  const save = (/** @type {string} */ given) => mark({ truth: given.trim() || null });
  const marked = String(truth ?? "");
  if (options.length)
    return menu(label, [["", "Not known"], ...options.map((name) => [name, name])], marked, save, {
      unlabelled: true,
    });
  if (form === "number")
    return html`<label class="row unbroken small"><input size="12" aria-label=${label} placeholder="Not known" value=${marked} .value=${marked}
      @change=${onChange(({ value }) => save(value))}>${unit}</label>`;
  return segments(label, { "": "Not known", true: "True", false: "False" }, marked, save);
}
