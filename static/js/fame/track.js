/** The track record: how each model and each way of counting did on known outcomes. */
import { html, nothing } from "lit-html";
import { api } from "../lib/api.js";
import { menu } from "../lib/controls.js";
import { rateView, table } from "../lib/figures.js";
import { percent, shortName } from "../lib/format.js";
import { attempt, problemNotice } from "../lib/view.js";
import { modelName } from "./leaderboard.js";
import { againstCost, calibration, errorGrid } from "./plots.js";

/** @import { Accuracies, Accuracy, Bin, Errors, TrackRecord } from "../types.js" */

const track = {
  group: "",
  adopted: "",
  /** @type {TrackRecord | null} */
  record: null,
  /** @type {Error | null} */
  problem: null,
};

export function loadTrack(group = "") {
  Object.assign(track, { group, adopted: "" });
  return attempt(track, async () => {
    const record = await api("GET", `track-record?group=${encodeURIComponent(group)}`);
    if (group === track.group) track.record = record;
  });
}

export function trackView() {
  const { record } = track;
  const groups = Object.entries(record?.groups ?? {}).map(([name, size]) => [
    name,
    `${name} (${size})`,
  ]);
  return html`<section class="card stack" id="track">
    <div class="row apart"><h2>Track record</h2>
      ${groups.length > 1 ? menu("Questions", { "": "All outcomes", ...Object.fromEntries(groups) }, track.group, loadTrack, { unlabelled: true }) : nothing}
    </div>
    ${record?.sentence === "" ? nothing : html`<p>${record?.sentence ?? (track.problem ? "" : "Working it out…")}</p>`}
    ${problemNotice(track.problem)}
    ${record ? html`<div class="halves">${againstCost(record.models)}${calibration(record.calibration)}</div>` : nothing}
    ${
      record?.models.length
        ? html`<div class="halves">
      <div class="stack">
        ${record.methods.length ? accuracies("Way of counting", record.methods, String) : nothing}
        ${accuracies("Model", record.models, modelName)}
        <p class="muted small">A tie or “partly true” is half right. Whatever is learned or chosen, the best single model included, is scored on other outcomes than it was chosen on. The scale runs from 40% to 100%.</p>
      </div>
      ${record.methods.length ? html`<div class="stack">${together(record)}${advice(record)}</div>` : nothing}
    </div>`
        : nothing
    }
    ${record?.choices ? onChoices(record.choices) : nothing}
    ${record?.numbers ? onNumbers(record.numbers) : nothing}
  </section>`;
}

/** @param {Accuracies} choices */
function onChoices({ sentence, methods, models, suggested_weights: weights }) {
  return html`<h3>Choices</h3><p>${sentence}</p>
    <div class="halves">
      ${againstCost(models)}${accuracies("Model, on choices", models, modelName, 0)}
      ${methods.length ? html`<div class="stack">${accuracies("Way of counting choices", methods, String, 0)}${suggestedRanks(weights, null)}</div>` : nothing}
    </div>`;
}

/** @param {Errors} numbers */
function onNumbers({ sentence, errors }) {
  const rows = errors.map(({ name, error, held }, index) => [
    index ? modelName(name) : name,
    error === null ? "–" : `${(100 * error).toFixed(1)}%`,
    rateView(held),
  ]);
  return html`<h3>Numbers</h3><p>${sentence}</p>
    ${table("Numbers", ["Estimator", "Usual error", "Its range held the truth"], rows)}`;
}

/** @param {string} heading @param {Accuracy[]} rows @param {(name: string) => unknown} label */
function accuracies(heading, rows, label, from = 0.4) {
  return table(
    heading,
    [heading, "Right"],
    rows.map(({ name, right }) => [label(name), rateView(right, { from, digits: 1 })]),
  );
}

/** @param {TrackRecord} record */
function together({ independent_votes: worth, usual_voters: voters, pairs }) {
  if (worth === null) return nothing;
  return html`<h3>Who errs together</h3>
    <p>${Math.round(voters ?? 0)} models are worth <strong>${worth.toFixed(1)} independent votes</strong>.</p>
    ${errorGrid(pairs)}`;
}

/** @param {TrackRecord} record */
function advice({ cheapest, suggested_weights: weights, weights_note: note }) {
  const cost = cheapest?.cost_share ? `, for ${percent(cheapest.cost_share)} of the cost` : "";
  return html`${
    cheapest
      ? html`<h3>The cheapest line-up</h3>
      <p><strong>${cheapest.models.map(shortName).join(", ")}</strong>${cost}. <span class="muted small">${cheapest.sentence}</span></p>`
      : nothing
  }
    ${suggestedRanks(weights, note)}`;
}

/** @param {Record<string, number>} weights @param {string | null} note */
function suggestedRanks(weights, note) {
  const adopted = track.adopted === JSON.stringify(weights);
  const adopt = () =>
    attempt(track, async () => {
      await api("PATCH", "settings", { weights });
      await loadTrack(track.group);
      track.adopted = JSON.stringify(weights);
    });
  return html`<h3>Suggested ranks</h3>
    <p class="small">${Object.entries(weights)
      .map(([provider, weight]) => `${provider}\u00a0×${weight}`)
      .join(", ")}</p>
    ${note ? html`<p class="muted small">${note}</p>` : nothing}
    <div class="row"><button type="button" ?disabled=${adopted} @click=${adopt}>Adopt these ranks</button>
      <span class="muted small" role="status">${adopted ? "Adopted. Settings can change them back." : "Nothing changes unless you do."}</span></div>`;
}
