// Answers one account's "why did I get no mail?".
import { get } from "./api.js";
import { element, number, playerText } from "./common.js";
import { date } from "./dates.js";
import { alertRow, group, line, remark, sentences, shardOf, title } from "./rows.js";
import { titleOf } from "./verdict.js";

/** @typedef {import("./common.js").Json} Json */

/** @param {Json} event */
function loginRow(event) {
  const { derived, reason, via, ip } = event.data;
  const verdict = title(derived?.verdict === "accepted" ? "good" : "warn", derived?.verdict ?? event.type);
  return element("li", "", line("", date(event.time), verdict, reason, via && `at the ${via} server`, ip, shardOf(event)));
}

/** @param {Json} holder */
const whereto = ({ way, to }) => `${way === "mail" ? "by mail" : "on Discord"} to ${to}`;

/** @param {Json} one */
function subscriptionRow(one) {
  const { shard, subscribed, since, toldAt, told, ended, code, refusal } = one;
  const facts = [
    subscribed ? `On ${shard}, warnings go ${whereto(one)}, since ${date(since)}.` : `On ${shard}, no warnings are sent.`,
    subscribed && (toldAt ? `Last told on ${date(toldAt)}: ${told}` : "No warning has been sent there yet."),
    ended && `The player is told: ${ended}`,
    code && (code.failure ? `No code could be sent ${whereto(code)}: ${code.failure}.` : `A code ${code.sent ? "has gone" : "is waiting to go"} ${whereto(code)}.`),
    refusal && `A message waits, because ${refusal}.`,
  ];
  return element("li", "", ...facts.filter(Boolean).map(sentences));
}

/**
 * @param {string} tone
 * @param {string} text
 */
const step = (tone, text) => element("p", tone, playerText(text, 1024));

/** @param {Json} waiting */
function whyNotNews({ until, quiet, heldBecause }) {
  if (heldBecause) return `It is held until the shard sends this thing again, because ${heldBecause}.`;
  return `${quiet ? "The quiet hours after the last news hold it back" : "News is being gathered"} until ${date(until)}.`;
}

/**
 * @param {Json} item
 * @param {Json | undefined} subscription
 * @param {Json[]} outputs As /v1/status gives them.
 */
function bySubscription(item, subscription, outputs) {
  if (!subscription?.subscribed) {
    const isOffered = outputs.some((output) => output.subscribers !== undefined);
    return isOffered ? [step("warn", "The sidecar sends no message now, because the account is not subscribed. An ended subscription leaves no record of its messages.")] : [];
  }
  if (subscription.newsAt >= item.newsAt && !subscription.leftOut.includes(item.alertId)) return [step("good", `It was sent ${whereto(subscription)}.`)];
  const way = outputs.find(({ kind }) => kind === subscription.way);
  const doubt = (item.doubtful || subscription.leftOut.includes(item.alertId)) && "the shard must first send this thing again";
  const why = way ? (subscription.refusal ?? (doubt || (way.trouble ?? "it waits for its turn"))) : "that way is no longer set up";
  return [step("warn", `It has not been sent ${whereto(subscription)}: ${why}.`)];
}

/** @param {Json} output */
function byOutput(output) {
  if (output.delivered) return step("good", `${titleOf(output)} has delivered it.`);
  return step("warn", `${titleOf(output)} has not delivered the latest notice: ${output.trouble ?? "it waits for its turn"}.`);
}

/**
 * @param {Json} item Of a notice, or an alert that no notice has yet.
 * @param {Json} delivery
 * @param {Json | undefined} subscription
 * @param {Json[]} outputs
 */
function itemRow(item, delivery, subscription, outputs) {
  const row = alertRow(item, delivery.shard);
  const waiting = delivery.waiting.find((/** @type {Json} */ one) => one.alertId === item.alertId);
  row.append(element("p", "faint", `${item.outcome ? "Noted" : "Raised or last updated"} on ${date(item.at)}.`));
  if (waiting) {
    row.append(step("warn", `${item.newsAt ? `It was news on ${date(item.newsAt)}, but this later change is` : "It is"} not news yet, so nobody mails it. ${whyNotNews(waiting)}`));
  } else if (item.newsAt) {
    const ways = [...delivery.outputs.map(byOutput), ...bySubscription(item, subscription, outputs)];
    row.append(step("", `It became news on ${date(item.newsAt)}.`), ...ways);
    if (ways.length === 0) row.append(step("warn", "No output takes notices. Only a website that asks over HTTP can mail it."));
  }
  return row;
}

/**
 * @param {string} acct
 * @param {Json[]} alerts Its open ones.
 * @param {Json[]} outputs
 * @param {AbortSignal} signal
 * @returns {Promise<{ known: boolean, shown: HTMLElement[] }>}
 */
export async function accountGroups(acct, alerts, outputs, signal) {
  const ask = async (/** @type {string} */ route) => /** @type {Json[]} */ ((await get(route, signal, { acct })).items);
  // The later a list is read, the further the news may have got, and none of them claims too much.
  const notices = await ask("notices");
  const [deliveries, subscriptions, logins] = await Promise.all([ask("deliveries"), ask("subscriptions"), ask("logins")]);
  const rows = deliveries.flatMap((delivery) => {
    const { items = [], more } = notices.find((event) => shardOf(event) === delivery.shard)?.data ?? {};
    const isWaiting = (/** @type {Json} */ item) => delivery.waiting.some((/** @type {Json} */ one) => one.alertId === item.alertId);
    // An alert can be ahead of its notice by half a minute.
    const raised = alerts.map((event) => ({ ...event.data, at: event.time })).filter(isWaiting);
    const byId = new Map(items.map((/** @type {Json} */ item) => [item.alertId, item]));
    for (const alert of raised) byId.set(alert.alertId, { ...byId.get(alert.alertId), ...alert });
    const subscription = subscriptions.find(({ shard }) => shard === delivery.shard);
    return [
      ...[...byId.values()].map((item) => itemRow(item, delivery, subscription, outputs)),
      ...(more ? [remark(`The notice has no room for ${number(more)} more.`)] : []),
    ];
  });
  return {
    known: rows.length + subscriptions.length + logins.length > 0,
    shown: [
      ...group(["Notice of ", playerText(acct)], rows.length > 0 ? rows : [remark("This account has no notice, so there is nothing to send.")]),
      ...group(["Subscription of ", playerText(acct)], subscriptions.map(subscriptionRow)),
      ...group(["Recent logins of ", playerText(acct)], logins.map(loginRow)),
    ],
  };
}
