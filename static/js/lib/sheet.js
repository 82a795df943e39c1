/** What the Office and Tasks pages share: sections that each edit one thing at a time. */
import { html } from "lit-html";
import { api } from "./api.js";
import { attempt, problemNotice, redraw } from "./view.js";

/** @template Item */
export class Section {
  /** What its form is editing, if that is open. @type {Item | null} */
  editing = null;
  /** @type {Error | null} */
  problem = null;

  /** @param {string} path its place in the API @param {() => Promise<unknown>} reload */
  constructor(path, reload) {
    this.path = path;
    this.reload = reload;
  }

  /** Closes the form first, so that nothing typed for one thing stays for the next. @param {Item | null} item */
  edit(item) {
    Object.assign(this, { editing: null, problem: null });
    redraw();
    queueMicrotask(() => this.change(item));
    requestAnimationFrame(
      () =>
        item &&
        document
          .querySelector(`[data-section="${this.path}"] .editor`)
          ?.scrollIntoView({ block: "nearest" }),
    );
  }

  /** @param {Item | null} item */
  change(item) {
    this.editing = item;
    redraw();
  }

  /** @param {string} method @param {string[]} parts the path after its own @param {object} [body] */
  send(method, parts, body) {
    return attempt(this, async () => {
      await api(method, [this.path, ...parts.map(encodeURIComponent)].join("/"), body);
      this.editing = null;
      await this.reload();
    });
  }

  /** Saving a new thing under a name that is taken would replace the old one.
   * @param {string} name @param {{name: string}[]} others */
  refusesName(name, others) {
    const taken = others.some((other) => other.name.toLowerCase() === name.trim().toLowerCase());
    if (taken) this.problem = new Error(`You already have “${name}”. Choose another name.`);
    redraw();
    return taken;
  }

  /** @param {string} title @param {string} about @param {unknown} action @param {unknown} body */
  view(title, about, action, body) {
    return html`<section class="card stack" aria-label=${title} data-section=${this.path}>
      <div class="row apart"><h2>${title}</h2>${action}</div>
      <p class="muted small">${about}</p>
      ${body}
      ${problemNotice(this.editing ? null : this.problem)}
    </section>`;
  }

  formButtons() {
    return html`${problemNotice(this.problem)}<div class="row"><button class="primary">Save</button><button type="button" class="quiet" @click=${() => this.edit(null)}>Cancel</button></div>`;
  }
}

/** @param {string} label @param {string} name @param {string} value */
export function textField(label, name, value, { rows = 0, required = false, fixed = false } = {}) {
  return html`<label class="field ${rows ? "" : "grow"}">${label}
    ${
      rows
        ? html`<textarea name=${name} rows=${rows} dir="auto" ?required=${required} .value=${value}></textarea>`
        : html`<input name=${name} maxlength="80" ?required=${required} ?readonly=${fixed} .value=${value}>`
    }
  </label>`;
}
