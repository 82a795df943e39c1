/** Drawing a page from its state, with whatever has gone wrong. */
import { html, nothing, render } from "lit-html";
import { asProblem, SIGNED_OUT } from "./api.js";
import { aroundTheFocus, keepFocus } from "./focus.js";

/** @type {() => void} */
let draw = () => {};
let scheduled = false;

/** @param {() => unknown} view @param {() => void} [after] runs once the view is in the page */
export function mount(view, after) {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  draw = () => {
    const around = aroundTheFocus();
    render(view(), main);
    after?.();
    keepFocus(main, around);
  };
  main.addEventListener("click", pressOnce, { capture: true });
  main.addEventListener("keydown", pressOnce, { capture: true });
  draw();
}

/** A double click or a held Enter presses a button once. The second press would pay again, or
 * land on whatever has taken the place of a thing just removed.
 * @param {MouseEvent | KeyboardEvent} event */
function pressOnce(event) {
  const again =
    event instanceof KeyboardEvent ? event.repeat && event.key === "Enter" : event.detail > 1;
  if (!again || !(event.target instanceof Element && event.target.closest("button"))) return;
  event.preventDefault();
  event.stopPropagation();
}

/** Draws again, once for any number of changes made in one go. */
export function redraw() {
  if (scheduled) return;
  scheduled = true;
  queueMicrotask(() => {
    scheduled = false;
    draw();
  });
}

/**
 * Runs an action, keeping its failure in `holder.problem` for the page to show.
 * @param {{problem: Error | null}} holder
 * @param {() => Promise<unknown>} action
 */
export async function attempt(holder, action) {
  holder.problem = null;
  redraw();
  try {
    await action();
  } catch (error) {
    holder.problem = asProblem(error);
  }
  redraw();
}

/** @param {{message: string, code?: string | null} | null | undefined} problem @param {unknown} [remedy] */
export function problemNotice(problem, remedy = nothing) {
  if (!problem) return nothing;
  // Every page asks for the token. A new tab leaves what is typed in this one alone.
  const signIn = html`<a class="button" href=${location.pathname} target="_blank">Sign in</a>`;
  return html`<p class="notice bad" role="alert">
    <span>${withCode(problem.message)}</span>${problem.code === SIGNED_OUT ? signIn : remedy}
  </p>`;
}

/** A standing remark, if there is one. @param {string | null | undefined} message @param {"" | "bad" | "info"} kind */
export function notice(message, kind = "") {
  return message ? html`<p class="notice ${kind}"><span>${withCode(message)}</span></p>` : nothing;
}

/** A message, with what it has in `backticks` set as code. @param {string} message */
export function withCode(message) {
  return message
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
}

/** Loads now, and again every so often while the tab is in view. @param {() => Promise<unknown>} load */
export async function keepFresh(load, everyMs = 1500) {
  if (!document.hidden) await load();
  setTimeout(() => keepFresh(load, everyMs), everyMs);
}
