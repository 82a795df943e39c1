/** Who sits: each seat's role and model, the chair, and saving them as a pack. */
import { html, nothing } from "lit-html";
import { api } from "../lib/api.js";
import { catalogue, loadCatalogue, modelMenu } from "../lib/catalogue.js";
import { inputOf, menu } from "../lib/controls.js";
import { MODES } from "../lib/modes.js";
import { attempt, problemNotice, redraw } from "../lib/view.js";
import { composer, draft, edit, editedSeats, previewed, setMode } from "./draft.js";
import { draftOf } from "./handover.js";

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
  const unfolded = editingSeats || !MODES[draft.mode].votes;
  const unfold = () => {
    editingSeats = true;
    redraw();
  };
  return html`<div class="row bottom">
      ${menu("Line-up", draft.seats ? { "": "Edited", ...choices } : choices, current, choose)}
      ${chaired ? modelMenu("Chair", chair(), (model) => edit({ chair: model }), { none: "The first seat's model" }) : nothing}
      ${unfolded ? nothing : html`<button type="button" @click=${unfold}>Edit the seats</button>`}
    </div>
    ${unfolded ? html`<ol class="plain stack tight line-up">${seats().map(seatRow)}</ol>` : nothing}
    <div class="row bottom">
      ${unfolded ? html`<button type="button" @click=${() => edit({ seats: [...seats(), { model: catalogue.models[0] }] })}>Add a seat</button>` : nothing}
      <label class="field">Pack name <input maxlength="80" .value=${saving.name} @input=${rename}></label>
      <button type="button" ?disabled=${!saving.name.trim()} @click=${savePack}>${replaces() ? "Replace that pack" : "Save as a pack"}</button>
      <span class="muted small" role="status">${saving.saved}</span>
    </div>
    ${problemNotice(saving.problem)}`;
}

function chosenPack() {
  return catalogue.councils.find(({ name }) => name === draft.council);
}

function chair() {
  return draft.chair ?? chosenPack()?.chair;
}

/** The edited seats, or else those of the preview. A pack that can't sit shows its own, to be mended.
 * @returns {Partial<Seat>[]} */
function seats() {
  const planned = composer.refusal ? null : composer.preview?.record.council.seats;
  return editedSeats() ?? planned?.map(asChosen) ?? chosenPack()?.seats ?? [];
}

/** A seat without what the server filled in, so that it still follows its member or persona.
 * @param {Seat} seat @returns {Partial<Seat>} */
function asChosen({ model, provider, persona, member, title, role, built_in }) {
  const packed = chosenPack()?.seats;
  const named = packed?.some(
    (each) => each.model && each.member === member && each.persona === persona,
  );
  const seat = {
    model,
    built_in,
    ...(packed?.some((each) => each.provider === provider) && { provider }),
  };
  if (member) {
    const pinned = named ?? model !== memberNamed(member)?.model;
    return { ...seat, member, model: pinned ? model : null };
  }
  if (draft.ownPack && named === false) seat.model = null;
  return role === roleOf({ persona }) ? { ...seat, persona } : { ...seat, persona, title, role };
}

/** @param {string} wanted */
function memberNamed(wanted) {
  return catalogue.members.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
}

/** @param {Partial<Seat>} seat */
function roleOf({ persona }) {
  return catalogue.personas.find(({ name }) => name === persona)?.role ?? null;
}

/** @param {Partial<Seat>} seat @param {number} index @param {Partial<Seat>[]} all */
function seatRow(seat, index, all) {
  const replace = (/** @type {Partial<Seat>[]} */ ...others) =>
    edit({ seats: all.toSpliced(index, 1, ...others) });
  const deleted = seat.member && !memberNamed(seat.member);
  const parts = Object.fromEntries([
    ["", "No role"],
    ...(deleted ? [[`member:${seat.member}`, `${seat.member} (deleted)`]] : []),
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
      ...(kind !== "member" && { model: seat.model, built_in: seat.built_in }),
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
    ${modelMenu(`${label}: model`, seat.model, (model) => replace({ ...seat, model, built_in: false }), { unlabelled: true, none: seat.member ? "Its own model" : undefined })}
    <input aria-label="${label}: how it argues" placeholder=${seat.member ? "Set in the Office" : "How it should argue"} ?disabled=${Boolean(seat.member)} .value=${seat.role ?? roleOf(seat) ?? ""} @change=${reword}>
    <button type="button" class="quiet icon" aria-label="Remove ${label}" ?disabled=${all.length === 1} @click=${() => replace()}>×</button>
  </li>`;
}

function replaces() {
  return catalogue.own_packs.includes(saving.name.trim());
}

/** @param {Event} event */
function rename(event) {
  Object.assign(saving, { name: inputOf(event).value, saved: "" });
  redraw();
}

/** The preview's weights and budget may be those of Settings, which a pack must not freeze. */
function savePack() {
  attempt(saving, async () => {
    await previewed();
    const base = draft.ownPack ? chosenPack() : undefined;
    const council = composer.preview?.record.council;
    const pack = await api("POST", `packs?new=${!replaces()}`, {
      ...council,
      blind: undefined,
      auto: undefined,
      readers: undefined,
      rereads: undefined,
      ...(draft.form === council?.form
        ? {}
        : { form: base?.form, options: base?.options, unit: base?.unit }),
      effort: draft.options.effort ?? base?.effort,
      name: saving.name,
      description: base?.description,
      seats: seats(),
      chair: chair(),
      weights: base?.weights,
      budget_usd: draft.options.budget_usd ?? base?.budget_usd,
    });
    await loadCatalogue();
    Object.assign(saving, { name: "", saved: `Saved “${pack.name}”. The Office can export it.` });
    setMode(pack.mode, draftOf(pack, true));
  });
}
