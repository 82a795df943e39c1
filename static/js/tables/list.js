/** The tables that have been set up. */
import { html, nothing } from "lit-html";
import { when } from "../lib/format.js";
import { problemNotice } from "../lib/view.js";
import { standingView } from "./progress.js";
import { state } from "./state.js";

export function listView() {
  if (!state.tables.length) return problemNotice(state.trouble);
  return html`<section class="card" aria-label="Your tables"><h2>Your tables</h2>
    ${problemNotice(state.trouble)}
    <ul class="plain list">${state.tables.map(
      (table) => html`<li><div class="grow">
        <a class="title" href="/tables/${table.id}"><bdi>${table.name}</bdi></a>
        ${table.usage ? html`<p class="small last-line" dir="auto">${table.usage.first_prompt}</p>` : nothing}
        <p class="muted small">${table.sentence} ${when(table.created_at)}</p>
      </div>${standingView(table)}</li>`,
    )}</ul>
  </section>`;
}
