// What the status page and the market page share. Text reaches a document only through `element`,
// as text, and whatever a player may have written goes through `playerText` first.

/** @typedef {Record<string, any>} Json */
/** @typedef {Node | string | false | null | undefined} Child */

const TOKEN_KEY = "shardwire-token";
const LONGEST_TOKEN = 1024;
const TIMEOUT_MS = 10_000;
const RIGHT_TO_LEFT = String.raw`[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]`;
const TURNED_RUN = new RegExp(String.raw`(${RIGHT_TO_LEFT}(?:[\s'.-]*${RIGHT_TO_LEFT})*)`, "u");

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...Child} children Those that are absent or false are left out.
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children) if (child) made.append(child);
  return made;
}

/**
 * Any JSON value, as text that can neither turn the direction of its neighbours nor grow over them.
 * @param {unknown} value
 * @param {number} [longest] In characters.
 */
export function playerText(value, longest = 120) {
  const text = (typeof value === "string" ? value : (JSON.stringify(value) ?? ""))
    .replace(/[\u202a-\u202e\u2066-\u2069]/g, "") // A stray one of these would end the isolation.
    .replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ")
    .replace(/(\p{M}{3})\p{M}+/gu, "$1");
  const characters = [...text];
  const shown = characters.length > longest ? `${characters.slice(0, longest).join("")}…` : text;
  const parts = shown.split(TURNED_RUN);
  // A right-to-left name in a sentence would pull the numbers after it along. A translation stays whole.
  const turned = parts.filter((_, at) => at % 2 === 1).join("");
  if (parts[0] === "" && 2 * turned.length > shown.length) return element("bdi", "", shown);
  return element("bdi", "", ...parts.map((part, at) => (at % 2 === 1 ? element("bdi", "run", part) : part)));
}

/** @param {number} value */
export const number = (value) => value.toLocaleString("en-US");

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} bytes */
export const size = (bytes) => (bytes < 2 ** 30 ? `${(bytes / 2 ** 20).toFixed(1)} MiB` : `${(bytes / 2 ** 30).toFixed(1)} GiB`);

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  if (seconds < 2 * 3600) return `${Math.round(seconds / 60)} min`;
  if (seconds < 2 * 86400) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86400)} days`;
}

/** A browser that blocks cookies refuses this too. The token then lasts until a reload. */
function tabStorage() {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}

let keptToken = tabStorage()?.getItem(TOKEN_KEY) ?? null;

/** The tab keeps the token until it is closed. */
export const token = {
  /** An address that ends in `#token=…` gives one, and loses that ending. Browsers send it nowhere. */
  get() {
    const given = /^#token=(.*)/.exec(location.hash)?.[1];
    if (given !== undefined) {
      history.replaceState(null, "", location.pathname + location.search);
      token.set(new URLSearchParams(`t=${given.replaceAll("+", "%2B")}`).get("t") ?? "");
    }
    return keptToken;
  },
  /**
   * @param {string} text
   * @returns {boolean} False, with nothing kept, for text that cannot be a token.
   */
  set(text) {
    if (text.length > LONGEST_TOKEN || !/^[ -~]+$/.test(text)) return false;
    keptToken = text;
    tabStorage()?.setItem(TOKEN_KEY, text);
    return true;
  },
  forget() {
    keptToken = null;
    tabStorage()?.removeItem(TOKEN_KEY);
  },
};

/** Its message is a sentence for the reader, without the full stop. */
export class RequestError extends Error {
  /**
   * @param {string} message
   * @param {number} status The HTTP status, or 0 when no answer came.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * Throws a RequestError, or the reason of `signal` once that is aborted.
 * @param {string} address Relative, so that the pages work behind a proxy at any path.
 * @param {{ query?: Record<string, string | number | undefined>, bearer?: string | null, signal?: AbortSignal }} [options]
 *     Empty values of `query` are left out.
 * @returns {Promise<Json>}
 */
export async function getJson(address, { query = {}, bearer, signal } = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  let response, text;
  try {
    response = await fetch(search ? `${address}?${search}` : address, {
      headers: bearer ? { Authorization: `Bearer ${bearer}` } : {},
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    });
    text = await response.text();
  } catch {
    signal?.throwIfAborted();
    throw new RequestError(timeout.aborted ? `No answer came within ${TIMEOUT_MS / 1000} s` : "The sidecar does not answer", 0);
  }
  let body;
  try {
    body = JSON.parse(text);
  } catch {
    throw new RequestError(`The answer (HTTP ${response.status}) is not the sidecar's`, response.status);
  }
  if (!response.ok) throw new RequestError(body?.message ?? `HTTP ${response.status}`, response.status);
  return body;
}
