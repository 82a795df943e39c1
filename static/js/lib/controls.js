/** The form controls that all pages share. */
import { html, nothing } from "lit-html";
import { redraw } from "./view.js";

/** The kinds of file that the server reads. */
export const READABLE =
  ".txt,.md,.markdown,.pdf,.docx,.odt,.rtf,.html,.htm,.xhtml,.epub,.pptx,.xlsx,text/*,image/*";

/** @param {Event} event */
export function inputOf(event) {
  return /** @type {HTMLInputElement} */ (event.target);
}

/** A submit handler that gets the form's fields.
 * @param {(fields: Record<string, string>, form: HTMLFormElement) => unknown} handle */
export function onSubmit(handle) {
  return (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const form = /** @type {HTMLFormElement} */ (event.target);
    handle(
      Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)])),
      form,
    );
  };
}

/** A change handler. If `change` returns a promise, the control then shows what the page holds,
 * so a value that could not be saved is put back. What the page holds is the control's default:
 * bind `value=` beside `.value=`.
 * @param {(control: HTMLInputElement) => unknown} change */
export function onChange(change) {
  return async (/** @type {Event} */ event) => {
    const control = inputOf(event);
    const { value, checked } = control;
    const saving = change(control);
    if (!(saving instanceof Promise)) return;
    await saving;
    const changedSince = control.value !== value || control.checked !== checked;
    if (!changedSince) putBack(control);
  };
}

/** @param {HTMLInputElement | HTMLSelectElement} control */
function putBack(control) {
  if (control instanceof HTMLSelectElement)
    for (const option of control.options) option.selected = option.defaultSelected;
  else if (control.type === "checkbox") control.checked = control.defaultChecked;
  else control.value = control.defaultValue;
}

/** @param {unknown} label @param {boolean} checked @param {(checked: boolean) => unknown} change */
export function checkbox(label, checked, change, { disabled = false, title = "" } = {}) {
  return html`<label class="check" title=${title || nothing}>
    <input type="checkbox" ?checked=${checked} .checked=${checked} ?disabled=${disabled}
      @change=${onChange((box) => change(box.checked))}><span>${label}</span>
  </label>`;
}

/**
 * A labelled menu.
 * @param {string} label
 * @param {(string | string[])[] | Record<string, string>} choices values, or each value with its words
 * @param {string} value
 * @param {(value: any) => unknown} change
 */
export function menu(label, choices, value, change, { unlabelled = false } = {}) {
  const pairs = Array.isArray(choices)
    ? choices.map((each) => (Array.isArray(each) ? each : [each, each]))
    : Object.entries(choices);
  const chosen = onChange((select) => change(select.value));
  return html`<label class="field"><span class=${unlabelled ? "unseen" : ""}>${label}</span>
    <select aria-label=${label} @change=${chosen}>${pairs.map(([each, words]) => html`<option value=${each} ?selected=${each === value} .selected=${each === value}>${words}</option>`)}</select>
  </label>`;
}

/** @param {string} label @param {Record<string, string>} choices @param {string} value @param {(value: any) => unknown} change */
export function segments(label, choices, value, change) {
  return html`<div class="segments" role="group" aria-label=${label}>
    ${Object.entries(choices).map(([each, words]) => html`<button type="button" aria-pressed=${each === value} @click=${() => change(each)}>${words}</button>`)}
  </div>`;
}

let doomed = "";

/** Whether its Delete has been pressed once. @param {string} key */
export function isDoomed(key) {
  return doomed === key;
}

/** A Delete button that asks once more. @param {string} name @param {() => unknown} remove */
export function deletion(name, remove, key = name) {
  const doom = (/** @type {string} */ next) => {
    doomed = next;
    redraw();
  };
  const confirm = () => {
    doom("");
    remove();
  };
  return isDoomed(key)
    ? html`<button type="button" @click=${confirm}>Delete for good</button><button type="button" class="quiet" @click=${() => doom("")}>Keep</button>`
    : html`<button type="button" class="quiet" aria-label="Delete: ${name}" @click=${() => doom(key)}>Delete</button>`;
}

/** @param {string} label @param {string} accept @param {(files: File[]) => void} chosen */
export function fileButton(
  label,
  accept,
  chosen,
  { multiple = false, quiet = false, folder = false } = {},
) {
  const change = (/** @type {Event} */ event) => {
    chosen([...(inputOf(event).files ?? [])]);
    inputOf(event).value = "";
  };
  return html`<label class="button ${quiet ? "quiet" : ""}">${label}
    <input class="unseen" type="file" accept=${accept} ?multiple=${multiple} ?webkitdirectory=${folder} @change=${change}>
  </label>`;
}

/** @param {Blob} blob @param {string} name */
export function download(blob, name) {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(blob),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10_000);
}

/** For `dragover`, and with `take` for `drop`. @param {DragEvent} event @param {(files: File[]) => void} [take] */
export function dropsFiles(event, take) {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  if (event.dataTransfer.files.length) take?.([...event.dataTransfer.files]);
}
