/** What kind of question a vote is on: its form, and a choice's options or a number's unit. */
import { html, nothing } from "lit-html";
import { inputOf, menu } from "./controls.js";
import { optionName } from "./format.js";

/** @typedef {{name: string, text: string | null}} Row its text is null until its box is opened */
/** @typedef {{form: string, choices: Row[], unit: string}} Asked */

const MOST_OPTIONS = 20;
const BLANK = { name: "", text: null };
const FORMS = { claim: "Yes or no", choice: "A choice", number: "A number" };

/** @param {Asked} asked @param {(changes: Partial<Asked>) => void} change @param {string} unset */
export function formMenu({ form }, change, unset, { unlabelled = false } = {}) {
  return menu("Form", { "": unset, ...FORMS }, form, (form) => change({ form }), { unlabelled });
}

/** @param {import("../types.js").RunRecord["options"]} options @returns {Row[]} */
export function asRows(options) {
  return options.map((option) => ({
    name: optionName(option),
    text: typeof option === "string" ? null : option.text,
  }));
}

/** The fields of a request. Rows that were left blank are no options. @param {Asked} asked */
export function asFields({ form, choices, unit }) {
  const filled = choices.filter(({ name, text }) => name.trim() || text?.trim());
  const options = filled.map(({ name, text }) => (text?.trim() ? { name, text } : name));
  return {
    ...(form && { form }),
    ...(form === "choice" && { options }),
    ...(form === "number" && unit.trim() && { unit }),
  };
}

/** @param {Asked} asked */
export function hasTooFewOptions(asked) {
  const { options } = asFields(asked);
  return options !== undefined && options.length < 2;
}

/** @param {Asked} asked @param {(changes: Partial<Asked>) => void} change */
export function formFields({ form, choices, unit }, change, { texts = true } = {}) {
  if (form === "number")
    return html`<div class="row"><label class="field">Unit
      <input maxlength="80" placeholder="km, %, people…" .value=${unit} @input=${(/** @type {Event} */ event) => change({ unit: inputOf(event).value })}>
    </label></div>`;
  if (form !== "choice") return nothing;
  /** @type {Row[]} */
  const rows = [...choices];
  // There is always a blank row to type the next option in.
  while (rows.length < 3 || (rows.length < MOST_OPTIONS && rows.at(-1)?.name)) rows.push(BLANK);
  /** @param {Row} row @param {number} index */
  const rowView = (row, index) => {
    const set = (/** @type {Partial<Row>} */ fields) =>
      change({ choices: rows.with(index, { ...row, ...fields }) });
    const label = `Option ${index + 1}`;
    return html`<li class=${row.text === null ? "" : "described"}>
      <input aria-label=${label} placeholder=${label} dir="auto" maxlength="300" .value=${row.name}
        @input=${(/** @type {Event} */ event) => set({ name: inputOf(event).value })} @keydown=${toTheNext}>
      ${
        !texts
          ? nothing
          : row.text === null
            ? html`<button type="button" class="quiet" aria-label="Add a text to ${label}" title="Seats then judge the text, and are not told the name" @click=${() => set({ text: "" })}>+ Text</button>`
            : html`<textarea rows="2" aria-label="The text of ${label}" placeholder="Seats judge this text, and are not told the name" dir="auto" .value=${row.text}
            @input=${(/** @type {Event} */ event) => set({ text: inputOf(event).value })}></textarea>`
      }
    </li>`;
  };
  return html`<ol class="plain choices" aria-label="The options">${rows.map(rowView)}</ol>`;
}

/** Enter goes on to the next option, and does not start a paid run. @param {KeyboardEvent} event */
function toTheNext(event) {
  if (event.key !== "Enter" || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  inputOf(event).closest("li")?.nextElementSibling?.querySelector("input")?.focus();
}
