/** What the user has said of the run on screen, kept in step with the server. */
import { api, asProblem } from "../lib/api.js";
import { redraw } from "../lib/view.js";
import { run } from "./state.js";

/** The last change sent for each mark. @type {Map<string, Promise<unknown>>} */
const sent = new Map();
let loading = Promise.resolve();

/** One load follows another, so that the last to arrive is the newest. */
export function loadMarks(id = run.id) {
  loading = loading.then(async () => {
    await api("GET", `runs/${id}/marks`).then(
      (hindsight) => id === run.id && Object.assign(run, { hindsight }),
      noteFailure(id),
    );
    redraw();
  });
  return loading;
}

/** Changes to one mark go in order. Those to others go at once, in case the tab is closed.
 * @param {object} changes @param {string} subject the mark that they change */
export async function mark(changes, subject = Object.keys(changes)[0]) {
  const { id } = run;
  run.unmarked = null;
  const send = () => api("PATCH", `runs/${id}/marks`, changes).catch(noteFailure(id));
  sent.set(subject, (sent.get(subject) ?? Promise.resolve()).then(send));
  await Promise.all(sent.values());
  await loadMarks(id);
}

/** @param {string} id */
function noteFailure(id) {
  return (/** @type {unknown} */ error) => {
    if (id === run.id) run.unmarked = asProblem(error);
  };
}
