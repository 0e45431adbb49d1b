// The open alerts, a page at a time. The sidecar sorts and filters them.
import { get } from "./api.js";
import { byId } from "./common.js";
import { keepFresh, update } from "./panel.js";
import { alertRow, remark, shardOf } from "./rows.js";

/** @typedef {import("./common.js").Json} Json */

const PAGE_SIZE = 10;

/** @param {string} id */
const valueOf = (id) => /** @type {HTMLInputElement} */ (byId(id)).value.trim();

/**
 * Only adds, so that a choice is never taken away while it is in use.
 * @param {string} id
 * @param {string[]} values
 */
function offer(id, values) {
  const select = /** @type {HTMLSelectElement} */ (byId(id));
  const offered = new Set([...select.options].map((option) => option.value));
  for (const value of values) if (!offered.has(value)) select.add(new Option(value));
}

/** @param {string[]} names */
export const offerShards = (names) => offer("alert-shard", names);

/** @param {string[]} names */
export const offerRules = (names) => offer("alert-rule", names);

/** @param {AbortSignal} session */
export function watchAlerts(session) {
  /** @type {string[]} Where each page after the first begins, up to the one that is shown. */
  let places = [];
  /** @type {string | null} */
  let next = null;

  const reload = keepFresh({ ids: ["alerts"], everyMs: 3000, session }, async (signal) => {
    const filters = { shard: valueOf("alert-shard"), rule: valueOf("alert-rule"), q: valueOf("alert-text") };
    const page = await get("alerts", signal, { ...filters, order: "urgency", limit: PAGE_SIZE, after: places.at(-1) });
    const rows = page.items.map((/** @type {Json} */ event) => alertRow(event.data, shardOf(event), event.time));
    const none = places.length > 0 ? "No more." : Object.values(filters).some(Boolean) ? "None matches." : "None.";
    update(byId("alerts"), rows.length > 0 ? rows : [remark(none)]);
    next = page.next;
    byId("alert-pages").hidden = places.length === 0 && !next;
    byId("alert-page").textContent = `Page ${places.length + 1}`;
    byId("alerts-back").toggleAttribute("disabled", places.length === 0);
    byId("alerts-on").toggleAttribute("disabled", !next);
  });

  /** @param {string[]} path */
  function turnTo(path) {
    places = path;
    next = null;
    reload();
    if (byId("alert-section").getBoundingClientRect().top < 0) byId("alert-section").scrollIntoView();
  }
  byId("alert-filters").addEventListener("input", () => turnTo([]), { signal: session });
  byId("alerts-back").addEventListener("click", () => turnTo(places.slice(0, -1)), { signal: session });
  byId("alerts-on").addEventListener("click", () => next && turnTo([...places, next]), { signal: session });
}
