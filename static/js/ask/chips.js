/** Under the question: all that goes with it and is not the usual, each with a way to remove it. */
import { html, nothing } from "lit-html";
import { bundles, documentNotes, gallery, sizeOf } from "../lib/documents.js";
import { counted, shortened, shortName } from "../lib/format.js";
import { redraw } from "../lib/view.js";
import {
  allDocuments,
  bringBack,
  composer,
  draft,
  edit,
  editedSeats,
  holds,
  setMode,
} from "./draft.js";

/** @import { Document } from "../types.js" */
/** @typedef {ReturnType<typeof bundles>[0]} Bundle */

const MOST_NAMED = 3;

export function followsChip() {
  if (!draft.follows) return nothing;
  const label = `Following up: ${shortened(draft.follows.question, 120)}`;
  return chip(label, () => edit({ follows: null }));
}

export function chips() {
  const { council, seats, chair, leftOut } = draft;
  const attached = bundles(allDocuments());
  const opened = attached.find(({ name }) => name === composer.opened);
  const all = [
    ...attached.map(documentChip),
    council && chip(`${draft.ownPack ? "Pack" : "Line-up"}: ${council}`, useUsualLineUp),
    seats && chip(`Edited line-up: ${editedInShort()}`, () => edit({ seats: null })),
    chair && chip(`Chair: ${shortName(chair)}`, () => edit({ chair: null })),
    leftOut.length &&
      chip(`${counted(leftOut.length, "seat")} left out`, () => edit({ leftOut: [] })),
  ].filter(Boolean);
  const sittingOut = composer.preview?.record.unseated_sentence;
  const unseated = composer.unseated.map(shortName).join(", ");
  return html`${all.length ? html`<div class="row chips">${all}</div>` : nothing}
    ${opened ? contents(opened) : nothing}
    ${documentNotes(allDocuments())}
    ${sittingOut ? html`<p class="muted small">${sittingOut}</p>` : nothing}
    ${unseated ? html`<p class="muted small">No longer seated in Settings, and so not asked: ${unseated}.</p>` : nothing}`;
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

/** @param {Bundle} bundle */
function documentChip({ name, documents: attached }) {
  const isOther = (/** @type {Document} */ other) => !holds(attached, other);
  const { documents, follows, skipped } = draft;
  const remove = () =>
    edit({
      documents: documents.filter(isOther),
      follows: follows && { ...follows, documents: follows.documents.filter(isOther) },
      skipped: skipped.filter((each) => !each.name.startsWith(name)),
    });
  const isOpen = composer.opened === name;
  const fold = () => {
    composer.opened = isOpen ? "" : name;
    redraw();
  };
  const label = `${name} · ${sizeOf(attached)}`;
  const thumbnail = gallery(
    attached.slice(0, 1).map((each) => ({ ...each, images: each.images?.slice(0, 1) })),
  );
  const opener = html`${thumbnail}<button type="button" class="link" aria-expanded=${isOpen} title="Show what is sent" @click=${fold}>${label}</button>`;
  return chip(label, remove, opener);
}

/** Just what the seats will get. @param {Bundle} bundle */
function contents({ name, documents }) {
  const folder = name.match(/^[^/:]+\//)?.[0];
  const skipped = draft.skipped.filter((each) => folder && each.name.startsWith(folder));
  const causes = [...Map.groupBy(skipped, ({ why }) => why)];
  const listing = documents.map((each) => `${each.name} (${sizeOf([each])})`).join("\n");
  return html`<div class="stack tight contents small" tabindex="0" role="region" aria-label="What is sent of ${name}">
    ${causes.map(([why, all]) => html`<p><strong>Left out (${why}):</strong> ${all.map((each) => each.name).join(", ")}</p>`)}
    <div class="prose raw" dir="auto">${documents.length > 1 ? listing : documents[0].text}</div>
    ${gallery(documents)}
  </div>`;
}

function editedInShort() {
  const seats = editedSeats() ?? [];
  const names = seats.map(({ member, model }) => member ?? (model && shortName(model)));
  const named = seats.length && seats.length <= MOST_NAMED && names.every(Boolean);
  return named ? names.join(", ") : counted(seats.length, "seat");
}

/** @param {string} label @param {() => void} remove @param {unknown} shown */
function chip(label, remove, shown = label) {
  return html`<span class="row unbroken apart attachment">${shown}
    <button type="button" class="quiet icon" aria-label="Remove: ${label}" @click=${remove}>×</button>
  </span>`;
}
