/** What every report has: its data, and the line that says where it came from. */
import { html } from "lit-html";
import { when } from "../lib/format.js";

export const data = JSON.parse(document.getElementById("data")?.textContent ?? "{}");

/** @param {number} at @param {string} kind */
export function byline(at, kind) {
  return html`<p class="eyebrow">Consensus · ${kind} · ${when(at)}</p>`;
}

// Paper can't be unfolded.
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
