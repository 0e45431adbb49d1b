// Dates in the reader's time zone, and how far off they are by a shard's own clock.
import { duration } from "./common.js";

/** @typedef {import("./common.js").Json} Json */

const DAY = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", year: "numeric" });
const MINUTE = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit", timeZoneName: "short" });
const SECOND = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit", second: "2-digit", timeZoneName: "short" });

/** @type {Map<string, number>} How far each shard's clock is ahead of the browser's, in milliseconds. */
const leads = new Map();

/** @param {Json[]} shards As /v1/status gives them. */
export function setClocks(shards) {
  for (const { name, clock, link, silentSec } of shards) {
    // Without a link, the clock stopped at a time that nobody knows.
    if (clock && link !== "disconnected" && silentSec !== undefined) leads.set(name, Date.parse(clock) + silentSec * 1000 - Date.now());
  }
}

/** @param {string} instant */
export const timeOfDay = (instant) => SECOND.format(new Date(instant));

/** @param {string} instant */
export const date = (instant) => `${DAY.format(new Date(instant))} ${MINUTE.format(new Date(instant))}`;

/**
 * @param {string} instant
 * @param {string} shard
 */
export const secondsUntil = (instant, shard) => (Date.parse(instant) - Date.now() - (leads.get(shard) ?? 0)) / 1000;

/**
 * @param {string} instant
 * @param {string} shard
 */
export function distance(instant, shard) {
  const seconds = secondsUntil(instant, shard);
  return seconds > 0 ? `in ${duration(seconds)}` : `${duration(-seconds)} ago`;
}
