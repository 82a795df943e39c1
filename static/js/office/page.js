/** The Office: members, packs, prompts and personas. */
import { html } from "lit-html";
import { catalogue, loadCatalogue } from "../lib/catalogue.js";
import { keepFresh, mount, problemNotice } from "../lib/view.js";
import { loadPosts, membersView } from "./members.js";
import { packsView } from "./packs.js";
import { personasView, promptsView } from "./texts.js";

document.title = "Office · Consensus";
mount(
  () => html`<div class="stack sheet">
  <h1>Office</h1>
  <p class="muted">Make the council your own: who sits, how each argues, and the questions that you ask often.</p>
  ${problemNotice(catalogue.problem)}${membersView()}${packsView()}${promptsView()}${personasView()}
</div>`,
);
loadCatalogue();
keepFresh(loadPosts);
