/** The claims-by-seats grid, and what sources say of a claim. */
import { html, nothing } from "lit-html";
import { capitalised } from "../lib/format.js";
import { sign } from "../lib/legend.js";
import { cite } from "./answers.js";
import { paidButton } from "./paid.js";
import { act, nameOf, run } from "./state.js";

/** @import { Claim, Finding, RunRecord } from "../types.js" */

const TONES = {
  confident_split: "bad",
  split: "SPLIT",
  agreed: "good",
  denied: "done",
  some: "waiting",
};
const SUPPORT = {
  supported: "good",
  contradicted: "bad",
  unsupported: "mixed",
  unchecked: "waiting",
};

/** @param {RunRecord} record */
export function claimsGrid(record) {
  if (!record.claims.length) return nothing;
  const seats = record.seats.filter(
    (seat) => seat.status === "done" && !seat.abstains && !seat.late,
  );
  return html`<section class="card stack claims">
    <div class="row apart"><h2>Claim by claim</h2>${lookUpOffer(record)}</div>
    <p class="muted small">${record.claims_note} A hollow mark is hedged. Pick a mark to see its passage.</p>
    <div class="scrolls" tabindex="0" role="region" aria-label="Claims"><table>
      <thead><tr><th>Claim</th>${seats.map(({ name }) => html`<th class="centred">${name}</th>`)}<th>Check</th></tr></thead>
      <tbody>${record.claims.map(
        (claim) => html`<tr>
        <th scope="row">${statement(claim)}</th>
        ${seats.map(({ id }) => html`<td class="centred">${positionOf(claim, id)}</td>`)}
        <td class="check-cell">${claim.grounding ? findingView(claim.grounding) : nothing}</td>
      </tr>`,
      )}</tbody>
    </table></div>
  </section>`;
}

/** A vote's summaries, checked. @param {RunRecord} record */
export function checksCard(record) {
  if (!record.grounding.length) return nothing;
  return html`<section class="card stack">
    <div class="row apart"><h3>Fact check</h3>${lookUpOffer(record)}</div>
    <ul class="plain voices">${record.grounding.map((finding) => html`<li><p dir="auto">${finding.claim}</p>${findingView(finding)}</li>`)}</ul>
  </section>`;
}

/** @param {RunRecord} record */
function lookUpOffer({ offers, council }) {
  if (!offers.includes("ground")) return nothing;
  const label = council.online_checks ? "Retry the look-ups" : "Look them up online";
  return paidButton(label, run.prices?.ground, () => act("ground", { online_checks: true }), {
    title:
      "Sends the claims to Frankfurter, Wikipedia and DuckDuckGo, and pays for one call to weigh them.",
  });
}

/** @param {Claim} claim */
export function statement({ text, standing, label, positions }) {
  const sides = standing.includes("split") ? ["asserts", "denies"] : [];
  return html`<p dir="auto"><span class="tag" data-tone=${TONES[standing]}>${label}</span> ${text}</p>
    ${sides.map((stance) => {
      const side = positions.filter((position) => position.stance === stance);
      return html`<p class="muted small" dir="auto">${stance === "asserts" ? "For" : "Against"} (${side.map(({ seat }) => nameOf(seat)).join(", ")}): “${side[0].passage}”</p>`;
    })}`;
}

/** @param {Claim} claim @param {string} seat */
function positionOf({ positions }, seat) {
  const position = positions.find((each) => each.seat === seat);
  if (!position)
    return html`<span class="muted" aria-hidden="true">·</span><span class="unseen">silent</span>`;
  const { stance, sure, passage } = position;
  return html`<button type="button" class="quiet icon stance ${sure ? "" : "hedged"}" title=${passage}
    aria-label="${nameOf(seat)} ${stance} it${sure ? "" : ", hedged"}. Show the passage" @click=${() => cite(seat, passage)}>${sign(stance === "asserts" ? "good" : "bad")}</button>`;
}

/** @param {Finding} finding */
function findingView({ verdict, source, passage, url, note }) {
  const where = url ? html`<a href=${url} target="_blank" rel="noreferrer">${source}</a>` : source;
  return html`<p class="small muted"><span class="tag" data-tone=${SUPPORT[verdict]}>${capitalised(verdict)}</span>
    ${source ? html`${passage} (${where})` : note}</p>`;
}
