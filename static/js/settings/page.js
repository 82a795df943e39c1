/** The settings page. Every change is saved as it is made. */
import { html, nothing } from "lit-html";
import { checkbox, onChange, onSubmit } from "../lib/controls.js";
import { attempt, mount, notice, problemNotice } from "../lib/view.js";
import { downloadOffer, loadLocal, local, ollamaState } from "./local.js";
import { routesCard } from "./routes.js";
import { check, page, problemIn, save, send } from "./state.js";

/** @import { View } from "../types.js" */

const reload = () => send("", "GET", "settings");

/** @param {View} settings */
function general({ name, budget_usd, offline, offline_locked, free_only }) {
  const setBudget = onChange(
    (input) => input.reportValidity() && save("general", { budget_usd: input.valueAsNumber }),
  );
  return html`<section class="card stack">
    <label class="field">Your name, which no model is told
      <input maxlength="80" value=${name} .value=${name} @change=${onChange((input) => save("general", { name: input.value, welcomed: true }))}>
    </label>
    <label class="field">Default budget, in dollars, for a question that sets none
      <input type="number" min="0" step="any" required value=${budget_usd} .value=${String(budget_usd)} @change=${setBudget}>
    </label>
    ${checkbox(html`<strong>Free models only.</strong> <span class="muted">Local models, a gateway's :free ones, and keys that you mark as free.</span>`, free_only, (on) => save("general", { free_only: on }))}
    ${checkbox(html`<strong>Offline only.</strong> <span class="muted">No request leaves for a cloud provider.${offline_locked ? " Set by CONSENSUS_OFFLINE." : ""}</span>`, offline, (on) => save("general", { offline: on }), { disabled: offline_locked })}
    ${problemNotice(problemIn("general"))}
  </section>`;
}

/** @param {(models: string[]) => string[]} change */
function reseat(change) {
  return save("seats", ({ seats }) => ({ seats: change(seats.map((seat) => seat.model)) }));
}

/** @param {View} settings */
function lineUp({ seats, own_seats, routes }) {
  const checkups = Object.values(page.checkups);
  const listed = checkups.flatMap((checkup) => (checkup === "checking" ? [] : checkup.models));
  const failed = checkups.flatMap((checkup) =>
    checkup !== "checking" && checkup.error && checkup.key_source
      ? [`${checkup.label}: ${checkup.error.message}`]
      : [],
  );
  const fetchLists = () => {
    for (const name of [
      ...routes.filter((route) => route.usable).map((route) => route.name),
      "local",
    ]) {
      if (!page.checkups[name]) check(name);
    }
  };
  const add = onSubmit(
    async ({ model }, form) => (await reseat((models) => [...models, model])) && form.reset(),
  );
  const remove = (/** @type {string} */ model) =>
    reseat((models) => models.filter((_model, index) => index !== models.lastIndexOf(model)));
  return html`<section class="card stack">
    <div class="row apart"><h2>Who sits</h2>${own_seats ? html`<button type="button" @click=${() => save("seats", { seats: null })}>Back to the default court</button>` : nothing}</div>
    <p class="muted small">${own_seats ? "Your own line-up." : "The default court, as far as your keys reach. Change a seat to make it your own line-up."}</p>
    <div class="row">
      ${seats.map(
        ({
          model,
          seated,
        }) => html`<span class="row unbroken attachment">${model}${seated ? "" : " (can't sit now)"}
          <button type="button" class="quiet icon" aria-label="Remove ${model}" ?disabled=${seats.length === 1}
            @click=${() => remove(model)}>×</button></span>`,
      )}
    </div>
    <form class="row bottom" @submit=${add}>
      <label class="field grow">Add a model, from your providers' live lists
        <input name="model" list="models" required autocomplete="off" placeholder=${checkups.includes("checking") ? "Fetching the lists…" : "route:model"} @focus=${fetchLists}>
      </label>
      <datalist id="models">${listed.map((model) => html`<option value=${model}></option>`)}</datalist>
      <button>Add</button>
    </form>
    ${failed.map((message) => notice(message))}
    ${problemNotice(problemIn("seats"))}
  </section>`;
}

/** @param {View} settings */
function ranks({ ranks: providers }) {
  const weigh = (/** @type {string} */ provider) =>
    onChange((input) =>
      save("ranks", { weights: { [provider]: input.value === "" ? null : input.valueAsNumber } }),
    );
  return html`<section class="card stack">
    <h2>Ranks and weights</h2>
    <p class="muted small">A provider's weight counts once, however many seats it has. From 3 it is a Queen or King, from 2 a Lord, and below that a Knight. Clear a box for the default.</p>
    <div class="ranks">
      ${providers.map(({ provider, label, rank, weight }) => html`<label class="field">${label} · ${rank}<input type="number" min="0" max="1000" step="any" value=${weight} .value=${String(weight)} @change=${weigh(provider)}></label>`)}
    </div>
    ${problemNotice(problemIn("ranks"))}
  </section>`;
}

function view() {
  const { settings } = page;
  return html`<div class="stack sheet">
    <h1>Settings</h1>
    ${problemNotice(problemIn(""))}
    ${
      settings
        ? html`${general(settings)}${routesCard(settings)}
          <section class="card stack"><h2>On this computer</h2>${ollamaState(reload)}${downloadOffer("", reload)}</section>
          ${lineUp(settings)}${ranks(settings)}`
        : nothing
    }
  </div>`;
}

document.title = "Settings · Consensus";
mount(view);
reload();
attempt(local, () => loadLocal(reload));
