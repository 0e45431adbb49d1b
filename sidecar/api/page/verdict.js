// The headline: the gravest things that /v1/status tells of.
import { counted, duration } from "./common.js";

/** @typedef {import("./common.js").Json} Json */

const REFUSAL_IS_NEWS_SEC = 300;
const NAMED = 3;

/** @param {Json} output */
export const titleOf = ({ kind, name }) => `${kind[0].toUpperCase()}${kind.slice(1)}${name ? ` ${name}` : ""}`;

/**
 * @param {Json} status
 * @returns {string[]}
 */
function faults({ reasons, shards, counters, outputs }) {
  return [
    ...shards.filter((/** @type {Json} */ shard) => shard.down).map((/** @type {Json} */ shard) => `Shard ${shard.name} is down`),
    // The tiles have the rest of each reason.
    ...reasons.map((/** @type {string} */ reason) => (reason.startsWith("Kafka") ? "Kafka is not delivering" : reason)),
    ...(counters.eventsRefused ? [`Kafka has refused ${counted(counters.eventsRefused, "event")}`] : []),
    ...outputs.filter((/** @type {Json} */ output) => output.off).map((/** @type {Json} */ output) => `${titleOf(output)} is off`),
  ];
}

/** @param {Json} status */
function doubts({ shards, refusedLinks, probe, counters, kafka, outputs, journal }) {
  const found = [];
  for (const { shard, code, ageSec } of refusedLinks) {
    if (ageSec < REFUSAL_IS_NEWS_SEC) found.push(`${shard ? `Shard ${shard}` : "A link"} was refused (${code})`);
  }
  for (const { name, link, late, down, silentSec } of shards) {
    // A plain link that has ended has no silence, and nobody expects it back.
    if (down || silentSec === undefined) continue;
    if (link === "disconnected") found.push(`Shard ${name} is disconnected`);
    else if (late) found.push(`Shard ${name} has been silent for ${duration(silentSec)}`);
  }
  for (const { name, rejected, dropped, heldNews } of shards) {
    if (rejected.length > 0) found.push(`Shard ${name} has had ${rejected.join(" and ")} frames rejected`);
    if (dropped) found.push(`Shard ${name} has dropped ${counted(dropped, "frame")}`);
    if (heldNews) found.push(`The news of ${counted(heldNews, "alert")} on ${name} is held`);
  }
  const connected = shards.some((/** @type {Json} */ shard) => shard.link !== "disconnected" || shard.down);
  if (!connected && found.length === 0) found.push("No shard is connected");
  if (kafka?.up && kafka.warnings.length > 0) found.push(`Kafka has ${counted(kafka.warnings.length, "warning")}`);
  if (journal.erasureUnfinished) found.push("An erasure was interrupted");
  for (const output of outputs) {
    if (output.off || output.kind === "kafka") continue;
    if (!output.up) found.push(`${titleOf(output)} is failing`);
    else if (output.stillAside) found.push(`${titleOf(output)} refuses ${counted(output.stillAside, "event")}`);
  }
  if (probe.state === "unconfirmed") found.push("The login probe is unconfirmed");
  const neverCame = counters.framesMissed - counters.framesMissedRejected;
  if (neverCame > 0) found.push(`${counted(neverCame, "frame")} never came`);
  return found;
}

/** @param {Json} status */
export function judge(status) {
  const grave = faults(status);
  const all = [...grave, ...doubts(status)];
  if (all.length === 0) return { text: "Ready", tone: "good" };
  const more = all.length > NAMED ? [`${all.length - NAMED} more below`] : [];
  return { text: [...all.slice(0, NAMED), ...more].join(" · "), tone: grave.length > 0 ? "bad" : "warn" };
}
