/** The verdict: its headline, its sentence, the weight bar and its weak points. */
import { html, nothing } from "lit-html";
import { duration, optionName, percent, shortened } from "../lib/format.js";
import { barOrder, sign, toneOf } from "../lib/legend.js";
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
      <h2 class=${round.headline.length > 24 ? "long" : ""}>${sign(tone)}<bdi>${round.headline}</bdi></h2>
      ${labels.filter(Boolean).map((label) => html`<span class="tag" data-tone="waiting">${label}</span>`)}
    </div>
    <p>${round.sentence}</p>
    ${record.options.length ? optionBars(record, round) : weightBar(round)}
    ${reasons(round)}
    ${record.options.length ? nothing : seatsBar(round)}
    ${round === first ? nothing : html`<p class="small">${sign(toneOf(first.tone, first.split, "waiting"))} The first, independent verdict: <strong>${first.headline}</strong>. <span class="muted">${first.sentence}</span></p>`}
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
function reasons({ because, against, answer, seats }) {
  const labels = answer === null ? ["One side", "The other"] : ["Because", "Against"];
  return [because, against].map((reason, side) => {
    const author = seats.find(({ id }) => id === reason?.seat);
    if (!reason || !author) return nothing;
    return html`<p class="reason ${side ? "against" : "because"}" data-tone=${author.tone ?? ""}>
      <strong class="toned">${labels[side]}</strong> <bdi>${reason.text}</bdi> <span class="muted small unwrapped">${shortened(author.name, 32)}</span>
    </p>`;
  });
}

/** @param {RunRecord} record @param {Round} round */
function optionBars({ options, unrotated }, { verdict, shares, tones }) {
  const shareOf = (/** @type {string} */ name) =>
    verdict !== "NO_QUORUM" && Object.hasOwn(shares, name) ? shares[name] : 0;
  const ranked = options.toSorted((a, b) => shareOf(optionName(b)) - shareOf(optionName(a)));
  return html`<ol class="plain option-bars" aria-label="Options">${ranked.map((option) => {
    const name = optionName(option);
    return html`<li data-tone=${tones[name]}>
      ${sign(tones[name])}
      <span><bdi>${name}</bdi>${unrotated.includes(name) ? html` <span class="muted small">kept in its place</span>` : nothing}</span>
      <span class="value">${percent(shareOf(name))}</span>
      <span class="bar" .style=${`width: ${100 * shareOf(name)}%`}></span>
      ${typeof option === "string" || !option.text ? nothing : html`<details class="small"><summary class="muted">Its text</summary><p dir="auto">${option.text}</p></details>`}
    </li>`;
  })}</ol>`;
}

/** @param {Round} round */
function weightBar(round) {
  const parts = shares(round).map(([tone, weight]) => ({
    tone,
    weight: Number(weight.toFixed(2)),
  }));
  if (!parts.length || !Object.keys(round.weight).length) return nothing;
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

/** A divided provider counts as neither side, which would hide how its seats voted. @param {Round} round */
function seatsBar({ providers, shares, tones }) {
  if (!providers.some(({ split }) => split)) return nothing;
  const parts = barOrder("").filter((vote) => shares[vote]);
  return html`<p class="muted small">The bar above has the providers' weights. A provider whose seats disagree is on neither side, and counts as ${sign("mixed")} partly true.</p>
  <div class="row small seats-bar"><span class="muted">Seat by seat, weighted</span>
    ${parts.map((vote) => html`<span class="toned" data-tone=${tones[vote]}>${sign(tones[vote])} ${percent(shares[vote])}<span class="unseen"> ${vote}</span></span>`)}
    <span class="strip" aria-hidden="true">${parts.map((vote) => html`<span data-tone=${tones[vote]} .style=${`flex: ${shares[vote]} 1 0`}></span>`)}</span>
  </div>`;
}
