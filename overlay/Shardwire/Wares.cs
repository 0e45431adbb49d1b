using System;
using System.Collections.Generic;
using Server;
using Server.Engines.BulkOrders;
using Server.Items;
using Server.Mobiles;

namespace Shardwire
{
    // Something on sale, or inside something on sale.
    internal struct Ware
    {
        // An item, or a deed in a bulk order book.
        public object Thing;
        public VendorItem Offer;
        public string Name;
        public int Amount;
        public int Price;
        public bool IsContent;
    }

    // Lists what a vendor sells. A thing's contents follow it in the list.
    internal sealed class Wares
    {
        // ServUO lets a vendor hold 125 items, and counts five deeds in a book as one.
        private const int MaxOffers = 750;
        private const int MaxContents = 750;

        private readonly List<Ware> found = new List<Ware>();
        // Mono makes a new string each time that a type is asked for its name.
        private readonly Dictionary<Type, string> classNames = new Dictionary<Type, string>();
        private bool detailed;
        private int offers;

        // The list is good until the next call.
        public List<Ware> Of(PlayerVendor vendor, bool withDetails)
        {
            found.Clear();
            offers = 0;
            detailed = withDetails;
            if (vendor.Backpack != null)
                AddShelf(vendor, vendor.Backpack);
            return found;
        }

        // A bag or a book that is not for sale is a shelf: what is in it is priced one by one.
        private void AddShelf(PlayerVendor vendor, Item shelf)
        {
            foreach (Item item in shelf.Items)
            {
                VendorItem offer = vendor.GetVendorItem(item);
                if (offer != null && offer.IsForSale)
                {
                    if (Add(item, offer, offer.Price, false) && detailed)
                        AddContents(item);
                    continue;
                }
                AddShelf(vendor, item);
                if (offer != null && detailed)
                    AddDeeds(item as BulkOrderBook, false);
            }
        }

        private void AddContents(Item holder)
        {
            foreach (Item item in holder.Items)
            {
                if (item.Visible && Add(item, null, 0, true))
                    AddContents(item);
            }
            Item commodity = (holder as CommodityDeed)?.Commodity;
            if (commodity != null)
                Add(commodity, null, 0, true);
            AddDeeds(holder as BulkOrderBook, true);
        }

        private void AddDeeds(BulkOrderBook book, bool isContent)
        {
            for (int i = 0; book != null && i < book.Entries.Count; i++)
            {
                object deed = book.Entries[i];
                int? price = (deed as BOBSmallEntry)?.Price ?? (deed as BOBLargeEntry)?.Price;
                // In a book, a price of 0 means not for sale.
                if (price != null && (isContent || price > 0))
                    Add(deed, null, price.Value, isContent);
            }
        }

        private bool Add(object thing, VendorItem offer, int price, bool isContent)
        {
            if (isContent ? found.Count - offers >= MaxContents : offers >= MaxOffers)
                return false;
            if (!isContent)
                offers++;
            var item = thing as Item;
            string name = item != null ? NameOf(item) : thing is BOBSmallEntry ? "SmallBOD" : "LargeBOD";
            found.Add(new Ware { Thing = thing, Offer = offer, Name = name, Amount = item?.Amount ?? 1, Price = price, IsContent = isContent });
            return true;
        }

        // Most items' names are numbers that only the client can look up.
        private string NameOf(Item item)
        {
            string name = item.Name;
            // A wand's class is named for its spell.
            if (!Game.Tooltips && string.IsNullOrEmpty(name) && (item as BaseWand)?.Identified == false)
                return "Wand";
            if (string.IsNullOrEmpty(name) && !classNames.TryGetValue(item.GetType(), out name))
                classNames[item.GetType()] = name = item.GetType().Name;
            return name;
        }
    }
}
