// Made by generate-types.js from schemas/v5/alert.raised.json. Do not edit.

/**
 * The data of the event that the sidecar makes when a player should be told. A shard may not send it.
 */
export interface AlertRaised {
  /**
   * Names the kind of event.
   */
  kind: "alert.raised";
  /**
   * The same from the first raise to the clear.
   */
  alertId: string;
  /**
   * The rule that the alert belongs to.
   */
  rule:
    "vendor-dismissal" | "house-decay" | "login-failures" | "login-after-failures" | "login-new-address" | "shard-down";
  /**
   * For a vendor, the time before the date, such as `72h`. For a house, the stage, such as `IDOC`.
   */
  level?: string;
  /**
   * The account to tell, in lower case.
   */
  acct?: string;
  /**
   * The house's or vendor's serial: 0x and 8 upper-case hex digits.
   */
  serial?: string;
  /**
   * The name of the house or shop. It is a player's text, cut at 128 bytes.
   */
  name?: string;
  /**
   * The name of the character who owns it. It is a player's text, cut at 128 bytes.
   */
  ownerName?: string;
  /**
   * The map, such as Felucca.
   */
  map?: string;
  /**
   * The client's address, IPv4 or IPv6.
   */
  ip?: {
    [k: string]: unknown;
  } & string;
  /**
   * The collapse or dismissal comes no sooner, if nobody acts.
   */
  dueAt?: string;
  /**
   * Whether the funds run out or the lease ends.
   */
  dismissalCause?: "fees" | "rental";
  /**
   * Send no mail after this: `dueAt` where there is one, else a day on.
   */
  expiresAt: string;
  /**
   * True in an empty store's first sweeps.
   */
  initial?: boolean;
}
