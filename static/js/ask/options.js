/** The folded settings under the question box. */
import { html, nothing } from "lit-html";
import { checkbox, inputOf, menu } from "../lib/controls.js";
import { draft, edit } from "./draft.js";
import { lineUpView } from "./line-up.js";

const PACE = {
  steady: "Steady: leave slow reviews behind",
  quick: "Quick: slow answers too",
  patient: "Patient: wait for all",
};
/** @type {Record<string, Record<string, Record<string, string>>>} */
const MENUS = {
  vote: { Rounds: { 1: "1: vote alone", 2: "2: then argue once", 3: "3: then argue twice" } },
  council: { Pace: PACE },
  board: { Pace: PACE },
  desk: {
    Style: {
      diff: "Diff: no cross-talk",
      critique: "Critique, then revise",
      jury: "Jury: rank each other",
    },
    Judge: {
      synthesis: "Synthesis",
      fastest: "The fastest",
      record: "My record",
      pick: "I pick, blind",
    },
    Gate: {
      off: "Off: always merge",
      any: "Any claim agreed",
      most: "Most claims agreed",
      strong: "Strong agreement",
    },
  },
};

/** @param {() => void} showSeats */
export function optionsView(showSeats) {
  const paste = (/** @type {Event} */ event) => {
    const text = inputOf(event).value;
    if (text.trim()) edit({ documents: [...draft.documents, { name: "Pasted text", text }] });
    inputOf(event).value = "";
  };
  const menus = Object.entries(MENUS[draft.mode] ?? {}).map(([label, choices]) => {
    const name = /** @type {"rounds" | "pace"} */ (label.toLowerCase());
    return menu(label, choices, String(draft[name]), (value) =>
      edit({ [name]: name === "rounds" ? Number(value) : value }),
    );
  });
  return html`<div class="stack options" @keydown=${keepEnter}>
    <div class="row bottom">
      ${menus}
      ${number("Budget, in dollars", "budget_usd", { min: 0 })}
      ${number("Output limit", "max_tokens", { min: 1, step: "1" })}
      ${number("Temperature", "temperature", { min: 0 })}
      <label class="field grow">Paste a document
        <textarea rows="1" placeholder="Every seat gets all of it" @change=${paste}
          @input=${(/** @type {InputEvent} */ event) => event.inputType === "insertFromPaste" && paste(event)}></textarea>
      </label>
    </div>
    ${draft.mode === "vote" ? nothing : checkbox("Pick cheaper models to fit the budget", draft.fit_budget, (fit_budget) => edit({ fit_budget }))}
    ${lineUpView(showSeats)}
  </div>`;
}

/** @param {string} label @param {"budget_usd" | "max_tokens" | "temperature"} name @param {{min: number, step?: string}} range */
function number(label, name, { min, step = "any" }) {
  const change = (/** @type {Event} */ event) => {
    const input = inputOf(event);
    if (input.reportValidity()) edit({ [name]: input.value ? Number(input.value) : null });
  };
  return html`<label class="field">${label}
    <input type="number" min=${min} step=${step} placeholder="Default" ?required=${name === "budget_usd"} .value=${String(draft[name] ?? "")} @change=${change}>
  </label>`;
}

/** Enter in a setting confirms it, and does not start a paid run. @param {KeyboardEvent} event */
function keepEnter(event) {
  if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
  if (!event.ctrlKey && !event.metaKey) event.preventDefault();
  event.target.blur();
}
