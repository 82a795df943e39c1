/** Beside the tree, in order: the verdict, the chosen seat, the wording check, the dissent and the failures. */
import { html, nothing } from "lit-html";
import { sign } from "../lib/legend.js";
import { reasonOf, seatTone } from "../tree/picture.js";
import { nextSteps } from "./actions.js";
import { checksCard } from "./claims.js";
import { hindsightCard } from "./hindsight.js";
import { runProblem } from "./paid.js";
import { failureItem, seatButton, seatCard, sourceList } from "./seat.js";
import { run, shownRound, wordsOf } from "./state.js";
import { failuresCard, synthesisView } from "./synthesis.js";
import { verdictView } from "./verdict.js";
import { weightSliders } from "./weights.js";
import { wordingCard } from "./wording.js";

/** @import { Round, RunRecord, Voice } from "../types.js" */

/** @param {RunRecord} record */
export function runPanels(record) {
  const round = shownRound(record);
  const ended = record.status !== "running";
  return html`<section class="card stack verdict">
      ${record.form ? verdictView(record, round) : synthesisView(record, round)}
      ${record.sources.length ? html`<details open><summary class="small">Sources</summary>${sourceList(record.sources)}</details>` : nothing}
      ${ended ? html`${nextSteps(record)}${round.seats.some((voice) => voice.vote) ? weightSliders(record) : nothing}` : nothing}
      ${runProblem(record)}
    </section>
    ${run.seat ? seatCard(record, round, run.seat) : nothing}
    ${wordingCard(record)}
    ${record.form ? checksCard(record) : nothing}
    ${record.form && !record.failures.length ? voicesCard(round, ended) : failuresCard(record)}
    ${ended ? hindsightCard(record) : nothing}`;
}

/** @param {Round} round @param {boolean} ended */
function voicesCard({ seats, verdict, answer, split }, ended) {
  const counts = (/** @type {Voice} */ voice) => voice.vote && !voice.abstains;
  const noMajority = split || answer === null;
  const groups = Object.entries({
    [noMajority ? "Where they stand" : "The dissent"]: seats
      .filter((voice) => verdict && counts(voice) && (noMajority || voice.dissents))
      .sort((a, b) => String(a.vote).localeCompare(String(b.vote))),
    "Changed their vote": seats.filter((voice) => voice.moved_from),
    Failed: seats.filter((voice) => voice.error),
    Abstained: seats.filter((voice) => voice.abstains),
  }).filter(([, voices]) => voices.length);
  if (!groups.length) {
    return ended && verdict
      ? html`<p class="card muted small">No seat dissented. Models often share mistakes, so agreement is not proof. Pick a seat in the tree to read its reasons.</p>`
      : nothing;
  }
  return html`<section class="card stack">
    ${groups.map(([title, voices]) => html`<h3>${title}</h3><ul class="plain voices">${voices.map((voice, index) => voiceItem(voice, title === "Failed", voices[index - 1]))}</ul>`)}
  </section>`;
}

/** @param {Voice} voice @param {boolean} failure @param {Voice} [above] */
function voiceItem(voice, failure, above) {
  const { id, standing, error } = voice;
  if (failure && error) return failureItem(id, seatButton(id), standing, error, above?.error);
  return html`<li data-tone=${seatTone(voice)}>
    <div class="row apart who">
      <span>${sign(seatTone(voice))} ${seatButton(id)} <span class="toned">${standing}</span></span>
    </div>
    <p dir="auto">${reasonOf(voice) ?? [wordsOf(voice, id).text.slice(0, 300), voice.key].filter(Boolean).join(" ")}</p>
  </li>`;
}
