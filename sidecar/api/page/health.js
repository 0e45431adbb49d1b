// The headline and the tiles, from /v1/status.
import { offerShards } from "./alerts.js";
import { get } from "./api.js";
import { byId, counted, duration, element, number, playerText, size } from "./common.js";
import { date, setClocks } from "./dates.js";
import { keepFresh, keyed, update } from "./panel.js";
import { Throughput } from "./throughput.js";
import { judge, titleOf } from "./verdict.js";

/** @typedef {import("./common.js").Json} Json */

/** @type {Record<string, string>} */
const PROBE_TONES = { armed: "good", unconfirmed: "bad", "not-ours": "warn" };
const LONG_DETAIL = 70;

/**
 * @param {string} title
 * @param {string} headline
 * @param {string} tone
 * @param {...(string | false | 0 | undefined)} details
 */
function tile(title, headline, tone, ...details) {
  const given = details.filter(Boolean).map(String);
  const width = given.some((detail) => detail.length > LONG_DETAIL) ? " long" : "";
  const lines = given.map((detail) => element("p", "faint", playerText(detail, 1024)));
  return keyed(title, element("div", `card tile${width}`, element("p", "faint", title), element("strong", tone, headline), ...lines));
}

/**
 * @param {Json} shard
 * @param {boolean} paused
 */
function shardTile({ name, link, down, late, dropped, rejected, silentSec, things, saving, heldNews, heldBecause, wordsProblem }, paused) {
  const gone = link === "disconnected";
  // A plain link that has ended has no silence, and nobody expects it back.
  const goneTone = silentSec === undefined ? "" : "warn";
  return tile(
    `Shard ${name}`,
    down ? "Down" : paused ? "Waiting for the sidecar" : gone ? "Disconnected" : late ? "Silent" : saving ? "Saving" : "Connected",
    down ? "bad" : paused ? "" : gone ? goneTone : late || dropped || rejected.length > 0 ? "warn" : "good",
    Object.entries(things).map(([thing, count]) => `${thing}:\u00a0${number(count)}`).join(", "),
    late && `Nothing has come for ${duration(silentSec)}`,
    dropped && `It has dropped ${counted(dropped, "frame")}`,
    rejected.length > 0 && `Rejected: ${rejected.join(", ")}`,
    heldNews && `The news of ${counted(heldNews, "alert")} is held, because ${heldBecause}`,
    wordsProblem && `Market: ${wordsProblem}`,
  );
}

/** @param {Json} refusal */
const refusalTile = ({ shard, peer, code, message, count, ageSec }) =>
  tile(`${shard ? `Hello of ${shard}` : "Link"}: ${code}`, "Refused", "warn", message, `${counted(count, "time")}, last from ${peer}, ${duration(ageSec)} ago`);

/** @param {Json} output */
const backlogOf = ({ backlog, backlogAgeSec }) => (backlog ? `${number(backlog)} waiting, the oldest for ${duration(backlogAgeSec)}` : "No backlog");

/** @param {Json} output */
function outputTile(output) {
  const { up, off, reached, posted, accountsOwed, accountsRefused, owedSince, setAside, stillAside, missedAt, trouble, cure, warnings, subscribers } = output;
  const sendsSingly = posted !== undefined;
  return tile(
    titleOf(output),
    off ? "Off" : up && reached === false ? "Nothing sent yet" : up ? "Delivering" : sendsSingly ? "Failing" : "Not delivering",
    off || (!up && !sendsSingly) ? "bad" : !up || stillAside || warnings.length > 0 ? "warn" : reached === false ? "" : "good",
    subscribers !== undefined && counted(subscribers, "subscriber"),
    sendsSingly ? `${number(posted)} ${subscribers === undefined ? "posted" : "sent"}. ${backlogOf(output)}` : backlogOf(output),
    accountsOwed && `${counted(accountsOwed, "account")} owed something since ${date(owedSince)}, ${number(accountsRefused)} refused`,
    setAside && `${number(setAside)} set aside, of which ${number(stillAside)} are still tried`,
    missedAt && `It was behind the journal's retention on ${date(missedAt)}`,
    ...new Set([trouble, ...warnings]),
    sendsSingly && cure && `Next: ${cure}`,
  );
}

/** @param {Json} status */
function tiles({ shards, refusedLinks, kafka, outputs, probe, journal, disk, counters }) {
  const room = `of ${size(journal.maxBytes)}; ${size(disk.freeBytes)} free on disk`;
  const troubles = [journal.pausedFor, journal.loss, journal.erasureUnfinished && "An erasure was interrupted; run `shardwire account erase` again"];
  return [
    ...shards.map((/** @type {Json} */ shard) => shardTile(shard, Boolean(journal.pausedFor))),
    ...refusedLinks.map(refusalTile),
    ...(kafka ? [] : [tile("Kafka", "Not set", "", "Events are served over HTTP")]),
    ...outputs.map(outputTile),
    tile("Login probe", probe.state, PROBE_TONES[probe.state] ?? "", probe.detail),
    tile("Journal", size(journal.bytes), troubles.some(Boolean) ? "bad" : "", room, ...troubles),
    tile("Rejected", number(counters.framesRejected), counters.framesRejected ? "warn" : "", `and ${number(counters.framesAccepted)} accepted since the start`),
  ];
}

/** @param {{ text: string, tone: string }} verdict */
function showVerdict({ text, tone }) {
  byId("verdict").className = tone;
  update(byId("verdict"), [new Text(text)]);
}

/** @param {AbortSignal} session */
export function watchHealth(session) {
  const throughput = new Throughput();
  const onStale = (/** @type {string} */ text) => showVerdict({ text, tone: text === "Loading…" ? "" : "bad" });
  keepFresh({ ids: ["health", "plot"], everyMs: 1000, session, onStale }, async (signal) => {
    const status = await get("status", signal);
    setClocks(status.shards);
    offerShards(status.shards.map((/** @type {Json} */ shard) => shard.name));
    update(byId("health"), tiles(status));
    throughput.add(status.counters);
    showVerdict(judge(status));
  });
}
