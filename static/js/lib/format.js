/** @param {number} amount */
export function dollars(amount) {
  if (amount > 0 && amount < 0.0001) return "under $0.0001";
  return `$${amount.toFixed(amount >= 0.1 || amount === 0 ? 2 : 4)}`;
}

/** @param {number} number @param {string} noun */
export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} seconds since 1970 */
export function when(seconds) {
  return new Date(seconds * 1000).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
}

/** @param {number} seconds */
export function duration(seconds) {
  return seconds < 100 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60)} min`;
}

/** A seat's id without its route and maker. @param {string} id */
export function shortName(id) {
  return id.slice(id.indexOf(":") + 1).replace(/^.*\//, "");
}

/** The start of a text, with a mark where it was cut. @param {string} text @param {number} most */
export function shortened(text, most) {
  return text.length > most
    ? `${text
        .slice(0, most)
        .replace(/\p{Surrogate}$/u, "")
        .trimEnd()}…`
    : text;
}

/** @param {number} share */
export function percent(share) {
  return `${Math.round(share * 100)}%`;
}

/** @param {string} word */
export function capitalised(word) {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

export const KINDS = ["code", "analysis", "writing", "factual", "planning", "other"];
