/** @import { Frame } from "../types.js" */

export const SIGNED_OUT = "signed_out";
export const UNREACHABLE = "unreachable";

export class ApiError extends Error {
  /** @param {string} message @param {string} [code] */
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}

/**
 * Calls the API, and throws its own words on failure.
 * @param {string} method
 * @param {string} path
 * @param {object} [body] JSON, or a form or file to send as it is
 * @param {Record<string, string>} [headers]
 */
export async function request(method, path, body, headers = {}) {
  const raw = body instanceof FormData || body instanceof Blob;
  const response = await fetch(`/api/${path}`, {
    method,
    body: raw ? body : JSON.stringify(body),
    headers: raw || !body ? headers : { ...headers, "Content-Type": "application/json" },
  }).catch(() => {
    throw new ApiError(
      "Consensus is not answering. Check that its server is still running.",
      UNREACHABLE,
    );
  });
  if (response.ok) return response;
  if (response.status === 401)
    throw new ApiError("Your session has ended. Sign in, and then try again here.", SIGNED_OUT);
  const data = await response.json().catch(() => null);
  throw new ApiError(
    data?.error?.message ?? `The server answered ${response.status}.`,
    data?.error?.code,
  );
}

/** A request whose answer is JSON. @param {Parameters<typeof request>} parts @returns {Promise<any>} */
export async function api(...parts) {
  return (await request(...parts)).json();
}

/** The paid request that has not been seen to succeed, if there is one. */
let unconfirmed = { sent: "", key: "" };

/** Posts a request that costs money. Sent again after its answer was lost, it has the same key,
 * and so is not paid for twice. @param {string} path @param {object} body */
export async function pay(path, body) {
  const sent = JSON.stringify([path, body]);
  // randomUUID is missing from pages served over plain HTTP.
  if (sent !== unconfirmed.sent)
    unconfirmed = { sent, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  const answer = await api("POST", path, body, { "Idempotency-Key": unconfirmed.key });
  unconfirmed = { sent: "", key: "" };
  return answer;
}

/** @param {File} file */
export function asForm(file) {
  const form = new FormData();
  form.set("file", file);
  return form;
}

/** @param {unknown} error @returns {ApiError} */
export function asProblem(error) {
  return error instanceof ApiError ? error : new ApiError(String(error));
}

/**
 * Follows a run until it ends. A hidden tab lets go of its stream, since a browser has only six.
 * @param {string} id
 * @param {{replay: boolean, onFrame: (frame: Frame) => void, onTrouble: (problem: ApiError | null) => void}} options
 * @returns {() => void} stops following
 */
export function follow(id, { replay, onFrame, onTrouble }) {
  /** @type {EventSource | undefined} */
  let source;
  const stop = () => {
    source?.close();
    document.removeEventListener("visibilitychange", connect);
  };
  function connect() {
    source?.close();
    if (document.hidden) return;
    const opened = new EventSource(`/api/runs/${id}/frames${replay && !source ? "?replay" : ""}`);
    source = opened;
    opened.onopen = () => onTrouble(null);
    opened.onmessage = (event) => onFrame(JSON.parse(event.data));
    opened.addEventListener("end", stop);
    opened.onerror = () => {
      const gaveUp = opened.readyState === EventSource.CLOSED;
      if (!gaveUp) onTrouble(new ApiError("The connection to Consensus was lost. Trying again…"));
      else
        api("GET", `runs/${id}`).then(
          () => onTrouble(new ApiError("The run's stream is not available. Reload the page.")),
          onTrouble,
        );
    };
  }
  document.addEventListener("visibilitychange", connect);
  connect();
  return stop;
}
