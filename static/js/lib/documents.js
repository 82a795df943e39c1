/** Documents as people think of them: a folder is one thing, and a picture is seen. */
import { html, nothing } from "lit-html";
import { counted } from "./format.js";

/** @import { Document } from "../types.js" */

const MOST_NOTES = 20;

/** By the name of their folder, which ends in a slash, or else each alone.
 * @param {Document[]} documents @returns {{name: string, documents: Document[]}[]} */
export function bundles(documents) {
  const folderOf = (/** @type {Document} */ { name }) => name.match(/^[^/:]+\//)?.[0];
  return [...Map.groupBy(documents, (each) => folderOf(each) ?? each)].map(([key, group]) => ({
    name: typeof key === "string" && group.length > 1 ? key : group[0].name,
    documents: group,
  }));
}

/** @param {Document[]} documents */
export function sizeOf(documents) {
  const characters = documents.reduce((sum, { text }) => sum + text.length, 0);
  const images = documents.flatMap(({ images = [] }) => images);
  const [only] = images.length === 1 && !characters ? images : [];
  if (only) return `${only.width} × ${only.height}`;
  return [
    documents.length > 1 && counted(documents.length, "file"),
    characters && counted(characters, "character"),
    images.length && counted(images.length, "picture"),
  ]
    .filter(Boolean)
    .join(", ");
}

/** What the user should know of each file. @param {Document[]} documents */
export function documentNotes(documents) {
  return documents
    .flatMap(({ name, notes = [] }) => notes.map((note) => `${name}: ${note}`))
    .slice(0, MOST_NOTES)
    .map((note) => html`<p class="muted small">${note}</p>`);
}

/** Their pictures as they are sent. A run on screen comes without their data.
 * @param {Document[]} documents @param {string} [runId] */
export function gallery(documents, runId) {
  const images = documents.flatMap(({ images = [] }) => images);
  if (!images.length) return nothing;
  return html`<div class="row top gallery">${images.map(
    ({ name, data, media_type, width, height }, number) => {
      const address = data
        ? `data:${media_type};base64,${data}`
        : `/api/runs/${runId}/picture?number=${number}`;
      const image = html`<img src=${address} alt=${name} title=${name} width=${width} height=${height}>`;
      return data ? image : html`<a href=${address} target="_blank">${image}</a>`;
    },
  )}</div>`;
}

/** What went with a run's question, and who sat out for it. @param {import("../types.js").RunRecord} record */
export function materialView({ id, documents, unseated_sentence }) {
  const names = bundles(documents).map(({ name, documents: { length } }) =>
    length > 1 ? `${name} (${counted(length, "file")})` : name,
  );
  return html`${names.length ? html`<p class="muted small">With ${names.join(", ")}</p>` : nothing}
    ${gallery(documents, id)}${documentNotes(documents)}
    ${unseated_sentence ? html`<p class="muted small">${unseated_sentence}</p>` : nothing}`;
}
