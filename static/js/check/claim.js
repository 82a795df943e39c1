/** One claim's verdict: its reason, the best dissent, and what the sources say. */
import { html, nothing } from "lit-html";
import { shortName } from "../lib/format.js";
import { sign } from "../lib/legend.js";
import { notice } from "../lib/view.js";
import { MARKS } from "./draft.js";

/** @import { CheckedClaim, Cited, Reason } from "../types.js" */

/** @param {CheckedClaim} claim */
export function claimView({
  claim,
  mark,
  answer,
  because,
  against,
  sources,
  silent,
  researched,
  why,
}) {
  const [tone, name] = MARKS[mark];
  const labels = answer === null ? ["One side", "The other"] : ["Because", "Against"];
  return html`<h2 class="claim" data-tone=${tone}>${sign(tone)} <span><span class="toned">${name}${researched ? ", after a web search" : ""}:</span> <bdi>${claim}</bdi></span></h2>
    ${notice(why)}
    ${reason(labels[0], because, tone)}${reason(labels[1], against, "waiting")}
    ${sources.map(cited)}
    ${silent ? html`<p class="muted small">Your sources seem silent on this: no seat quoted a passage that is in them.</p>` : nothing}`;
}

/** @param {string} label @param {Reason | null} said @param {string} tone */
function reason(label, said, tone) {
  if (!said) return nothing;
  return html`<p class="reason" data-tone=${tone}><strong>${label}</strong> <bdi>${said.text}</bdi> <span class="muted small unwrapped">${shortName(said.seat)}</span></p>`;
}

/** @param {Cited} source */
function cited({ name, passage, url }) {
  if (url)
    return html`<p class="small"><a href=${url} target="_blank" rel="noreferrer">${name}</a></p>`;
  return html`<blockquote class="weak-points" dir="auto">“${passage}” <span class="muted small">found in ${name}</span></blockquote>`;
}
