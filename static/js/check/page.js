/** Checking a draft: first its form, and then the draft with its marks. */
import { html } from "lit-html";
import { loadCatalogue } from "../lib/catalogue.js";
import { mount, problemNotice } from "../lib/view.js";
import { markedDraft } from "./draft.js";
import { formView, prepareForm } from "./form.js";
import { detailsView, drawTree, summaryView } from "./panel.js";
import { select, send, state, step } from "./state.js";

function view() {
  const { check } = state;
  document.title = `${check?.title ?? "Check a draft"} · Consensus`;
  if (!state.id) return formView();
  if (!check) return problemNotice(state.problem, html`<a href="/history">History</a>`);
  return html`<div class="checked">
    ${summaryView(check)}
    <section class="card page" aria-label="The draft">${markedDraft(check, state.selected, select)}</section>
    <aside aria-label="Details">${detailsView(check)}</aside>
  </div>`;
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!(target instanceof Element) || target.closest("input, textarea, select")) return;
  if (!state.check || event.ctrlKey || event.metaKey || event.altKey) return;
  const toADoubt = { j: 1, k: -1 }[key.toLowerCase()];
  const toANeighbour = target.closest(".draft") && { ArrowRight: 1, ArrowLeft: -1 }[key];
  if (key === "Escape") select(null);
  else if (toADoubt) step(toADoubt);
  else if (toANeighbour) step(toANeighbour, { anyMark: true });
});

mount(view, drawTree);
if (state.id) send();
else {
  prepareForm();
  loadCatalogue();
}
