/** The settings as the server last gave them, and each route's last check. */
import { api } from "../lib/api.js";
import { attempt } from "../lib/view.js";

/** @import { Checkup, View } from "../types.js" */

export const page = {
  /** @type {View | null} */
  settings: null,
  /** @type {Record<string, Checkup | "checking">} */
  checkups: {},
  /** The part of the page that was last used, which is where a problem is shown. */
  part: "",
  /** @type {Error | null} */
  problem: null,
};

let sending = Promise.resolve(true);

/**
 * One after another, so that a change made on a slow link builds on those before it.
 * @param {string} part @param {string} method @param {string} path
 * @param {object | ((settings: View) => object)} [body]
 * @returns {Promise<boolean>} whether it worked
 */
export function send(part, method, path, body) {
  sending = sending.then(async () => {
    page.part = part;
    await attempt(page, async () => {
      page.settings = await api(
        method,
        path,
        typeof body === "function" && page.settings ? body(page.settings) : body,
      );
    });
    return !page.problem;
  });
  return sending;
}

/** @param {string} part @param {object | ((settings: View) => object)} changes */
export function save(part, changes) {
  return send(part, "PATCH", "settings", changes);
}

/** @param {string} part */
export function problemIn(part) {
  return page.part === part ? page.problem : null;
}

/** @type {Record<string, symbol>} */
const newestCheck = {};

/** What was found for a key says nothing of the next, even if it is still on its way. @param {string} name */
export function forgetCheck(name) {
  delete page.checkups[name];
  delete newestCheck[name];
}

/** Fetches a route's live model list, which also proves its key. @param {string} name */
export function check(name) {
  const mine = Symbol();
  newestCheck[name] = mine;
  page.part = name;
  page.checkups[name] = "checking";
  return attempt(page, async () => {
    try {
      const checkup = await api("POST", `routes/${name}/check`);
      if (newestCheck[name] === mine) page.checkups[name] = checkup;
    } catch (error) {
      if (newestCheck[name] === mine) forgetCheck(name);
      throw error;
    }
  });
}
