using System;
using System.Reflection;
using Server;
using Server.Engines.BulkOrders;
using Server.Items;
using Server.Mobiles;

namespace ShardwireTests
{
    // Goods for test_items.py and measure_slices.py.
    public static partial class Commands
    {
        private const int RingmailTunicLabel = 1025100;

        public static Item MakeItem(string className)
        {
            return (Item)Activator.CreateInstance(typeof(Katana).Assembly.GetType(className, true));
        }

        public static Item MakeScroll(SkillName skill, int value)
        {
            return new PowerScroll(skill, value);
        }

        public static Item MakeDeed(Item goods)
        {
            var deed = new CommodityDeed();
            deed.SetCommodity(goods);
            return deed;
        }

        public static Item MakeChessPiece()
        {
            return new PieceWhiteKing(null);
        }

        // What the emitter's clicks must leave alone. A world save names every class in the last list.
        public static string Population()
        {
            var saved = (System.Collections.IList)typeof(World)
                .GetField("m_MobileTypes", BindingFlags.Static | BindingFlags.NonPublic).GetValue(null);
            return string.Join(" ", Server.Network.NetState.Instances.Count, saved.Contains(typeof(Shardwire.Onlooker)));
        }

        public static void PutIn(Container bag, Item item)
        {
            bag.DropItem(item);
        }

        // A price of -1 means not for sale.
        public static void Offer(PlayerVendor vendor, Item item, int price, string description)
        {
            if (item.RootParent != vendor)
                vendor.Backpack.DropItem(item);
            var signature = new[] { typeof(Item), typeof(int), typeof(string) };
            typeof(PlayerVendor).GetMethod("SetVendorItem", BindingFlags.Instance | BindingFlags.NonPublic, null, signature, null)
                .Invoke(vendor, new object[] { item, price, description });
        }

        public static void FileSmallOrder(BulkOrderBook book, int price)
        {
            var deed = new SmallSmithBOD(3, 20, typeof(RingmailChest), RingmailTunicLabel, 0x13EC, true, BulkMaterialType.Valorite, 0);
            book.Entries.Add(new BOBSmallEntry(deed) { Price = price });
            deed.Delete();
        }

        public static void FileLargeOrder(BulkOrderBook book, int price)
        {
            var deed = new LargeSmithBOD(10, false, BulkMaterialType.None, new LargeBulkEntry[1]);
            deed.Entries[0] = new LargeBulkEntry(deed, new SmallBulkEntry(typeof(RingmailChest), RingmailTunicLabel, 0x13EC, 0));
            book.Entries.Add(new BOBLargeEntry(deed) { Price = price });
            deed.Delete();
        }

        public static void StockWordyItems(PlayerVendor vendor, int count)
        {
            for (var i = 0; i < count; i++)
                Offer(vendor, new WordyItem(), 1, "");
        }

        public static int TooltipsRead(WordyItem item)
        {
            return item.Reads;
        }

        // As when its owner begins and ends customising it.
        public static void PutFixturesAway(Server.Multis.BaseHouse house, bool away)
        {
            if (away)
                house.RelocateEntities();
            else
                house.RestoreRelocatedEntities();
        }

        // Weapons have the costliest tooltips. As after a boot, the game has built none of them yet.
        public static void ArmVendors(int weaponsEach)
        {
            foreach (var vendor in PlayerVendor.PlayerVendors)
            {
                for (var i = 0; i < weaponsEach; i++)
                {
                    var katana = new Katana { Resource = CraftResource.Valorite, Slayer = SlayerName.Silver };
                    Offer(vendor, katana, 5000, "Made to last");
                    katana.ClearProperties();
                }
            }
        }
    }

    // Its tooltip is as large as the emitter allows, and it counts how often that is read.
    public class WordyItem : Item
    {
        public WordyItem() : base(0x1BF2)
        {
        }

        public WordyItem(Serial serial) : base(serial)
        {
        }

        public int Reads { get; private set; }

        public override void GetProperties(ObjectPropertyList list)
        {
            Reads++;
            base.GetProperties(list);
            for (var i = 0; i < 50; i++)
                list.Add(new string('w', 300));
        }

        public override void Serialize(GenericWriter writer)
        {
            base.Serialize(writer);
        }

        public override void Deserialize(GenericReader reader)
        {
            base.Deserialize(reader);
        }
    }
}
