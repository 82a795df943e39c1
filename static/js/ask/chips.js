/** Under the question: all that goes with it and is not the usual, each with a way to remove it. */
import { html, nothing } from "lit-html";
import { counted, shortened, shortName } from "../lib/format.js";
import { allDocuments, bringBack, composer, draft, edit, editedSeats, setMode } from "./draft.js";

/** @import { Document } from "../types.js" */

const MOST_NAMED = 3;

export function followsChip() {
  if (!draft.follows) return nothing;
  const label = `Following up: ${shortened(draft.follows.question, 120)}`;
  return chip(label, () => edit({ follows: null }));
}

export function chips() {
  const { council, seats, chair, leftOut } = draft;
  const all = [
    ...allDocuments().map(documentChip),
    council && chip(`${draft.ownPack ? "Pack" : "Line-up"}: ${council}`, useUsualLineUp),
    seats && chip(`Edited line-up: ${editedInShort()}`, () => edit({ seats: null })),
    chair && chip(`Chair: ${shortName(chair)}`, () => edit({ chair: null })),
    leftOut.length &&
      chip(`${counted(leftOut.length, "seat")} left out`, () => edit({ leftOut: [] })),
  ].filter(Boolean);
  const unseated = composer.unseated.map(shortName).join(", ");
  return html`${all.length ? html`<div class="row chips">${all}</div>` : nothing}
    ${documentNotes(allDocuments())}
    ${unseated ? html`<p class="muted small">No longer seated in Settings, and so not asked: ${unseated}.</p>` : nothing}`;
}

/** What could not be read in each file. @param {Document[]} documents */
export function documentNotes(documents) {
  return documents.flatMap(({ name, notes = [] }) =>
    notes.map((note) => html`<p class="muted small">${name}: ${note}</p>`),
  );
}

export function useUsualLineUp() {
  setMode(draft.mode);
}

export function setAsideNotices() {
  return draft.setAside.map((written) => {
    const { question, documents } = written;
    const what = question.trim()
      ? `“${shortened(question, 90)}”`
      : documents.map(({ name }) => name).join(", ");
    const discard = () => edit({ setAside: draft.setAside.filter((other) => other !== written) });
    return html`<p class="notice info" role="status"><span>Set aside: <bdi>${what}</bdi></span>
      <button type="button" @click=${() => bringBack(written)}>Bring it back</button>
      <button type="button" class="quiet" @click=${discard}>Discard</button>
    </p>`;
  });
}

/** @param {Document} attached */
function documentChip({ name, text }) {
  const isOther = (/** @type {Document} */ other) => other.name !== name || other.text !== text;
  const { documents, follows } = draft;
  return chip(`${name} · ${counted(text.length, "character")}`, () =>
    edit({
      documents: documents.filter(isOther),
      follows: follows && { ...follows, documents: follows.documents.filter(isOther) },
    }),
  );
}

function editedInShort() {
  const seats = editedSeats() ?? [];
  const names = seats.map(({ member, model }) => member ?? (model && shortName(model)));
  const named = seats.length && seats.length <= MOST_NAMED && names.every(Boolean);
  return named ? names.join(", ") : counted(seats.length, "seat");
}

/** @param {string} label @param {() => void} remove */
function chip(label, remove) {
  return html`<span class="row unbroken apart attachment">${label}
    <button type="button" class="quiet icon" aria-label="Remove: ${label}" @click=${remove}>×</button>
  </span>`;
}
