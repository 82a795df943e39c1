/** Work that goes on without you: scheduled questions. */
import { html } from "lit-html";
import { loadCatalogue } from "../lib/catalogue.js";
import { keepFresh, mount, problemNotice, redraw } from "../lib/view.js";
import { loadTasks, tasksView } from "./scheduled.js";

/** @type {Error | null} */
let problem = null;

document.title = "Tasks · Consensus";
mount(
  () => html`<div class="stack sheet"><h1>Tasks</h1>${problemNotice(problem)}${tasksView()}</div>`,
);
loadCatalogue();
keepFresh(async () => {
  problem = await loadTasks().then(
    () => null,
    (error) => error,
  );
  redraw();
});
