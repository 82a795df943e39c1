/**
 * What the server says of each mode.
 * @typedef {object} Mode
 * @property {string} placeholder
 * @property {string} gives what you get
 * @property {string} method
 * @property {string[]} examples
 * @property {string[]} options the fields of a request that are its own
 * @property {Record<string, Record<string, string>>} menus by option, each value's label
 * @property {boolean} offered otherwise it is a step of something else
 * @property {boolean} votes
 * @property {boolean} chaired
 * @property {boolean} chairs_one even a single answer is written up
 * @property {boolean} addressable a question may begin with a seat's name
 */

/** @type {Record<string, Mode>} */
export const MODES = JSON.parse(document.getElementById("modes")?.textContent ?? "{}");
