/** Packs: line-ups with their settings, to use, export and import. */
import { html, nothing } from "lit-html";
import { askWith, draftOf } from "../ask/handover.js";
import { api, asForm } from "../lib/api.js";
import { catalogue, loadCatalogue } from "../lib/catalogue.js";
import { fileButton } from "../lib/controls.js";
import { capitalised, counted, dollars } from "../lib/format.js";
import { attempt } from "../lib/view.js";
import { NamedItems } from "./named-items.js";

/** @import { Imported, SavedPack } from "../types.js" */

/** @type {NamedItems<{file: File, outcome: Imported}>} */
const section = new NamedItems("packs", loadCatalogue);

export function packsView() {
  const own = catalogue.councils.filter(isOwn);
  const { file, outcome } = section.editing ?? {};
  const pending = file && outcome?.dry_run && outcome.change !== "unchanged";
  return section.view(
    "Packs",
    "A line-up with its settings. Save one under Options in the question box. An export holds no key, address or path.",
    fileButton("Import a pack", ".yaml,.yml,.json", ([chosen]) => bringIn(chosen, true)),
    html`${outcome ? html`<p class="notice info" role="status"><span>${outcome.sentence}</span>${pending ? html`<button type="button" @click=${() => bringIn(file, false)}>Add it</button>` : nothing}</p>` : nothing}
      ${own.length ? html`<ul class="plain list">${own.map(row)}</ul>` : nothing}
      <details><summary class="small">Built-in councils</summary>
        <ul class="plain list">${catalogue.councils.filter((pack) => !isOwn(pack)).map(row)}</ul>
      </details>`,
  );
}

/** @param {SavedPack} pack */
function isOwn({ name }) {
  return catalogue.own_packs.includes(name);
}

/** @param {File} file @param {boolean} dryRun */
function bringIn(file, dryRun) {
  section.editing = null;
  attempt(section, async () => {
    section.editing = {
      file,
      outcome: await api("POST", `packs/import?dry_run=${dryRun}`, asForm(file)),
    };
    await loadCatalogue();
  });
}

/** @param {SavedPack} pack */
function row(pack) {
  const address = `/api/packs/${encodeURIComponent(pack.name)}/export`;
  const facts = [
    capitalised(pack.mode),
    pack.seats && counted(pack.seats.length, "seat"),
    pack.budget_usd !== null && `up to ${dollars(pack.budget_usd)} a run`,
    Object.keys(pack.weights).length > 0 && "its own weights",
    pack.description,
  ];
  return html`<li class="row">
    <div class="grow"><span class="title">${pack.name}</span><p class="muted small">${facts.filter(Boolean).join(" · ")}</p></div>
    <div>
      <button type="button" aria-label="Use ${pack.name}" @click=${() => askWith(draftOf(pack, isOwn(pack)))}>Use</button>
      <a class="button quiet" href=${address} download>YAML</a>
      <a class="button quiet" href="${address}?format=json" download>JSON</a>
      ${isOwn(pack) ? section.deleteButton(pack.name) : nothing}
    </div>
  </li>`;
}
