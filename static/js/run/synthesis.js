/** Beside the tree in the open modes: what the chair wrote or the judge chose, and what failed. */

import { html, nothing } from "lit-html";
import { shortName } from "../lib/format.js";
import { sign } from "../lib/legend.js";
import { markdown } from "../lib/markdown.js";
import { MODES } from "../lib/modes.js";
import { notice } from "../lib/view.js";
import { resultTone } from "../tree/picture.js";
import { answerText, misquotes } from "./answers.js";
import { statement } from "./claims.js";
import { failureItem } from "./seat.js";
import { nameOf, wordsOf } from "./state.js";
import { smallPrint } from "./verdict.js";

/** @import { Round, RunRecord } from "../types.js" */

/** @type {Record<string, string>} */
const FAILED_TO = {
  answer: "Failed to answer",
  review: "Failed to review",
  revise: "Failed to revise",
  claims: "Failed to compare",
  ground: "Failed to check",
  chair: "Failed to write up",
};

/** @param {RunRecord} record @param {Round} round */
export function synthesisView(record, round) {
  const { caveat, chairing, gate, judgement, seats } = record;
  const tone = resultTone(record, round);
  const alone = seats.length === 1 && !MODES[record.mode].chairs_one ? seats[0] : undefined;
  const chosen = seats.find((seat) => seat.id === judgement?.seat) ?? alone;
  const lead = chosen ? null : record.lead;
  const blind =
    record.status === "running"
      ? "The answers come together once all are in, so that speed gives nothing away."
      : record.offers.includes("pick") &&
        "Read the answers below, and pick the best. Then you see who wrote them.";
  return html`${notice(caveat)}
    <div class="row apart" data-tone=${tone}>
      <h2 class=${lead ? "lead" : ""}>${sign(tone)}<bdi>${lead ?? (alone?.status === "done" ? alone.name : record.headline)}</bdi></h2>
      ${chairing && !record.veiled ? html`<span class="tag" data-tone=${chairing.stand_in ? "mixed" : "waiting"}>${chairing.stand_in ? "Stand-in chair" : "Chair"}: ${shortName(chairing.model)}</span>` : nothing}
    </div>
    ${record.veiled && blind ? html`<p>${blind}</p>` : nothing}
    ${judgement ? html`<p>${judgement.sentence}</p>` : nothing}
    ${alone ? misquotes(alone) : nothing}
    ${chosen ? answerText(chosen) : chairText(record)}
    ${gate && !gate.open ? contested(record) : nothing}
    ${gate ? html`<p class="weak-points">${gate.sentence}</p>` : nothing}
    ${record.claims.length ? nothing : notice(record.claims_note)}
    <p class="muted small">${record.sentence} ${record.ranking_note}</p>
    ${smallPrint(record)}`;
}

/** @param {RunRecord} record */
function contested({ claims }) {
  const split = claims.filter(({ standing }) => standing.includes("split"));
  return split.slice(0, 3).map((claim) => html`<div class="stack tight">${statement(claim)}</div>`);
}

/** @param {RunRecord} record */
function chairText({ chairing, synthesis, caveat, lead }) {
  if (synthesis) {
    const text = synthesis.slice(caveat?.length).trimStart();
    // What stands above as the headline is not said twice.
    const answer = text.replace(/^#+ Answer\s+/, "");
    const said = lead && [`**${lead}**`, lead].find((form) => answer.startsWith(form));
    return html`<div class="synthesis">${markdown(said ? answer.slice(said.length) : text)}</div>`;
  }
  if (chairing?.status !== "running") return nothing;
  return html`<div class="synthesis">${markdown(wordsOf({ ...chairing, round: 1 }, chairing.seat).text)}</div>`;
}

/** @param {RunRecord} record */
export function failuresCard({ failures, council, veiled }) {
  if (!failures.length) return nothing;
  const who = (/** @type {string} */ id) => {
    const seat = [...council.seats, council.chair].find((each) => each?.id === id);
    return seat?.title && !veiled ? `${seat.title} (${shortName(seat.model)})` : nameOf(id);
  };
  return html`<section class="card stack"><h3>Failed</h3>
    <ul class="plain voices">${failures.map(({ seat, stage, error }, index) =>
      failureItem(
        seat,
        who(seat),
        `${FAILED_TO[stage] ?? "Failed"} (${error.kind.replace("_", " ")})`,
        error,
        failures[index - 1]?.error,
      ),
    )}</ul>
  </section>`;
}
