/** The choice of mode: what each gives, with its usual price and time. */
import { html, nothing } from "lit-html";
import { api } from "../lib/api.js";
import { capitalised } from "../lib/format.js";
import { MODES } from "../lib/modes.js";
import { redraw } from "../lib/view.js";
import { draft } from "./draft.js";

let isOpen = false;
/** @type {Record<string, string>} */
const prices = {};

export function modeButton() {
  const fold = () => {
    isOpen = !isOpen;
    if (isOpen) offered().forEach(loadPrice);
    redraw();
  };
  return html`<button type="button" class="quiet mode" aria-expanded=${isOpen} @click=${fold}>
    <span class="unseen">Mode: </span><strong>${capitalised(draft.mode)}</strong><span class="gives">${MODES[draft.mode].gives}</span>${isOpen ? "▴" : "▾"}
  </button>`;
}

/** @param {(mode: string) => void} choose */
export function modeMenu(choose) {
  if (!isOpen) return nothing;
  const take = (/** @type {string} */ mode) => {
    isOpen = false;
    choose(mode);
    redraw();
    document.getElementById("question")?.focus();
  };
  return html`<div class="tiles" role="group" aria-label="Mode">${offered().map(
    (
      mode,
    ) => html`<button type="button" class="tile" aria-pressed=${mode === draft.mode} @click=${() => take(mode)}>
      <strong>${capitalised(mode)}</strong><span class="small">${MODES[mode].gives}</span><span class="muted small">${prices[mode] ?? "\u00a0"}</span>
    </button>`,
  )}</div>`;
}

function offered() {
  return Object.keys(MODES).filter((mode) => MODES[mode].offered);
}

/** With none to be had, the box says why once the mode is chosen. @param {string} mode */
async function loadPrice(mode) {
  const preview = await api("POST", "estimate", { mode, without: draft.off }).catch(() => null);
  const estimate = preview?.record.estimate;
  if (estimate?.calls) prices[mode] = capitalised(estimate.sentence.replace("Estimate: ", ""));
  redraw();
}
