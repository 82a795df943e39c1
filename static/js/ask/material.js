/** Adding to the draft: files, folders and web pages, each read by the server. */
import { ApiError, api, asForm, asProblem } from "../lib/api.js";
import { redraw } from "../lib/view.js";
import { allDocuments, composer, draft, edit, previewed } from "./draft.js";

/** @import { Document, FolderFile, Sifted } from "../types.js" */
/** @typedef {{path: string, file: File}} Placed */

const AT_ONCE = 4;
let lastReading = Promise.resolve();
const LINK = /https?:\/\/[^\s<>"]*[^\s<>".,;:!?)']/g;

/** @param {File[]} files */
export function attach(files) {
  return reading(
    files.map((file) => async () => add([await api("POST", "documents", asForm(file))])),
  );
}

/** @param {string} url */
export function attachPage(url) {
  const fetchIt = async () => {
    /** @type {Document} */
    const page = await api("POST", "pages", { url });
    Object.assign(composer, { opened: page.name, link: null });
    add([page]);
  };
  return reading([fetchIt]);
}

/** @param {Placed[]} all every file, by a path that begins with the folder's name */
export function attachFolder(all) {
  return reading([() => gather(all)]);
}

/** The links in the question that have not been attached. */
export function linksOffered() {
  const attached = new Set(allDocuments().map(({ name }) => name));
  const links = new Set(draft.question.slice(0, 5000).match(LINK));
  return [...links].filter((link) => !attached.has(link.split("#")[0])).slice(0, 3);
}

/** Takes what is dropped or pasted, unless it is only text. @param {DragEvent | ClipboardEvent} event */
export async function receive(event) {
  const data = "dataTransfer" in event ? event.dataTransfer : event.clipboardData;
  if (!data) return;
  // Word puts a picture of the copied text on the clipboard too.
  const isOfText = (/** @type {File} */ file) =>
    event.type === "paste" &&
    file.type.startsWith("image/") &&
    data.types.includes("text/html") &&
    data.getData("text/plain");
  const given = [...data.items]
    .map((item) => ({ file: item.getAsFile(), entry: item.webkitGetAsEntry() }))
    .filter(({ file }) => file && !isOfText(file));
  if (given.length) event.preventDefault();
  const files = given.flatMap(({ file, entry }) => (file && !entry?.isDirectory ? [file] : []));
  if (files.length) await attach(files);
  for (const { entry } of given)
    if (entry?.isDirectory) await reading([async () => gather(await filesUnder(entry))]);
}

/** @param {(() => Promise<unknown>)[]} steps one that fails does not hold up the rest */
function reading(steps) {
  lastReading = readInTurn(steps);
  return lastReading;
}

/** Waits for whatever is being read. If some of it could not be, the user must see that first. */
export async function isRead() {
  if (!composer.busy.startsWith("Reading")) return true;
  await lastReading;
  return !composer.problem;
}

/** @param {(() => Promise<unknown>)[]} steps */
async function readInTurn(steps) {
  composer.busy = "Reading…";
  redraw();
  /** @type {string[]} */
  const failures = [];
  for (const step of steps) {
    await step().catch((error) => failures.push(asProblem(error).message));
    await previewed();
  }
  composer.busy = "";
  if (failures.length) composer.problem = new ApiError(failures.join(" "));
  redraw();
}

/** @param {Document[]} documents */
function add(documents) {
  edit({ documents: [...draft.documents, ...documents] });
}

/** @param {Placed[]} all */
async function gather(all) {
  const files = new Map(all.map(({ path, file }) => [path, file]));
  const rules = all.filter(({ file }) => file.name === ".gitignore");
  /** @type {Sifted} */
  const { files: wanted, left_out } = await api("POST", "folders", {
    sizes: Object.fromEntries(all.map(({ path, file }) => [path, file.size])),
    gitignores: Object.fromEntries(
      await Promise.all(rules.map(async ({ path, file }) => [path, await file.text()])),
    ),
  });
  /** @type {FolderFile[]} */
  const read = [];
  const due = wanted.entries();
  const work = async () => {
    for (const [index, path] of due) {
      const file = /** @type {File} */ (files.get(path));
      const address = `folders/files?${new URLSearchParams({ path })}`;
      const unread = (/** @type {Error} */ { message }) => ({
        left_out: { name: path, why: message },
      });
      read[index] = await api("POST", address, asForm(file)).catch(unread);
      composer.busy = `Reading ${index + 1} of ${wanted.length}…`;
      redraw();
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  const documents = read.flatMap(({ document }) => document ?? []);
  const skipped = [...left_out, ...read.flatMap((each) => each.left_out ?? [])];
  if (!documents.length) {
    const causes = [...new Set(skipped.map(({ why }) => why))].join("; ") || "it is empty";
    throw new ApiError(`That folder holds nothing that can be attached (${causes}).`);
  }
  composer.opened = `${documents[0].name.split("/")[0]}/`;
  edit({ skipped: [...draft.skipped, ...skipped] });
  add(documents);
}

/** @param {FileSystemEntry} entry @returns {Promise<Placed[]>} */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise(/** @type {any} */ (entry).file.bind(entry));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {Placed[][]} */
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise(reader.readEntries.bind(reader));
    if (!some.length) return found.flat();
    found.push(...(await Promise.all(some.map(filesUnder))));
  }
}
