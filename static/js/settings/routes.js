/** Each route's key, address and limits. */
import { html, nothing } from "lit-html";
import { checkbox, inputOf, onSubmit } from "../lib/controls.js";
import { counted } from "../lib/format.js";
import { notice, problemNotice, redraw } from "../lib/view.js";
import { check, forgetCheck, page, problemIn, save, send } from "./state.js";
import { retirement } from "./successor.js";

/** @import { RouteView, View } from "../types.js" */

/** A removed route leaves its place empty, or the next would get its open form and typed key.
 * @type {Set<string>} */
const places = new Set();
/** The routes for which a new key is being typed. @type {Set<string>} */
const typing = new Set();

/** @param {View} settings */
export function routesCard({ routes, terms_date }) {
  const shown = routes.filter((route) => route.name !== "custom" || route.usable);
  for (const { name } of shown) places.add(name);
  const placed = [...places].map((name) => shown.find((route) => route.name === name));
  const keyed = routes.filter((route) => route.key_source);
  return html`<section class="card">
    <div class="row apart">
      <h2>Providers and keys</h2>
      ${keyed.length ? html`<button type="button" title="It costs nothing" @click=${() => keyed.map(({ name }) => check(name))}>Check the keys</button>` : nothing}
    </div>
    <p class="muted small">Keys stay on this computer, in a file that only you can read. Each goes to its own provider alone.</p>
    <div class="list">${placed.map((route) => (route ? routeView(route, terms_date) : nothing))}${addRoute()}</div>
  </section>`;
}

/** @param {RouteView} route @param {string} date */
function routeView(route, date) {
  const { name, label, key_source, key_locked } = route;
  const change = (/** @type {object | null} */ fields) =>
    save(name, { routes: { [name]: fields } });
  const forget = async (/** @type {object | null} */ fields) => {
    if (await change(fields)) forgetCheck(name);
    redraw();
  };
  const submit = onSubmit(async ({ key, address, concurrency, rate, free_tier }, form) => {
    const saved = await change({
      ...(key ? { key, free_tier: Boolean(free_tier) } : {}),
      ...(address === undefined || address === route.address ? {} : { base_url: address || null }),
      concurrency: Number(concurrency) || null,
      requests_per_minute: Number(rate) || null,
    });
    if (!saved) return;
    /** @type {HTMLInputElement} */ (form.elements.namedItem("key")).value = "";
    typing.delete(name);
    check(name);
  });
  const type = (/** @type {Event} */ event) => {
    if (inputOf(event).value) typing.add(name);
    else typing.delete(name);
    redraw();
  };
  const state = key_source
    ? key_locked
      ? `Key from ${key_source}`
      : "Key saved"
    : route.needs_key
      ? "No key"
      : "No key needed";
  const checkup = page.checkups[name];
  const unchecked = [key_locked ? "Key set" : state, key_source ? "done" : "waiting"];
  const checked =
    typeof checkup === "object" &&
    key_source &&
    (checkup.error ? ["Check failed", "bad"] : ["Works", "good"]);
  const [tag, tone] = checkup === "checking" ? ["Checking…", "waiting"] : checked || unchecked;
  return html`<details class="route">
    <summary><span>${label}</span><span class="tag" data-tone=${tone}>${tag}</span></summary>
    <form class="stack" @submit=${submit}>
      ${route.terms ? html`<p class="muted small">${route.terms} (As of ${date}.) <a href=${route.key_page ?? ""} target="_blank" rel="noreferrer">Get a key</a></p>` : nothing}
      <div class="row bottom">
        <label class="field grow">${label} key
          <input name="key" type="password" autocomplete="off" @input=${type} ?disabled=${key_locked} placeholder=${key_locked ? state : key_source ? "••••••••••••" : ""}>
        </label>
        <label class="field grow">Address${key_source && !key_locked ? " (changing it forgets the key)" : ""}
          <input name="address" type="url" .value=${route.address} ?disabled=${route.address_locked}>
        </label>
      </div>
      <div class="row bottom">
        <label class="field">Calls at once <input name="concurrency" type="number" min="1" placeholder="auto" .value=${String(route.concurrency ?? "")}></label>
        <label class="field">Calls a minute <input name="rate" type="number" min="1" placeholder="any" .value=${String(route.requests_per_minute ?? "")}></label>
        ${route.local ? nothing : freeTierBox(route, change)}
      </div>
      <div class="row">
        <button class="primary">Save and check</button>
        ${key_source && !key_locked ? html`<button type="button" @click=${() => forget({ key: null })}>Forget the key</button>` : nothing}
        ${route.added ? html`<button type="button" @click=${() => forget(null)}>Remove this route</button>` : nothing}
      </div>
      ${problemNotice(problemIn(name))}${checkupView(name)}
    </form>
  </details>`;
}

/** The mark belongs to one key, so for a key that is being typed it is saved with that key.
 * @param {RouteView} route @param {(fields: object) => unknown} change */
function freeTierBox({ name, key_source, needs_key, free_tier }, change) {
  const words = "This key is on a free tier, and is never billed";
  return typing.has(name) || (needs_key && !key_source)
    ? html`<label class="check"><input type="checkbox" name="free_tier"><span>${words}</span></label>`
    : checkbox(words, free_tier, (on) => change({ free_tier: on }));
}

/** @param {string} name */
function checkupView(name) {
  const checkup = page.checkups[name];
  if (!checkup) return nothing;
  if (checkup === "checking") return html`<p class="muted small" role="status">Checking…</p>`;
  return html`${problemNotice(checkup.error)}
    ${checkup.error ? nothing : html`<p class="small toned" data-tone="good" role="status">It works, and lists ${counted(checkup.models.length, "model")}.</p>`}
    ${notice(checkup.note)}
    ${checkup.retired.map((retired) => retirement(name, retired))}`;
}

function addRoute() {
  const submit = onSubmit(async ({ name, base_url, key, local }, form) => {
    const route = { name, base_url, key: key || null, local: Boolean(local) };
    if (await send("add", "POST", "routes", route)) form.reset();
  });
  return html`<details class="route">
    <summary><span>Add any OpenAI-compatible address</span></summary>
    <form class="stack" @submit=${submit}>
      <div class="row bottom">
        <label class="field">Name <input name="name" required pattern="[a-z][a-z0-9_]*" title="Lower-case letters and digits" placeholder="lmstudio"></label>
        <label class="field grow">Its address <input name="base_url" type="url" required placeholder="http://localhost:1234/v1"></label>
        <label class="field">Its key, if any <input name="key" type="password" autocomplete="off"></label>
      </div>
      <label class="check"><input type="checkbox" name="local"><span>It runs its models itself, on my own network, so it is free and allowed offline</span></label>
      <div><button class="primary">Add the route</button></div>
      ${problemNotice(problemIn("add"))}
    </form>
  </details>`;
}
