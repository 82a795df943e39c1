/** Tables: setting one up, and then following, reviewing and saving it. */
import { html } from "lit-html";
import { loadCatalogue } from "../lib/catalogue.js";
import { keepFresh, mount, problemNotice } from "../lib/view.js";
import { listView } from "./list.js";
import { progressView } from "./progress.js";
import { qualityView } from "./quality.js";
import { onKey, rowsView } from "./rows.js";
import { setupView, tryExample } from "./setup.js";
import { follow, refresh, state } from "./state.js";

function view() {
  const { id, table } = state;
  document.title = `${table?.name ?? "Label a table"} · Consensus`;
  if (!id) return html`<div class="stack sheet">${setupView()}${listView()}</div>`;
  if (!table) return problemNotice(state.trouble, html`<a href="/tables">Your tables</a>`);
  return html`<div class="stack sheet wide">${progressView(table)}${rowsView(table)}${qualityView()}</div>`;
}

document.addEventListener("keydown", onKey);
addEventListener("popstate", follow);
mount(view);
loadCatalogue();
follow();
if (location.search === "?example") tryExample();
setTimeout(() => keepFresh(refresh), 1000);
