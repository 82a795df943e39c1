/** Asking the question in the draft. */
import { ApiError, pay } from "../lib/api.js";
import { attempt, redraw } from "../lib/view.js";
import {
  body,
  clear,
  composer,
  draft,
  edit,
  followed,
  lacksOptions,
  previewed,
  refresh,
} from "./draft.js";

/** Starts a run, but with no model that the preview did not show.
 * @returns {Promise<string | undefined>} its id */
export async function submit() {
  if (composer.busy) return undefined;
  composer.busy = "Asking…";
  let id;
  await attempt(composer, async () => {
    if (!draft.question.trim()) throw new ApiError("Type a question or a claim first.");
    if (lacksOptions()) throw new ApiError("A choice needs at least two options.");
    await previewed();
    const shown = previewedModels();
    await refresh();
    if (composer.refusal || !composer.preview) return;
    if (shown.size && !previewedModels().isSubsetOf(shown))
      throw new ApiError("The line-up has changed since it was shown. Check it, and ask again.");
    const [request, planned] = [body(), composer.preview.record];
    ({ id } = await pay("runs", request));
    const sent = followed({
      ...planned,
      id,
      question: request.question,
      documents: request.documents,
    });
    const typedSince = draft.question === request.question ? "" : draft.question;
    clear(sent.chat || draft.follows ? { ...sent, passing: !sent.chat } : null);
    edit({ question: typedSince });
  });
  composer.busy = "";
  redraw();
  return id;
}

function previewedModels() {
  const { seats = [], chair } = composer.preview?.record.council ?? {};
  return new Set([...seats, ...(chair ? [chair] : [])].map(({ model }) => model));
}
