/** How far a table's answers can be trusted. */
import "d3";
import { html, nothing, svg } from "lit-html";
import { axes, rateView, table } from "../lib/figures.js";
import { percent } from "../lib/format.js";
import { inWords } from "./rows.js";
import { state } from "./state.js";

/** @import { Confusion, Progress, Quality } from "../types.js" */

export function qualityView() {
  const { quality, table: batch } = state;
  if (!quality?.rows || !batch) return nothing;
  const answers = Object.entries(quality.answers).map(([name, rate]) => [
    html`<bdi>${inWords(batch, name)}</bdi>`,
    rateView(rate),
  ]);
  const knows = quality.seats.some(({ right }) => right);
  const seats = quality.seats.map(({ name, with_the_jury, kappa, right }) => [
    name,
    with_the_jury ? rateView(with_the_jury) : html`<span class="muted">No votes</span>`,
    kappa?.toFixed(2) ?? "–",
    ...(knows ? [right ? rateView(right) : "–"] : []),
  ]);
  return html`<section class="card stack" aria-label="Quality">
    <h2>How far to trust it</h2>
    <div class="stack tight">${quality.sentences.map((sentence) => html`<p>${sentence}</p>`)}</div>
    <div class="halves">
      ${answers.length ? table("The answers", ["Answer", batch.usage?.judges ? "Win rate" : "The jury's share of the rows"], answers) : nothing}
      ${quality.confusion ? confusionView(batch, quality.confusion) : nothing}
      ${quality.curve.length ? curveView(quality) : nothing}
    </div>
    ${table("Each seat", ["Seat", "Sides with the jury", "Kappa", ...(knows ? ["Right"] : [])], seats)}
    <p class="muted small">Kappa is a seat's agreement with the jury beyond chance, and 1 is perfect. A seat that failed or was not asked is left out of that row.</p>
  </section>`;
}

/** @param {Progress} batch @param {Confusion} confusion */
function confusionView(batch, { down, across, labels, counts }) {
  const names = labels.map((label) => inWords(batch, label));
  const rows = counts.map((row, at) => {
    const total = row.reduce((sum, count) => sum + count, 0);
    const cell = (/** @type {number} */ count, /** @type {number} */ place) =>
      html`<span class="heat" data-tone=${place === at ? "good" : "bad"} .style=${`--heat: ${Math.sqrt(count / total)}`}>${count.toLocaleString("en")}</span>`;
    return total ? [[names[at], ...row.map(cell)]] : [];
  });
  return table("Confusion matrix", [`${down} ↓ ${across} →`, ...names], rows.flat());
}

/** @param {Quality} quality */
function curveView({ curve }) {
  const x = d3.scaleLinear([0, 0.5], [38, 310]);
  const y = d3.scaleLinear([curve[0].right.low, 1], [140, 8]).nice(4);
  const points = curve.map(
    ({ reviewed, right }) => /** @type {[number, number]} */ ([x(reviewed), y(right.rate ?? 0)]),
  );
  const words = curve.map(
    ({ reviewed, right }) => `${percent(reviewed)} reviewed: ${percent(right.rate ?? 0)} right`,
  );
  return html`<div class="stack tight"><h3>Accuracy as more rows are reviewed</h3>
    <svg class="plot" viewBox="0 0 320 174" role="img" aria-label=${words.join("; ")}>
      ${axes(
        x,
        y,
        x.ticks(5).map((tick) => [tick, percent(tick)]),
        "Rows that a person reviews, the most doubtful first",
      )}
      <path class="line" d=${d3.line()(points) ?? ""}/>
      ${curve.map(({ right }, at) => svg`<line class="range" x1=${points[at][0]} x2=${points[at][0]} y1=${y(right.low)} y2=${y(right.high)}/><circle cx=${points[at][0]} cy=${points[at][1]} r="2.5"><title>${words[at]}</title></circle>`)}
    </svg>
  </div>`;
}
