/** Model text as Markdown, with no raw HTML and no images. Its libraries load on first need. */
import { html } from "lit-html";
import { redraw } from "./view.js";

const MOST_REMEMBERED = 200;
/** @type {Map<string, DocumentFragment>} */
const rendered = new Map();
/** @type {((text: string) => DocumentFragment) | undefined} */
let convert;
/** @type {typeof import("katex").default | undefined} */
let katex;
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
  katex = (await import("katex")).default;
}

async function loadMarkdown() {
  const [{ default: purify }, { tex }, { default: MarkdownIt }] = await Promise.all([
    import("dompurify"),
    import("@mdit/plugin-tex"),
    import("markdown-it"),
  ]);
  const parser = new MarkdownIt({ html: false, breaks: true }).disable("image");
  parser.use(tex, {
    delimiters: "all",
    render: (/** @type {string} */ source, /** @type {boolean} */ displayMode) => {
      loadOnce(loadMaths);
      // MathML needs no fonts or inline styles, which the content security policy forbids.
      const options = {
        displayMode,
        output: /** @type {const} */ ("mathml"),
        strict: false,
        maxSize: 10,
      };
      try {
        if (katex) return katex.renderToString(source, options).replace(/ style="[^"]*"/g, "");
      } catch {
        // Not valid TeX, or only half of it so far.
      }
      return `<code>${parser.utils.escapeHtml(source)}</code>`;
    },
  });
  parser.core.ruler.push("attributes", ({ tokens }) => {
    for (const token of tokens.flatMap((block) => [block, ...(block.children ?? [])])) {
      const alignment = String(token.attrGet("style") ?? "").split(":")[1];
      if (alignment) token.attrs = [["align", alignment]];
      if (token.type === "link_open")
        token.attrs?.push(["target", "_blank"], ["rel", "noreferrer"]);
    }
  });
  convert = (text) =>
    purify.sanitize(parser.render(text), {
      RETURN_DOM_FRAGMENT: true,
      ADD_ATTR: ["target"],
      ADD_TAGS: ["semantics", "annotation"],
    }) ?? new DocumentFragment();
}
