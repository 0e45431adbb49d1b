using System;
using System.Collections.Generic;
using Server;
using Server.Mobiles;
using Server.Multis;

namespace Shardwire
{
    internal sealed class Vendors : Watched<PlayerVendor>
    {
        private const int MaxLooksPerTick = 32;

        private readonly Options options;
        private readonly Stock stock;
        private readonly AccountRemovals accounts;
        private readonly Dictionary<PlayerVendor, VendorTrail> trails = new Dictionary<PlayerVendor, VendorTrail>();
        private readonly Queue<VendorTrail> dueSoon = new Queue<VendorTrail>();

        public Vendors(Options options, Stock stock, AccountRemovals accounts)
        {
            this.options = options;
            this.stock = stock;
            this.accounts = accounts;
        }

        public override string Name => "vendors";
        public override string ListedKind => "vendor.listing";
        public override string RemovedKind => "vendor.removed";

        // Far enough ahead that a poll comes first, even a slow one.
        private DateTime Soon => DateTime.UtcNow.AddSeconds(options.VendorSweepSec.Value + 60);

        // pub57 makes this list with the first vendor, and never takes a deleted one off it.
        public override IEnumerable<PlayerVendor> List() => PlayerVendor.PlayerVendors ?? new List<PlayerVendor>();

        // Who can run it, as PlayerVendor.IsOwner has it. Its Owner stays when the house changes hands.
        public override Mobile OwnerOf(PlayerVendor vendor)
        {
            BaseHouse house = vendor.Deleted ? trails[vendor].House : vendor.House;
            if (!Game.ModernRules || vendor is RentedVendor || house == null)
                return vendor.Owner;
            bool sameAccount = vendor.Owner?.Account != null && vendor.Owner.Account == house.Owner?.Account;
            return sameAccount ? vendor.Owner : house.Owner;
        }

        public override void Remember(PlayerVendor vendor)
        {
            VendorTrail trail;
            if (!trails.TryGetValue(vendor, out trail))
                trails[vendor] = trail = new VendorTrail(vendor);
            trail.Look();
            WatchIfDueSoon(trail);
        }

        // Gold may move in the last seconds before a fee, so a poll is too old to tell a dismissal by.
        public void WatchDue()
        {
            for (int looks = Math.Min(dueSoon.Count, MaxLooksPerTick); looks > 0; looks--)
            {
                VendorTrail trail = dueSoon.Dequeue();
                trail.Watched = false;
                trail.LookIfDue(DateTime.UtcNow);
                WatchIfDueSoon(trail);
            }
        }

        public override void DescribeRemoval(PlayerVendor vendor, JsonWriter json)
        {
            Mobile owner = OwnerOf(vendor);
            VendorTrail trail = trails[vendor];
            trails.Remove(vendor);
            trail.WriteEnd(owner, json);
        }

        internal override bool Prepare(PlayerVendor vendor) => stock.Prepare(vendor);

        public override void Describe(PlayerVendor vendor, JsonWriter json)
        {
            // The game's own search hides a vendor that is put away, as while its house is customised.
            bool searchable = vendor.VendorSearch && vendor.Map != null && vendor.Map != Map.Internal;
            json.Field("name", vendor.Name).Field("shopName", vendor.ShopName).Field("searchable", searchable);
            WriteHouse(vendor.House, json);
            VendorFees.Write(vendor, trails[vendor].Charge, json);
            if (options.VendorItems.On)
                stock.Write(vendor, json);
        }

        private void WriteHouse(BaseHouse house, JsonWriter json)
        {
            if (house == null || house.Deleted)
                return;
            json.BeginObject("house")
                .Serial("serial", house.Serial.Value)
                .Field("stage", house.DecayLevel.ToString())
                .Field("ownerAcct", accounts.Introduce(house.Owner?.Account)?.Username)
                .EndObject();
        }

        private void WatchIfDueSoon(VendorTrail trail)
        {
            if (trail.Watched || !trail.IsDueBy(Soon))
                return;
            trail.Watched = true;
            dueSoon.Enqueue(trail);
        }
    }
}
