// The rows of the status page's lists.
import { element, playerText } from "./common.js";
import { date, distance } from "./dates.js";
import { keyed } from "./panel.js";

/** @typedef {import("./common.js").Json} Json */

/** @type {Record<string, string>} Of stages, levels and times left. */
export const TONES = { Greatly: "warn", "72h": "warn", IDOC: "bad", Collapsed: "bad", "24h": "bad", overdue: "bad" };

/** @param {Json} event */
export const shardOf = (event) => event.source.split("/").at(-1);

/**
 * @param {string} className
 * @param {...unknown} facts Elements, or values that a player may have written. Absent ones are left out.
 */
export function line(className, ...facts) {
  const known = facts.filter((fact) => fact !== undefined && fact !== null && fact !== "");
  return element("p", className, ...known.flatMap((fact) => [fact instanceof Node ? fact : playerText(fact), " "]));
}

/**
 * @param {string} tone
 * @param {unknown} text
 */
export const title = (tone, text) => element("b", tone, playerText(text));

/** @param {string} name A thing's, such as `boats`. */
export const capitalised = (name) => name.charAt(0).toUpperCase() + name.slice(1);

/** @param {string} words */
export const remark = (words) => element("li", "faint", words);

/**
 * @param {(string | Node)[]} heading
 * @param {Node[]} rows
 */
export const group = (heading, rows) => (rows.length > 0 ? [element("h3", "", ...heading), element("ul", "", ...rows)] : []);

/**
 * @param {string} verb
 * @param {string | undefined} instant
 * @param {string} shard
 */
export const when = (verb, instant, shard) => instant && element("span", "", `${verb} ${distance(instant, shard)}, ${date(instant)}`);

/**
 * A shard's own things may hold any value in any field.
 * @param {unknown} value
 */
const isPlain = (value) => typeof value === "number" || (typeof value === "string" && value !== "");

/** @param {Json} data */
export const placeOf = ({ map, region, x, y }) => [map, region, [x, y].filter(isPlain).join(", ")].filter(isPlain).join(" ");

/**
 * Says which thing it is, whose, and where.
 * @param {...unknown} facts Absent ones are left out.
 */
export const whereabouts = (...facts) => element("p", "faint", ...facts.filter(isPlain).flatMap((fact, at) => [at > 0 && " · ", playerText(fact)]));

/** @param {string} text Of an alert. It holds names that players typed. */
export const sentences = (text) => element("p", "", playerText(text, 2048));

/**
 * @param {Json} data An alert, or an item of a notice.
 * @param {string} shard
 * @param {string} [raisedAt]
 */
export function alertRow(data, shard, raisedAt) {
  const tone = data.rule === "shard-down" ? "bad" : (TONES[data.level] ?? "warn");
  const head = title(tone, [data.rule, data.outcome ?? data.level].filter(Boolean).join(" "));
  const dated = when("due", data.dueAt, shard) ?? when("last chance to claim", data.reclaimBy, shard) ?? (raisedAt && `noted on ${date(raisedAt)}`);
  // What an earlier release stored has no text.
  const said = data.text ? sentences(data.text) : line("", data.name ?? data.vendorName, placeOf(data));
  const whose = whereabouts(shard, data.serial, data.ownerName, data.acct && `account ${data.acct}`, data.ip);
  return keyed(data.alertId ?? "", element("li", "", line("", head, data.goods && `goods: ${data.goods}`, dated), said, whose));
}
