/** The folded settings under the question box. */

import { html, nothing } from "lit-html";
import { api } from "../lib/api.js";
import { checkbox, inputOf, menu } from "../lib/controls.js";
import { capitalised } from "../lib/format.js";
import { MODES } from "../lib/modes.js";
import { attempt } from "../lib/view.js";
import { composer, draft, edit, option, setOptions } from "./draft.js";
import { lineUpView } from "./line-up.js";

const EFFORTS = {
  "": "Usual for this mode",
  low: "Low",
  medium: "Medium",
  high: "High",
  default: "Each model's own",
};

/** @param {() => void} showSeats */
export function optionsView(showSeats) {
  const paste = (/** @type {Event} */ event) => {
    const text = inputOf(event).value;
    if (text.trim()) edit({ documents: [...draft.documents, { name: "Pasted text", text }] });
    inputOf(event).value = "";
  };
  const menus = Object.entries(MODES[draft.mode].menus).map(([field, choices]) => {
    const name = /** @type {"rounds" | "pace"} */ (field);
    return menu(capitalised(name), choices, String(option(name)), (value) =>
      setOptions({ [name]: name === "rounds" ? Number(value) : value }),
    );
  });
  return html`<div class="stack options" @keydown=${keepEnter}>
    <div class="row bottom">
      ${menus}
      ${menu("Effort", EFFORTS, draft.options.effort ?? "", (effort) => setOptions({ effort: effort || undefined }))}
      ${number("Budget for this question, $", "budget_usd", { min: 0 })}
      ${draft.options.budget_usd === undefined ? nothing : html`<button type="button" @click=${keepBudget}>Make it the default</button>`}
      ${number("Output limit", "max_tokens", { min: 1, max: 1_000_000, step: "1" })}
      ${number("Temperature", "temperature", { min: 0, max: 2 })}
      <label class="field grow">Paste a document
        <textarea rows="1" placeholder="Every seat gets all of it" @change=${paste}
          @input=${(/** @type {InputEvent} */ event) => event.inputType === "insertFromPaste" && paste(event)}></textarea>
      </label>
    </div>
    ${MODES[draft.mode].votes ? nothing : checkbox("Pick cheaper models to fit the budget", Boolean(draft.options.fit_budget), (fit_budget) => setOptions({ fit_budget }))}
    ${lineUpView(showSeats)}
  </div>`;
}

/** An empty box shows the server's value.
 * @param {string} label @param {"budget_usd" | "max_tokens" | "temperature"} name
 * @param {{min: number, max?: number, step?: string}} range */
function number(label, name, { min, max, step = "any" }) {
  const change = (/** @type {Event} */ event) => {
    const input = inputOf(event);
    if (input.reportValidity())
      setOptions({ [name]: input.value ? Number(input.value) : undefined });
  };
  return html`<label class="field">${label}
    <input type="number" min=${min} max=${max ?? nothing} step=${step} placeholder=${option(name) ?? "Default"}
      .value=${String(draft.options[name] ?? "")} @change=${change}>
  </label>`;
}

function keepBudget() {
  attempt(composer, async () => {
    await api("PATCH", "settings", { budget_usd: draft.options.budget_usd });
    // A pack's own budget would take its place.
    if (!draft.ownPack) setOptions({ budget_usd: undefined });
  });
}

/** Enter in a setting confirms it, and does not start a paid run. @param {KeyboardEvent} event */
function keepEnter(event) {
  if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
  if (!event.ctrlKey && !event.metaKey) event.preventDefault();
  event.target.blur();
}
