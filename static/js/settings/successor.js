/** Beside a seat whose model is gone: what the provider lists in its place. */
import { html, nothing } from "lit-html";
import { notice, problemNotice } from "../lib/view.js";
import { check, page, problemIn, send } from "./state.js";

/** @import { Retired } from "../types.js" */

const asked = new Set();
/** By the model that each replaced. @type {Map<string, string>} */
const accepted = new Map();

/** @param {string} model */
export function successorOffer(model) {
  const [route] = model.split(":");
  if (!asked.has(route)) {
    asked.add(route);
    check(route);
  }
  if (accepted.has(model)) return notice(`From now on, ${accepted.get(model)} takes this seat.`);
  const checkup = page.checkups[route];
  const retired = typeof checkup === "object" && checkup.retired.find((old) => old.model === model);
  return retired ? html`${retirement(route, retired)}${problemNotice(problemIn(route))}` : nothing;
}

/** @param {string} route @param {Retired} retired */
export function retirement(route, { model, gone, retires, replacement }) {
  const accept = async () => {
    if (!(await send(route, "POST", "settings/replace", { model, replacement }))) return;
    accepted.set(model, replacement ?? "");
    check(route);
  };
  return html`<p class="notice"><span>${model} ${gone ? "is retired" : `retires ${retires}`}.</span>
    ${replacement ? html`<button type="button" @click=${accept}>Use ${replacement}</button>` : nothing}</p>`;
}
