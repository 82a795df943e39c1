/** Every seat's estimate and range, against the council's. */
import "d3";
import { html, nothing } from "lit-html";
import { figure } from "../lib/format.js";

/** @import { Round, Voice } from "../types.js" */

const LOGARITHMIC_FROM = 100; // times the least

/** @param {Round} round @param {string | null} unit */
export function estimatesPlot({ seats, answer, range }, unit) {
  const voters = d3.sort(
    seats.filter(({ estimate }) => estimate !== null),
    ({ estimate }) => estimate,
  );
  if (!voters.length) return nothing;
  const { scale, ticks, logarithmic } = axisFor(voters);
  const at = (/** @type {number} */ value) => `${scale(value)}%`;
  /** @param {string} name @param {number} estimate @param {unknown[] | null} ends */
  const row = (name, estimate, ends, kind = "") => {
    const [low, high] = (ends ?? [estimate, estimate]).map(Number);
    const span = low === high ? "" : `(${figure(low)} to ${figure(high)})`;
    return html`<li class=${kind}>
      <span class="who">${name}</span>
      <span class="track" aria-hidden="true">
        ${range ? html`<span class="pooled" .style=${`left: ${at(Number(range[0]))}; right: calc(100% - ${at(Number(range[1]))})`}></span>` : nothing}
        ${typeof answer === "number" ? html`<span class="median" .style=${`left: ${at(answer)}`}></span>` : nothing}
        <span class="band" .style=${`left: ${at(low)}; right: calc(100% - ${at(high)})`}></span>
        <span class="dot" .style=${`left: ${at(estimate)}`}></span>
      </span>
      <span class="value">${figure(estimate)} <span class="muted">${span}</span></span>
    </li>`;
  };
  const notes = [unit && `In ${unit}.`, logarithmic && "The scale is logarithmic."];
  return html`<figure class="estimates" data-scale=${logarithmic ? "log" : "linear"}>
    <ol class="plain" aria-label="Estimates">
      ${typeof answer === "number" ? row("The council", answer, range, "council") : nothing}
      ${voters.map((voice) => row(voice.name, voice.estimate ?? 0, voice.range))}
      <li aria-hidden="true"><span class="track axis">${ticks.map((tick) => html`<span .style=${`left: ${at(tick)}`}>${figure(tick)}</span>`)}</span></li>
    </ol>
    <figcaption class="muted small">A dot is an estimate, and a band its 80% range. ${notes.filter(Boolean).join(" ")}</figcaption>
  </figure>`;
}

/** It takes in every estimate, however far out. @param {Voice[]} voters */
function axisFor(voters) {
  const estimates = voters.map(({ estimate }) => estimate ?? 0);
  const values = [...estimates, ...voters.flatMap(({ range }) => (range ?? []).map(Number))];
  const [least = 1, most = 1] = d3.extent(values.filter((value) => value > 0));
  if (estimates.every((value) => value > 0) && most >= least * LOGARITHMIC_FROM) {
    const scale = d3.scaleLog([least, most], [0, 100]).clamp(true);
    const [first, last] = [Math.ceil(Math.log10(least)), Math.floor(Math.log10(most))];
    const powers = d3.range(first, last + 1, Math.ceil((last - first + 1) / 4));
    return { scale, ticks: powers.map((power) => Number(`1e${power}`)), logarithmic: true };
  }
  const [low = 0, high = 0] = d3.extent(values);
  const scale = d3.scaleLinear([low, high], [0, 100]);
  return { scale, ticks: scale.ticks(3), logarithmic: false };
}
