/** The wording check: the opposite question, and the seats that voted the same way on both. */
import { html, nothing } from "lit-html";
import { inputOf, onSubmit } from "../lib/controls.js";
import { sign } from "../lib/legend.js";
import { problemNotice } from "../lib/view.js";
import { paidButton } from "./paid.js";
import { failureItem, seatButton } from "./seat.js";
import { act, keep, run } from "./state.js";

/** @import { RunRecord, WordingSeat } from "../types.js" */

/** @param {string} label */
export function oppositeButton(label) {
  return paidButton(label, run.prices?.opposite, () => act("wording", { draft: true }), {
    title: "A model writes the opposite question, for you to put to the same seats.",
  });
}

/** @param {RunRecord} record */
export function wordingCard({ wording, status }) {
  if (!wording) return nothing;
  const busy = status === "running";
  const opposite = run.opposite ?? wording.opposite ?? "";
  const flagged = wording.seats.filter((seat) => seat.both_ways || seat.error);
  const put = () => {
    const box = /** @type {HTMLTextAreaElement} */ (document.getElementById("opposite"));
    if (box.reportValidity()) act("wording", { opposite: box.value });
  };
  return html`<form class="card stack" @submit=${onSubmit(put)}>
    <h3>Wording check</h3>
    <label class="field">The opposite. Edit it if it is not neutral.
      <textarea id="opposite" rows="2" dir="auto" required ?disabled=${busy} .value=${opposite}
        @input=${(/** @type {Event} */ event) => keep({ opposite: inputOf(event).value })}
        placeholder=${busy ? "A model is writing it…" : "Write the opposite question"}></textarea>
    </label>
    ${problemNotice(wording.error, oppositeButton("Retry"))}
    ${wording.sentence ? html`<p>${wording.sentence}</p>` : nothing}
    ${flagged.length ? html`<ul class="plain voices">${flagged.map(flaggedItem)}</ul>` : nothing}
    <div>${paidButton("Put it to the same seats", run.prices?.wording, put)}</div>
  </form>`;
}

/** @param {WordingSeat} seat @param {number} index @param {WordingSeat[]} all */
function flaggedItem({ id, vote, error }, index, all) {
  if (error) return failureItem(id, seatButton(id), "Failed", error, all[index - 1]?.error);
  return html`<li class="who">${sign("SPLIT")} ${seatButton(id)} <span class="muted">voted ${vote} both ways</span></li>`;
}
