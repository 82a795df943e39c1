/** A conversation: its other turns, above and below the run on screen, and its cost so far. */
import { html, nothing } from "lit-html";
import { counted, dollars, shortened, shortName } from "../lib/format.js";
import { sign, toneOfListed } from "../lib/legend.js";
import { markdown } from "../lib/markdown.js";
import { redraw } from "../lib/view.js";
import { run } from "./state.js";

/** @import { Earlier, Transcript } from "../types.js" */

const UNFOLDED = 3; // turns on each side of the one on screen
const QUESTION_CHARACTERS = 400;

/** Whether the run on screen is one of several turns. */
export function isConversation() {
  return Boolean(run.record?.follows) || (run.transcript?.turns.length ?? 0) > 1;
}

/** @param {"before" | "after"} side */
export function otherTurns(side) {
  const { transcript, id } = run;
  const at = transcript?.turns.findIndex((turn) => turn.id === id) ?? -1;
  if (!transcript || at < 0) return nothing;
  const shown = transcript.turns
    .map((turn, index) => ({ turn, away: side === "before" ? at - index : index - at }))
    .filter(({ away }) => away > 0);
  if (!shown.length) return nothing;
  return html`<ol class="plain stack tight transcript" aria-label=${side === "before" ? "Earlier turns" : "Later turns"}>
    ${shown.map(({ turn, away }) => turnView(turn, transcript, away <= UNFOLDED))}
  </ol>`;
}

export function costSoFar() {
  if (!run.transcript || run.transcript.runs.length < 2) return nothing;
  const { turns, runs, whole } = run.transcript;
  const inLine = new Set(turns.map(({ id }) => id));
  const branches = runs.filter(({ id }) => !inLine.has(id));
  return html`<div class="so-far muted small">
    ${branches.map(({ id, title }) => html`<p>Also asked: <a href="/runs/${id}">${shortened(title, 140)}</a></p>`)}
    <p>${counted(turns.length, "turn")}${whole.cost_usd === null ? "" : `, ${dollars(whole.cost_usd)} so far`}</p>
  </div>`;
}

/** A folded turn is drawn only when it is opened, so a long thread opens as fast as a short one.
 * @param {Earlier} turn @param {Transcript} transcript @param {boolean} near */
function turnView(turn, { runs }, near) {
  const listed = runs.find(({ id }) => id === turn.id);
  const open = run.unfolded.get(turn.id) ?? near;
  const fold = (/** @type {Event} */ event) => {
    run.unfolded.set(turn.id, /** @type {HTMLDetailsElement} */ (event.target).open);
    redraw();
  };
  const tone = listed ? toneOfListed(listed) : "done";
  const body = () => html`<div class="stack">
    ${turn.side_by_side && turn.replies?.length ? turn.replies.map(({ seat, text }) => html`<h3>${shortName(seat)}</h3>${markdown(text)}`) : listed?.form ? html`<p class="prose raw" dir="auto">${turn.result}</p>` : markdown(turn.result)}
    ${listed ? html`<p class="small"><a href="/runs/${listed.id}">Open its tree and seats</a></p>` : nothing}
  </div>`;
  return html`<li class="card" data-tone=${tone}><details ?open=${open} @toggle=${fold}>
    <summary>${sign(tone)} <bdi>${shortened(turn.question, QUESTION_CHARACTERS)}</bdi> <span class="toned small">${listed?.outcome}</span></summary>
    ${open ? body() : nothing}
  </details></li>`;
}
