/** A section of named things, none of which is replaced or pulled from under its users unasked. */
import { html } from "lit-html";
import { ApiError, api } from "../lib/api.js";
import { deletion } from "../lib/controls.js";
import { Section } from "../lib/sheet.js";
import { attempt, redraw } from "../lib/view.js";

/** @template Item @extends {Section<Item>} */
export class NamedItems extends Section {
  /** What the server said of a thing that is in use. @type {{name: string, message: string} | null} */
  warning = null;

  /** With a name in the path it is a PUT. @param {object} body @param {{isNew?: boolean, name?: string}} options */
  save(body, { isNew = false, name }) {
    const [method, path] = name ? ["PUT", this.#pathOf(name)] : ["POST", this.path];
    return attempt(this, async () => {
      await api(method, `${path}?new=${isNew}`, body);
      this.editing = null;
      await this.reload();
    });
  }

  /** A Delete button, or in its place the warning that it led to. @param {string} name */
  deleteButton(name, title = name) {
    if (this.warning?.name !== name)
      return deletion(title, () => this.#remove(name, false), `${this.path} ${name}`);
    const keep = () => {
      this.warning = null;
      redraw();
    };
    return html`<p class="notice in-use" role="alert"><span>${this.warning.message}</span>
      <button type="button" @click=${() => this.#remove(name, true)}>Delete anyway</button>
      <button type="button" class="quiet" @click=${keep}>Keep</button>
    </p>`;
  }

  /** @param {string} name @param {boolean} anyway */
  #remove(name, anyway) {
    this.warning = null;
    return attempt(this, async () => {
      try {
        await api("DELETE", `${this.#pathOf(name)}?anyway=${anyway}`);
      } catch (error) {
        if (!(error instanceof ApiError && error.code === "in_use")) throw error;
        this.warning = { name, message: error.message };
        return;
      }
      // A form that is open for something else keeps what was typed in it.
      if (Object(this.editing).name === name) this.editing = null;
      await this.reload();
    });
  }

  /** @param {string} name */
  #pathOf(name) {
    return `${this.path}/${encodeURIComponent(name)}`;
  }
}
