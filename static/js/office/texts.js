/** Saved prompts and personas, which are both a name and a text. */
import { html, nothing } from "lit-html";
import { catalogue, loadCatalogue } from "../lib/catalogue.js";
import { onSubmit } from "../lib/controls.js";
import { textField } from "../lib/sheet.js";
import { NamedItems } from "./named-items.js";

/** @typedef {{name: string, title: string, text: string, own: boolean}} Entry */

/** @type {NamedItems<Entry>} */
const prompts = new NamedItems("prompts", loadCatalogue);
/** @type {NamedItems<Entry>} */
const personas = new NamedItems("personas", loadCatalogue);
const BLANK = { name: "", title: "", text: "", own: true };

export function promptsView() {
  const entries = catalogue.prompts.map(({ name, text }) => ({
    name,
    title: name,
    text,
    own: true,
  }));
  /** @param {Entry} entry */
  const save = ({ name, title, text }) => prompts.save({ name: title, text }, { isNew: !name });
  return prompts.view(
    "Prompts",
    "Questions that you ask often. Write {{topic}} for a part to fill in. They appear in the question box.",
    html`<button type="button" @click=${() => prompts.edit(BLANK)}>New prompt</button>`,
    html`${form(prompts, "Prompt", save)}${list(prompts, entries)}`,
  );
}

export function personasView() {
  const entries = catalogue.personas.map(({ role, ...persona }) => ({ ...persona, text: role }));
  /** @param {Entry} entry */
  const save = ({ name, title, text }) =>
    personas.save({ title, role: text }, { isNew: !name, name: name || title });
  return personas.view(
    "Personas",
    "The roles that councils and boards seat. Each is a text file in your data folder. Deleting your edit of a built-in one brings the original back.",
    html`<button type="button" @click=${() => personas.edit(BLANK)}>New persona</button>`,
    html`${form(personas, "How it argues", save)}
      ${list(
        personas,
        entries.filter((entry) => entry.own),
      )}
      <details><summary class="small">Built-in personas</summary>${list(
        personas,
        entries.filter((entry) => !entry.own),
      )}</details>`,
  );
}

/** @param {NamedItems<Entry>} section @param {string} label @param {(entry: Entry) => unknown} save */
function form(section, label, save) {
  const entry = section.editing;
  if (!entry) return nothing;
  const submit = onSubmit((fields) => save({ ...entry, ...fields }));
  return html`<form class="stack editor" @submit=${submit}>
    <div class="row">${textField("Name", "title", entry.title, { required: true, fixed: section === prompts && Boolean(entry.name) })}</div>
    ${textField(label, "text", entry.text, { rows: 4, required: true })}
    ${section.formButtons()}
  </form>`;
}

/** @param {NamedItems<Entry>} section @param {Entry[]} entries */
function list(section, entries) {
  if (!entries.length) return nothing;
  return html`<ul class="plain list">${entries.map(
    (entry) => html`<li class="row">
    <div class="grow"><span class="title">${entry.title}</span><p class="muted small last-line" dir="auto">${entry.text.slice(0, 300)}</p></div>
    <div>
      <button type="button" class="quiet" aria-label="Edit ${entry.title}" @click=${() => section.edit(entry)}>Edit</button>
      ${entry.own ? section.deleteButton(entry.name, entry.title) : nothing}
    </div>
  </li>`,
  )}</ul>`;
}
