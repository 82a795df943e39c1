/** The same ballots under the weights of the sliders. */
import { html, nothing } from "lit-html";
import { api } from "../lib/api.js";
import { inputOf } from "../lib/controls.js";
import { attempt, redraw } from "../lib/view.js";
import { keep, run } from "./state.js";

/** @import { RunRecord } from "../types.js" */

let recounting = false;

/** @param {RunRecord} record */
export function weightSliders({ providers, council }) {
  const weights = run.weights ?? council.weights;
  const most = Math.max(5, ...Object.values(council.weights));
  if (providers.length < 2) return nothing;
  return html`<details ?open=${run.triedWeights}><summary class="small">Try other weights</summary>
    <div class="sliders">
      ${providers.map(
        ({ provider, label }, index) => html`<label for="weight-${index}">${label}</label>
          <input id="weight-${index}" type="range" min="0" max=${most} step="0.5" .value=${String(weights[provider])}
            @input=${(/** @type {Event} */ event) => reweigh({ ...weights, [provider]: Number(inputOf(event).value) })}>
          <span aria-hidden="true">${weights[provider]}</span>`,
      )}
    </div>
    <p class="row apart muted small">The stored run stays as it is. <button type="button" ?disabled=${!run.weights} @click=${() => reweigh(null)}>Reset</button></p>
  </details>`;
}

/** @param {Record<string, number> | null} weights */
function reweigh(weights) {
  const stored = run.record?.council.weights ?? {};
  const moved = Object.entries(weights ?? {}).some(([name, weight]) => weight !== stored[name]);
  keep({ weights: moved ? weights : null });
  recount();
}

/** Keeps one recount in flight, so that a dragged slider never shows a stale one last. */
export async function recount() {
  const { id, weights, record } = run;
  if (weights) run.triedWeights = true;
  else run.recount = null;
  redraw();
  if (recounting || !weights || !record || record.status === "running") return;
  recounting = true;
  await attempt(run, async () => {
    const counted = await api("POST", `runs/${id}/recount`, { weights });
    if (run.weights && run.record === record) run.recount = counted;
  });
  recounting = false;
  if (run.weights !== weights || run.record !== record) recount();
}

/** Says how a record's weights differ from those that it was run with, if they do.
 * @param {RunRecord} record */
export function whoseWeights({ providers, council }) {
  const moved = providers
    .filter(({ provider, weight }) => weight !== council.weights[provider])
    .map(
      ({ provider, label, weight }) => `${label} at ${weight} (was ${council.weights[provider]})`,
    );
  return moved.length ? `With your weights, not the run's own: ${moved.join(", ")}.` : "";
}
