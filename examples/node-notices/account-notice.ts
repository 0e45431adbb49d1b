/**
 * The data of the event in which the sidecar says all that is now worth telling one
 * account. A shard may not send it.
 */
export interface AccountNotice {
    /**
     * The account, in lower case.
     */
    acct: string;
    /**
     * When the game made the account, where that is known. It tells two owners of one name
     * apart.
     */
    acctCreated?: string;
    /**
     * The standing alerts, the most urgent first, and then what has happened. Empty in the last
     * notice.
     */
    items: AccountNoticeItem[];
    /**
     * Names the kind of event.
     */
    kind: Kind;
    /**
     * How many items were left out.
     */
    more?: number;
    /**
     * The latest news among the items. Mail the notice when this is later than the last one
     * that you mailed.
     */
    newsAt?: string;
    [property: string]: any;
}

/**
 * One alert, or what came of it.
 */
export interface AccountNoticeItem {
    /**
     * The account to tell, in lower case.
     */
    acct?: string;
    /**
     * The same from the first raise to the clear.
     */
    alertId: string;
    /**
     * When the alert was last raised or updated, or when the loss became known.
     */
    at: string;
    /**
     * The gold that the vendor is charged each pay period.
     */
    chargePerPeriod?: number;
    /**
     * Of a house. Refreshing does not help one that is `Condemned`: its owner must enter the
     * world.
     */
    decayType?: string;
    /**
     * Whether the funds run out or the lease ends.
     */
    dismissalCause?: string;
    /**
     * True while its news is held until the shard has sent the house or vendor again. Leave it
     * out of a mail.
     */
    doubtful?: boolean;
    /**
     * The collapse, dismissal or condemnation comes no sooner, if nobody acts. Print none that
     * has passed.
     */
    dueAt?: string;
    /**
     * The vendor's gold at the time `at`.
     */
    funds?: number;
    /**
     * Where the goods went: the house's moving crate, an inventory at the house's sign, a
     * backpack on the ground, or the owner.
     */
    goods?: string;
    /**
     * The client's address, IPv4 or IPv6.
     */
    ip?: string;
    /**
     * The time before the date, such as `72h`; the stage of the house, such as `IDOC`; or
     * `Condemned`.
     */
    level?: string;
    /**
     * The map, such as Felucca.
     */
    map?: string;
    /**
     * The name of the house or shop. It is a player's text, cut at 128 bytes.
     */
    name?: string;
    /**
     * When news of this item last went out. Absent while its first news waits.
     */
    newsAt?: string;
    /**
     * What has happened: the cause of a removal, such as `collapsed`, `dismissed` or `sunk`;
     * `gone` where nobody saw the cause; or `happened` for a login alert.
     */
    outcome?: string;
    /**
     * The name of the character who owns it. It is a player's text, cut at 128 bytes.
     */
    ownerName?: string;
    /**
     * The goods are lost to the owner after this.
     */
    reclaimBy?: string;
    /**
     * The named region that it stands in.
     */
    region?: string;
    /**
     * The rule that the alert belongs to, such as `house-decay`, `boat-decay` or
     * `login-failures`. An overlay can add rules.
     */
    rule: string;
    /**
     * The serial of the house, vendor or boat. Another thing has its key under the key's own
     * name, and the fields that its overlay shows.
     */
    serial?: string;
    /**
     * What is wrong, where, and what to do, in plain sentences with no date. It holds names
     * that players typed.
     */
    text?: string;
    /**
     * The vendor's own name. It is a player's text, cut at 128 bytes.
     */
    vendorName?: string;
    /**
     * The position from west to east, in tiles.
     */
    x?: number;
    /**
     * The position from north to south, in tiles.
     */
    y?: number;
    [property: string]: any;
}

export enum Kind {
    AccountNotice = "account.notice",
}
