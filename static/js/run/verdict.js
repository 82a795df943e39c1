/** The verdict: its headline, its sentence, the weight bar and its weak points. */
import { html, nothing } from "lit-html";
import { duration } from "../lib/format.js";
import { sign, toneOf } from "../lib/legend.js";
import { notice } from "../lib/view.js";
import { resultTone, shares } from "../tree/picture.js";
import { run } from "./state.js";

/** @import { Round, RunRecord } from "../types.js" */

/** @param {RunRecord} record @param {Round} round */
export function verdictView(record, round) {
  const running = record.status === "running";
  const tone = resultTone(record, round);
  const [first] = record.rounds;
  const stillOut =
    running && round.seats.some((voice) => ["waiting", "running"].includes(voice.status));
  const labels = [
    run.recount && "With your weights",
    round.round > 1 && `After round ${round.round}`,
    round.round === 1 && record.rounds.length > 1 && "The first, independent vote",
    stillOut && round.verdict && "Certain already",
  ];
  return html`${notice(record.caveat)}
    <div class="row apart" data-tone=${tone}>
      <h2>${sign(tone)}${round.headline}</h2>
      ${labels.filter(Boolean).map((label) => html`<span class="tag" data-tone="waiting">${label}</span>`)}
    </div>
    <p>${round.sentence}</p>
    ${weightBar(round)}
    ${round === first ? nothing : html`<p class="small">${sign(toneOf(first.verdict, first.split, "waiting"))} The first, independent verdict: <strong>${first.headline}</strong>. <span class="muted">${first.sentence}</span></p>`}
    ${round.fragility ? html`<p class="weak-points">${round.fragility.sentence}</p>` : nothing}
    ${run.hindsight?.earned ? html`<p class="weak-points earned">${run.hindsight.earned.sentence}</p>` : nothing}
    ${smallPrint(record)}`;
}

/** @param {RunRecord} record */
export function smallPrint(record) {
  return html`${notice(record.warning)}
    ${record.status === "running" ? nothing : html`<p class="muted small">${record.cost_sentence} ${timeTaken(record)}</p>`}`;
}

/** @param {Round} round */
function weightBar(round) {
  const parts = shares(round).map(([tone, weight]) => ({
    tone,
    weight: Number(weight.toFixed(2)),
  }));
  if (!parts.length) return nothing;
  const label = parts
    .map(({ tone, weight }) => `${tone === "waiting" ? "not cast" : tone} ${weight}`)
    .join(", ");
  return html`<div class="weight-bar" role="img" aria-label="Weight: ${label}">
    ${parts.map(({ tone, weight }) => html`<span data-tone=${tone} .style=${`flex: ${weight} 1 0`}>${tone === "waiting" ? nothing : sign(tone)}${weight}</span>`)}
  </div>`;
}

/** Time with a call under way, which leaves out any wait before a resume. @param {RunRecord} record */
function timeTaken({ calls }) {
  const spans = calls
    .map((call) => [call.started_at ?? 0, call.finished_at ?? 0])
    .filter(([start, end]) => start && end);
  let [busy, until] = [0, 0];
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    busy += Math.max(0, end - Math.max(start, until));
    until = Math.max(until, end);
  }
  return busy >= 0.05 ? `Time: ${duration(busy)}.` : "";
}
