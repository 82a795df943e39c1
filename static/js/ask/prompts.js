/** Saved prompts, in the question box. */
import { html, nothing } from "lit-html";
import { api } from "../lib/api.js";
import { catalogue } from "../lib/catalogue.js";
import { inputOf, menu } from "../lib/controls.js";
import { attempt, redraw } from "../lib/view.js";
import { composer, replaceQuestion } from "./draft.js";

/** @type {import("../types.js").SavedPrompt | undefined} */
let chosen;
/** @type {Record<string, string>} */
let values = {};

export function promptMenu() {
  if (!catalogue.prompts.length) return nothing;
  const choices = Object.fromEntries(catalogue.prompts.map(({ name }) => [name, name]));
  return menu("Saved prompts", { "": "Saved prompts…", ...choices }, chosen?.name ?? "", choose, {
    unlabelled: true,
  });
}

export function promptForm() {
  if (!chosen?.placeholders.length) return nothing;
  const keep = (/** @type {string} */ name) => (/** @type {Event} */ event) => {
    values[name] = inputOf(event).value;
  };
  // Enter would otherwise ask whatever is in the box, and pay for it.
  const onKey = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    event.stopPropagation();
    fill();
  };
  return html`<div class="row bottom" @keydown=${onKey}>
    ${chosen.placeholders.map((name) => html`<label class="field grow">${name}<input .value=${values[name] ?? ""} @input=${keep(name)}></label>`)}
    <button type="button" @click=${fill}>Fill in</button>
  </div>`;
}

/** @param {string} name */
function choose(name) {
  chosen = catalogue.prompts.find((prompt) => prompt.name === name);
  values = {};
  if (chosen && !chosen.placeholders.length) fill();
  redraw();
}

function fill() {
  attempt(composer, async () => {
    replaceQuestion(
      await api("POST", `prompts/${encodeURIComponent(chosen?.name ?? "")}/fill`, { values }),
    );
    chosen = undefined;
  });
}
