// The counts of things and alerts.
import { offerRules } from "./alerts.js";
import { get } from "./api.js";
import { byId, element, number } from "./common.js";
import { keepFresh, keyed, update } from "./panel.js";
import { capitalised, TONES } from "./rows.js";

/** @type {Record<string, string>} */
const TIME_LEFT = { "24h": "under a day", "72h": "under 3 days", "7d": "under a week", none: "no date" };

/**
 * @param {string} name Such as `housesByStage` or `boatsByTimeLeft`.
 * @param {Record<string, number>} counts
 * @returns {HTMLElement[]} Nothing for a member of the summary that counts no thing.
 */
function chart(name, counts) {
  const [, thing, by] = /^(.+)By(Stage|TimeLeft)$/.exec(name) ?? [];
  if (!thing) return [];
  const most = Math.max(1, ...Object.values(counts));
  const cells = Object.entries(counts).flatMap(([step, count]) => {
    const bar = element("div", `bar ${TONES[step] ?? ""}`);
    bar.style.width = `${(count / most) * 100}%`;
    return [element("span", "", by === "Stage" ? step : (TIME_LEFT[step] ?? step)), bar, element("span", "count", number(count))];
  });
  const heading = element("h2", "", `${capitalised(thing)} by ${by === "Stage" ? "stage" : "time left"}`);
  return [keyed(thing, element("section", "card", heading, element("div", "bars", ...cells)))];
}

/** @param {AbortSignal} session */
export function watchSummary(session) {
  keepFresh({ ids: ["things"], everyMs: 3000, session }, async (signal) => {
    const { alertsByRule, ...others } = await get("summary", signal);
    update(byId("things"), Object.entries(others).flatMap(([name, counts]) => chart(name, counts)));
    offerRules(Object.keys(alertsByRule));
    byId("alert-count").textContent = number(Object.values(alertsByRule).reduce((sum, count) => sum + count, 0));
  });
}
