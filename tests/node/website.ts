// What a website does with the generated types. types.js compiles it beside them.
import type * as kafka from "./events";
import type { components, paths } from "./routes";

type Reply<Path extends "/v1/houses" | "/v1/vendors" | "/v1/alerts" | "/v1/notices" | "/v1/public/market"> =
  paths[Path]["get"]["responses"][200]["content"]["application/json"];
type Absent = null | undefined;

// `any` would pass every plain assignment, and `never` too.
type Exactly<Found, Wanted> = 0 extends 1 & Found ? false : [Found, Wanted] extends [Wanted, Found] ? true : false;
declare function typeOf<Found>(value: Found): { is<Wanted>(same: Exactly<Found, Wanted>): void };

export function overHttp(
  houses: Reply<"/v1/houses">,
  vendors: Reply<"/v1/vendors">,
  alerts: Reply<"/v1/alerts">,
  notices: Reply<"/v1/notices">,
  market: Reply<"/v1/public/market">,
  event: components["schemas"]["KnownEvent"],
) {
  typeOf(houses.next).is<string | null>(true);
  typeOf(houses.items[0].data.derived?.collapseAt).is<string | undefined>(true);
  typeOf(houses.items[0].data.condemnAt).is<string | Absent>(true);
  typeOf(vendors.items[0].data.items?.[0].properties).is<string[] | Absent>(true);
  typeOf(vendors.items[0].data.fees?.rent?.price).is<number | undefined>(true);
  typeOf(alerts.items[0].data.ip).is<string | undefined>(true);
  typeOf(notices.items[0].data.items[0].dismissalCause).is<string | undefined>(true);
  typeOf(alerts.items[0].data.text).is<string | undefined>(true);
  typeOf(notices.items[0].data.items[0].rule).is<string>(true);
  typeOf(market.items[0].vendor.x).is<number | undefined>(true);
  if (event.type === "alert.raised") typeOf(event.data.expiresAt).is<string>(true);
}

export function fromKafka(vendor: kafka.EventV5VendorListing, notice: kafka.EventV5AccountNotice, alert: kafka.V5AlertRaised, war: kafka.EventV6GuildWar) {
  typeOf(vendor.time).is<string>(true);
  typeOf(vendor.data.items?.[0].title).is<string | Absent>(true);
  typeOf(vendor.data.fees?.rent?.price).is<number | undefined>(true);
  typeOf(vendor.data.derived?.warnings).is<string[] | undefined>(true);
  typeOf(notice.data.items[0].dismissalCause).is<string | undefined>(true);
  typeOf(notice.data.items[0].text).is<string | undefined>(true);
  typeOf(alert.ip).is<string | undefined>(true);
  typeOf(war.data.kills).is<number | undefined>(true);
}
