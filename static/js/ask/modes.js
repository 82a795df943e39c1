/** What the server says of each mode.
 * @type {Record<string, {placeholder: string, heading: string, method: string, examples: string[], chaired: boolean}>} */
export const MODES = Object.fromEntries(
  JSON.parse(document.getElementById("modes")?.textContent ?? "[]"),
);
