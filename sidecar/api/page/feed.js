// The live events.
import { get } from "./api.js";
import { byId, element } from "./common.js";
import { date, timeOfDay } from "./dates.js";
import { keepFresh } from "./panel.js";
import { line, remark, sentences, shardOf, title } from "./rows.js";

/** @typedef {import("./common.js").Json} Json */

const LISTED = 50;

/**
 * A shard's own kinds may hold any value in any field.
 * @param {Json} event
 */
function eventRow(event) {
  const { time, type, subject, data } = event;
  const { verdict, dismissalAt, collapseAt } = data.derived ?? {};
  const due = dismissalAt ?? collapseAt;
  const lead = element("span", "faint", `${timeOfDay(time)} ${shardOf(event)}`);
  if (data.text && (type === "alert.raised" || type === "alert.updated")) {
    return element("li", "", line("", lead, title("", type), data.rule, data.level), sentences(data.text));
  }
  const facts = [data.shopName ?? data.name ?? subject, data.stage, data.rule, data.level, verdict, data.cause, data.code];
  return element("li", "", line("", lead, title(type === "frame.rejected" ? "bad" : "", type), ...facts, due && `due ${date(due)}`));
}

/** @param {AbortSignal} session */
export function watchFeed(session) {
  const list = byId("events");
  let cursor = "now";
  keepFresh({ ids: ["events"], everyMs: 1000, session }, async (signal) => {
    const selection = getSelection();
    const paused = selection?.type === "Range" && list.contains(selection.anchorNode);
    byId("feed-note").textContent = paused ? "Paused while text is selected" : "";
    if (paused) return;
    const after = cursor;
    cursor = "now"; // After a failure, the old place may be gone, or too much for a slow link.
    const page = await get("events", signal, { after, limit: LISTED, items: "false" });
    // A busy shard makes more than anyone can read, so the page skips ahead rather than fall behind.
    if (!page.more) cursor = page.next;
    if (after === "now") list.prepend(remark(list.children.length > 0 ? "Some events may be left out here." : "Events show here as they come."));
    for (const event of page.events) list.prepend(eventRow(event));
    while (list.children.length > LISTED) list.lastElementChild?.remove();
  });
}
