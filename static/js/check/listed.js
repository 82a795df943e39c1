/** A sentence's claims, to untick, reword and add to before they are voted on. */
import { html } from "lit-html";
import { inputOf } from "../lib/controls.js";
import { claimsAt, send } from "./state.js";

/** @typedef {{claim: string, wanted: boolean}} Worded */

/** The change is made to the claims as they stand when its turn comes.
 * @param {number} sentence @param {(claims: Worded[]) => Worded[]} change */
function save(sentence, change) {
  return send("PATCH", "", () => {
    const claims = change(claimsAt(sentence).map(({ claim, wanted }) => ({ claim, wanted })));
    return { sentence, claims: claims.filter(({ claim }) => claim.trim()) };
  });
}

/** @param {number} place @param {Worded[]} claims */
export function claimsEditor(place, claims) {
  const row = (/** @type {Worded} */ { claim, wanted }, /** @type {number} */ index) => {
    const set = (/** @type {Partial<Worded>} */ changes) =>
      save(place, (all) => all.with(index, { ...all[index], ...changes }));
    return html`<div class="row unbroken top worded">
      <input type="checkbox" aria-label="Vote on: ${claim}" .checked=${wanted} @change=${(/** @type {Event} */ event) => set({ wanted: inputOf(event).checked })}>
      <textarea rows="1" dir="auto" aria-label="Wording of: ${claim}" .value=${claim} @change=${(/** @type {Event} */ event) => set({ claim: inputOf(event).value })}></textarea>
    </div>`;
  };
  return html`${claims.map(row)}`;
}

/** @param {number} place */
export function claimAdder(place) {
  const add = (/** @type {Event} */ event) => {
    const claim = inputOf(event).value;
    inputOf(event).value = "";
    save(place, (all) => [...all, { claim, wanted: true }]);
  };
  return html`<input class="small" aria-label="Add a claim to this sentence" placeholder="Add a claim to this sentence…" @change=${add}>`;
}
