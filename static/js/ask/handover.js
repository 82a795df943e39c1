/** Opens the question box from another page, with this mode and line-up. @param {object} lineUp */
export function askWith(lineUp) {
  sessionStorage.setItem("handover", JSON.stringify({ follows: null, ...lineUp }));
  location.assign("/");
}

/** What another page handed over, once. */
export function takeHandover() {
  const lineUp = JSON.parse(sessionStorage.getItem("handover") ?? "null");
  sessionStorage.removeItem("handover");
  return lineUp;
}

/** A council as a draft. A built-in one leaves the user's other settings alone.
 * @param {import("../types.js").SavedPack} pack @param {boolean} own */
export function draftOf({ mode, name }, own) {
  return { mode, council: name, ownPack: own };
}
