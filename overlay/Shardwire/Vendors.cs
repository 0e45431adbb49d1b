using System.Collections.Generic;
using Server;
using Server.Mobiles;

namespace Shardwire
{
    internal sealed class Vendors : IWatched
    {
        // Twice what ServUO lets a vendor hold; it keeps a frame within its size limit.
        private const int MaxItems = 250;

        private readonly Options options;

        public Vendors(Options options)
        {
            this.options = options;
        }

        public string Of => "vendors";
        public string Kind => "vendor.listing";
        public string RemovedKind => "vendor.removed";
        public bool Enabled => options.Vendors.On;
        public int PollSeconds => options.VendorSweepSec.Value;

        public IEntity[] List()
        {
            // ServUO makes this list with the first vendor, and never takes a deleted one off it.
            List<PlayerVendor> all = PlayerVendor.PlayerVendors;
            return all == null ? new IEntity[0] : all.ToArray();
        }

        public Mobile OwnerOf(IEntity entity) => ((PlayerVendor)entity).Owner;

        public string RemovalCause(IEntity deleted) =>
            VendorFees.JustFellDue((PlayerVendor)deleted) ? "dismissed" : "deleted";

        public void Describe(IEntity entity, JsonWriter json)
        {
            var vendor = (PlayerVendor)entity;
            json.Field("shopName", vendor.ShopName).Field("searchable", vendor.VendorSearch);
            VendorFees.Write(vendor, json);
            if (!options.VendorItems.On)
                return;
            json.BeginArray("items");
            if (vendor.Backpack != null)
                WriteItems(vendor, vendor.Backpack, MaxItems, json);
            json.EndArray();
        }

        // Returns how many more may be written.
        private static int WriteItems(PlayerVendor vendor, Item container, int room, JsonWriter json)
        {
            List<Item> items = container.Items;
            for (int i = 0; i < items.Count && room > 0; i++)
            {
                Item item = items[i];
                VendorItem offer = vendor.GetVendorItem(item);
                if (offer == null || !offer.IsForSale)
                {
                    // A bag that is not for sale is a shelf: what is in it is priced one by one.
                    room = WriteItems(vendor, item, room, json);
                    continue;
                }
                room--;
                json.BeginObject()
                    .Serial("serial", item.Serial.Value)
                    .Field("name", NameOf(item))
                    .Field("amount", item.Amount)
                    .Field("price", offer.Price)
                    .EndObject();
            }
            return room;
        }

        // Most items' names are numbers that only the client can look up.
        private static string NameOf(Item item)
        {
            string name = item.Name;
            return string.IsNullOrEmpty(name) ? item.GetType().Name : name;
        }
    }
}
