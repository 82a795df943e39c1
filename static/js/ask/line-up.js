/** Who sits: each seat's role and model, the chair, and saving them as a pack. */
import { html, nothing } from "lit-html";
import { api } from "../lib/api.js";
import { catalogue, loadCatalogue, modelMenu } from "../lib/catalogue.js";
import { inputOf, menu } from "../lib/controls.js";
import { attempt, problemNotice, redraw } from "../lib/view.js";
import { composer, draft, edit, setMode } from "./draft.js";
import { draftOf } from "./handover.js";
import { MODES } from "./modes.js";

/** @import { Seat } from "../types.js" */

const saving = { name: "", saved: "", /** @type {Error | null} */ problem: null };
let editingSeats = false;

/** @param {() => void} showSeats */
export function lineUpView(showSeats) {
  const councils = catalogue.councils.filter(({ mode }) => mode === draft.mode);
  const choices = Object.fromEntries(councils.map(({ name }) => [name, name]));
  const choose = (/** @type {string} */ name) => {
    const pack = councils.find((each) => each.name === name);
    if (pack) setMode(pack.mode, draftOf(pack, catalogue.own_packs.includes(name)));
    showSeats();
  };
  const current = draft.seats ? "" : draft.council || councils[0]?.name;
  const { chaired } = MODES[draft.mode];
  const unfolded = editingSeats || draft.mode !== "vote";
  const unfold = () => {
    editingSeats = true;
    redraw();
  };
  return html`<div class="row bottom">
      ${menu("Line-up", draft.seats ? { "": "Edited", ...choices } : choices, current, choose)}
      ${chaired ? modelMenu("Chair", draft.chair, (chair) => edit({ chair }), { none: "The first seat's model" }) : nothing}
      ${unfolded ? nothing : html`<button type="button" @click=${unfold}>Edit the seats</button>`}
    </div>
    ${unfolded ? html`<ol class="plain stack tight line-up">${seats().map(seatRow)}</ol>` : nothing}
    <div class="row bottom">
      ${unfolded ? html`<button type="button" @click=${() => edit({ seats: [...seats(), { model: catalogue.models[0] }] })}>Add a seat</button>` : nothing}
      <label class="field">Pack name <input maxlength="80" .value=${saving.name} @input=${rename}></label>
      <button type="button" ?disabled=${!saving.name.trim()} @click=${savePack}>${catalogue.own_packs.includes(saving.name.trim()) ? "Replace that pack" : "Save as a pack"}</button>
      <span class="muted small" role="status">${saving.saved}</span>
    </div>
    ${problemNotice(saving.problem)}`;
}

/** The edited seats, or else those of the preview. A role that is only its persona's stays a reference.
 * @returns {Partial<Seat>[]} */
function seats() {
  const planned = composer.preview?.record.council.seats ?? [];
  return (
    draft.seats ??
    planned.map(({ model, persona, member, title, role }) =>
      role === roleOf({ persona }) || member
        ? { model, persona, member }
        : { model, persona, title, role },
    )
  );
}

/** @param {Partial<Seat>} seat */
function roleOf({ persona }) {
  return catalogue.personas.find(({ name }) => name === persona)?.role ?? null;
}

/** @param {Partial<Seat>} seat @param {number} index @param {Partial<Seat>[]} all */
function seatRow(seat, index, all) {
  const replace = (/** @type {Partial<Seat>[]} */ ...others) =>
    edit({ seats: all.toSpliced(index, 1, ...others) });
  const parts = Object.fromEntries([
    ["", "No role"],
    ...catalogue.members.map(({ name }) => [`member:${name}`, `${name} (member)`]),
    ...catalogue.personas.map(({ name, title }) => [`persona:${name}`, title]),
  ]);
  const part = seat.member
    ? `member:${seat.member}`
    : seat.persona
      ? `persona:${seat.persona}`
      : "";
  const recast = (/** @type {string} */ chosen) => {
    const [kind, ...name] = chosen.split(":");
    replace({
      model: kind === "member" ? null : seat.model,
      ...(kind && { [kind]: name.join(":") }),
    });
  };
  const reword = (/** @type {Event} */ event) =>
    replace({
      ...seat,
      title: seat.title ?? (part ? parts[part] : null),
      role: inputOf(event).value || null,
    });
  const label = `Seat ${index + 1}`;
  return html`<li>
    ${menu(`${label}: role`, parts, part, recast, { unlabelled: true })}
    ${modelMenu(`${label}: model`, seat.model, (model) => replace({ ...seat, model }), { unlabelled: true, none: seat.member ? "Its own model" : undefined })}
    <input aria-label="${label}: how it argues" placeholder=${seat.member ? "Set in the Office" : "How it should argue"} ?disabled=${Boolean(seat.member)} .value=${seat.role ?? roleOf(seat) ?? ""} @change=${reword}>
    <button type="button" class="quiet icon" aria-label="Remove ${label}" ?disabled=${all.length === 1} @click=${() => replace()}>×</button>
  </li>`;
}

/** @param {Event} event */
function rename(event) {
  Object.assign(saving, { name: inputOf(event).value, saved: "" });
  redraw();
}

function savePack() {
  attempt(saving, async () => {
    const { seats: _, chair, ...settings } = composer.preview?.record.council ?? {};
    const pack = await api("POST", "packs", {
      ...settings,
      name: saving.name,
      seats: seats(),
      chair: chair?.model,
    });
    await loadCatalogue();
    Object.assign(saving, { name: "", saved: `Saved “${pack.name}”. The Office can export it.` });
    edit({ council: pack.name, seats: null });
  });
}
