using System;
using System.Collections.Generic;
using Server;
using Server.Mobiles;
using Server.Multis;

namespace Shardwire
{
    internal sealed class Vendors : IWatched, IPrepared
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

        public string Of => "vendors";
        public string Kind => "vendor.listing";
        public string RemovedKind => "vendor.removed";
        public bool Enabled => options.Vendors.On;
        public int PollSeconds => options.VendorSweepSec.Value;

        // Far enough ahead that a poll comes first, even a slow one.
        private DateTime Soon => DateTime.UtcNow.AddSeconds(PollSeconds + 60);

        public IEntity[] List()
        {
            // pub57 makes this list with the first vendor, and never takes a deleted one off it.
            List<PlayerVendor> all = PlayerVendor.PlayerVendors;
            return all == null ? new IEntity[0] : all.ToArray();
        }

        // When a character is deleted, whoever inherits the house runs its vendors, but not the rented ones.
        public Mobile OwnerOf(IEntity entity)
        {
            var vendor = (PlayerVendor)entity;
            bool orphaned = vendor.Owner == null || vendor.Owner.Deleted;
            return orphaned && !(vendor is RentedVendor) ? vendor.House?.Owner : vendor.Owner;
        }

        public void Remember(IEntity entity)
        {
            var vendor = (PlayerVendor)entity;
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

        public void DescribeEnd(IEntity deleted, JsonWriter json)
        {
            var vendor = (PlayerVendor)deleted;
            VendorTrail trail = trails[vendor];
            trails.Remove(vendor);
            trail.WriteEnd(json);
        }

        public bool Prepare(IEntity entity) => stock.Prepare((PlayerVendor)entity);

        public void Describe(IEntity entity, JsonWriter json)
        {
            var vendor = (PlayerVendor)entity;
            json.Field("name", vendor.Name).Field("shopName", vendor.ShopName).Field("searchable", vendor.VendorSearch);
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
