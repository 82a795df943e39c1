/** Everything that can be seated or asked by name, as the server last gave it. */
import { html } from "lit-html";
import { api } from "./api.js";
import { menu } from "./controls.js";
import { MODES } from "./modes.js";
import { attempt } from "./view.js";

/** @import { Catalogue } from "../types.js" */

/** @type {Catalogue & {problem: Error | null}} */
export const catalogue = {
  councils: [],
  own_packs: [],
  personas: [],
  members: [],
  archetypes: [],
  prompts: [],
  models: [],
  problem: null,
};

export function loadCatalogue() {
  return attempt(catalogue, async () => Object.assign(catalogue, await api("GET", "library")));
}

/** @param {string} label @param {string | null | undefined} model @param {(model: string | null) => unknown} change */
export function modelMenu(
  label,
  model,
  change,
  { unlabelled = false, none = "Any that is ready" } = {},
) {
  const models = [...new Set([...catalogue.models, ...(model ? [model] : [])])];
  const choices = { "": none, ...Object.fromEntries(models.map((each) => [each, each])) };
  return menu(label, choices, model ?? "", (chosen) => change(chosen || null), { unlabelled });
}

/** A button for each archetype that is not yet a member. @param {(member: Catalogue["members"][0]) => unknown} choose */
export function archetypeButtons(choose) {
  const taken = catalogue.members.map(({ name }) => name);
  return catalogue.archetypes
    .filter(({ name }) => !taken.includes(name))
    .map(
      (member) =>
        html`<button type="button" class="toggle" title=${member.mission} @click=${() => choose(member)}>+ ${member.name}</button>`,
    );
}

/** The councils that vote, each as its name and its words for a menu. */
export function votingCouncils() {
  const voting = catalogue.councils.filter(({ mode }) => MODES[mode]?.votes);
  return voting.map(({ name }, place) => [name, place ? name : `Your usual models (${name})`]);
}

/** A member's own, or else its initial. @param {string} name */
export function avatarOf(name) {
  const member = catalogue.members.find((each) => each.name.toLowerCase() === name.toLowerCase());
  const [first] = new Intl.Segmenter().segment(member?.avatar || name.toUpperCase());
  return first?.segment ?? "";
}
