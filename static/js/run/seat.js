/** One seat in full: what it is writing or wrote, its sources, its quotations and its cost. */
import { html, nothing } from "lit-html";
import { dollars, duration } from "../lib/format.js";
import { sign } from "../lib/legend.js";
import { markdown } from "../lib/markdown.js";
import { notice, withCode } from "../lib/view.js";
import { successorOffer } from "../settings/successor.js";
import { seatTone } from "../tree/picture.js";
import { retryButton } from "./paid.js";
import { nameOf, run, select, wordsOf } from "./state.js";

/** @import { CallRecord, Failure, Link, Round, RunRecord } from "../types.js" */

/** @type {Record<string, string>} */
const STAGES = {
  read: "Reading the question",
  answer: "Its own answer",
  revise: "After reading the others",
  wording: "On the opposite wording",
  opposite: "Writing the opposite",
  review: "Its review of the others",
  chair: "Standing in as chair",
  claims: "Comparing the claims",
  ground: "Weighing the sources",
};

/** @param {string} id */
export function seatButton(id) {
  return html`<button type="button" class="link" @click=${() => select(id)}>${nameOf(id)}</button>`;
}

/** @param {string} id @param {unknown} who @param {string} what @param {Failure} error
 * @param {Failure | null} [above] the failure listed before it */
export function failureItem(id, who, what, error, above) {
  return html`<li data-tone="failed">
    <div class="row apart unbroken who">
      <span>${sign("failed")} ${who} <span class="toned">${what}</span></span>
      ${error.kind === "budget" ? nothing : retryButton(id)}
    </div>
    ${error.message === above?.message ? html`<p class="muted small">The same.</p>` : html`<p dir="auto">${withCode(error.message)}</p>`}
    ${error.kind === "model" ? successor(id) : nothing}
  </li>`;
}

/** @param {string} id */
function successor(id) {
  const { council, veiled } = /** @type {RunRecord} */ (run.record);
  const seat = [...council.seats, council.chair].find((each) => each?.id === id);
  return seat && !veiled && run.prices ? successorOffer(seat.model) : nothing;
}

/** @param {{text: string, found: boolean}} quote */
export function quoteView({ text, found }) {
  return html`<p class="small"><span class="tag" data-tone=${found ? "good" : "bad"}>${found ? "Found in the document" : "Not found in the document"}</span> “${text}”</p>`;
}

/** @param {Link[]} links */
export function sourceList(links) {
  return html`<ol class="sources">
    ${links.map(({ url, title }) => html`<li><a href=${url} target="_blank" rel="noreferrer">${title || url}</a></li>`)}
  </ol>`;
}

/** @param {RunRecord} record @param {Round} round @param {string} id */
export function seatCard(record, round, id) {
  const voice = round.seats.find((seat) => seat.id === id);
  const totals = record.seats.find((seat) => seat.id === id);
  if (!voice || !totals) return nothing;
  const latest = new Map(
    record.calls
      .filter((call) => call.seat === id && !call.superseded_at)
      .map((call) => [`${call.stage} ${call.round}`, call]),
  );
  const calls = [...latest.values()]
    .filter((call) => call.stage !== "revise" || !record.form || call.round <= round.round)
    .reverse();
  const facts = [
    !record.veiled && voice.model,
    voice.confidence !== null && `${Math.round(voice.confidence * 100)}% sure, by its own account`,
    totals.input_tokens && `${totals.input_tokens} tokens in, ${totals.output_tokens ?? "?"} out`,
    totals.cost_usd === null
      ? voice.status === "done" && !record.veiled && "cost unknown"
      : `${totals.cost_estimated ? "about " : ""}${dollars(totals.cost_usd)}`,
    record.unpriced.includes(id) && "outside the budget",
    record.council.research && !voice.searches && !record.veiled && "it doesn't search the web",
  ];
  const again = `Ask this seat ${voice.status === "skipped" ? "anyway" : "again"}`;
  const beside = (
    /** @type {number} */ step,
    /** @type {string} */ label,
    /** @type {string} */ arrow,
  ) => {
    const { seats } = round;
    const other = seats.at((seats.indexOf(voice) + step) % seats.length);
    return seats.length > 1
      ? html`<button type="button" class="quiet icon" aria-label=${label} @click=${() => select(other?.id ?? null)}>${arrow}</button>`
      : nothing;
  };
  return html`<section class="card stack seat-card" tabindex="-1" aria-label="Seat ${voice.name}" data-tone=${seatTone(voice)}>
    <div class="row apart unbroken">
      <h2>${sign(seatTone(voice))} ${voice.name} <span class="tag">${voice.standing}</span></h2>
      <span class="unwrapped">
        ${beside(-1, "The seat before", "‹")}${beside(1, "The next seat", "›")}
        <button type="button" class="quiet icon" aria-label="Close this seat" @click=${() => select(null)}>×</button>
      </span>
    </div>
    <p class="muted small">${facts.filter(Boolean).join(" · ")}</p>
    ${voice.key ? html`<p class="small">It was not told the options' names. For this seat, ${voice.key}.</p>` : nothing}
    ${voice.status === "skipped" && record.verdict ? html`<p class="small">Thrift left it out: its vote ${record.settled === "learned" ? "was unlikely to change" : "could not have changed"} the verdict.</p>` : nothing}
    ${calls.map((call) => callView(call, calls.length > 1 || call.stage === "read"))}
    ${run.prices?.retry[id] ? html`<div>${retryButton(id, again, "")}</div>` : nothing}
  </section>`;
}

/** @param {CallRecord} call @param {boolean} titled */
function callView(call, titled) {
  const { text, thinking } = wordsOf(call, call.seat);
  const [stage, restated] = call.stage.split(".");
  const title = restated
    ? "Asked to restate it"
    : `${STAGES[stage] ?? stage}${stage === "revise" ? `, round ${call.round}` : ""}`;
  const took =
    call.started_at && call.finished_at ? ` · ${duration(call.finished_at - call.started_at)}` : "";
  const quotes = call.reading && "quotes" in call.reading ? call.reading.quotes : [];
  return html`<section class="stack">
    ${titled ? html`<h3>${title}${took}</h3>` : nothing}
    ${stage === "review" && !restated ? html`<p class="muted small">In the order of their letters, it read ${call.shown.map(nameOf).join(", ")}.</p>` : nothing}
    ${call.retries.length ? html`<p class="muted small">Retried ${call.retries.length}× after: ${call.retries.at(-1)?.message}</p>` : nothing}
    ${notice(call.error?.message, "bad")}
    ${call.notes.length ? html`<p class="muted small">${call.notes.join(" ")}</p>` : nothing}
    ${thinking ? html`<details class="muted" ?open=${!text}><summary class="small">Thinking</summary>${markdown(thinking)}</details>` : nothing}
    ${text ? markdown(text) : nothing}
    ${quotes.map(quoteView)}
    ${call.citations.length ? sourceList(call.citations) : nothing}
  </section>`;
}
