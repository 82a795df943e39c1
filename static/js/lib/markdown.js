/** Model text as Markdown, with no raw HTML and no images. Its libraries load on first need. */
import { html } from "lit-html";
import { redraw } from "./view.js";

const MOST_REMEMBERED = 200;
/** @type {Map<string, DocumentFragment>} */
const rendered = new Map();
/** @type {((text: string) => DocumentFragment) | undefined} */
let convert;
/** @type {typeof import("./prose/mathml.js").mathml | undefined} */
let mathml;
/** @type {Set<() => Promise<void>>} */
const requested = new Set();

/** @param {string} text */
export function markdown(text) {
  if (!convert) {
    loadOnce(loadMarkdown);
    return html`<div class="prose raw" dir="auto">${text}</div>`;
  }
  let fragment = rendered.get(text);
  if (!fragment) {
    fragment = document.createDocumentFragment();
    const prose = Object.assign(document.createElement("div"), { className: "prose", dir: "auto" });
    prose.append(convert(text));
    fragment.append(prose);
  }
  rendered.delete(text);
  rendered.set(text, fragment);
  if (rendered.size > MOST_REMEMBERED) rendered.delete(rendered.keys().next().value ?? "");
  return html`<model-text .content=${fragment}></model-text>`;
}

// Takes a copy of its fragment, so that one text may show twice, and changes only with its text.
customElements.define(
  "model-text",
  class extends HTMLElement {
    /** @type {DocumentFragment | undefined} */
    #shown;
    /** @param {DocumentFragment} fragment */
    set content(fragment) {
      if (fragment !== this.#shown) this.replaceChildren(fragment.cloneNode(true));
      this.#shown = fragment;
    }
  },
);

/** @param {() => Promise<void>} load */
function loadOnce(load) {
  if (requested.has(load)) return;
  requested.add(load);
  load().then(() => {
    rendered.clear();
    redraw();
  });
}

async function loadMaths() {
  ({ mathml } = await import("./prose/mathml.js"));
}

async function loadMarkdown() {
  const { converter } = await import("./prose/convert.js");
  convert = converter((tex, display) => {
    loadOnce(loadMaths);
    return mathml?.(tex, display);
  });
}
