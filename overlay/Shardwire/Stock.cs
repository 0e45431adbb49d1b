using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using Server;
using Server.Mobiles;

namespace Shardwire
{
    // Writes a vendor's items, and remembers their details so that each is described once.
    internal sealed class Stock
    {
        // The rest of a frame is left for the vendor's own fields.
        private const int MaxBytes = Protocol.MaxFrameBytes - 32 * 1024;
        // The most that an offer takes beside its name and details, and a content beside its details.
        private const int OfferBytes = 96;
        private const int ContentBytes = 4;
        private const int MostDescribedInStep = 7;
        private static readonly long StepTicks = Stopwatch.Frequency / 5000;

        private readonly Options options;
        private readonly Cliloc cliloc;
        private readonly Wares wares = new Wares();
        private readonly JsonWriter scratch = new JsonWriter();
        private readonly Dictionary<PlayerVendor, Dictionary<object, Details>> shops =
            new Dictionary<PlayerVendor, Dictionary<object, Details>>();

        private PlayerVendor preparing;
        private int prepared;
        private int described;
        // What Prepare has just listed and checked in one step, so that Write need not do it again.
        private List<Ware> justChecked;

        // Made while the shard starts, so that no player waits for the file.
        public Stock(Options options)
        {
            this.options = options;
            cliloc = new Cliloc(new[] { Path.Combine(Core.BaseDirectory, "Data") }.Concat(Core.DataDirectories));
            if (Detailed && !cliloc.Loaded)
                Log.Write(cliloc.Status);
        }

        public string Status => Detailed ? cliloc.Status : "Item details are off.";

        public string WordsProblem => Detailed && options.Vendors.On ? cliloc.Problem : null;

        private bool Detailed => options.VendorItems.On && options.VendorDetails.On;

        // Describes a few new or changed items. Call it until it returns true, and Write is quick.
        public bool Prepare(PlayerVendor vendor)
        {
            justChecked = null;
            if (!Detailed)
            {
                shops.Clear();
                return true;
            }
            if (preparing != vendor)
                prepared = 0;
            preparing = vendor;
            bool fromStart = prepared == 0;
            List<Ware> all = wares.Of(vendor, true);
            Dictionary<object, Details> shop = ShopOf(vendor);
            long deadline = Stopwatch.GetTimestamp() + StepTicks;
            described = 0;
            while (prepared < all.Count)
            {
                DetailsOf(all[prepared++], shop);
                if (described == MostDescribedInStep || Stopwatch.GetTimestamp() > deadline)
                    return false;
            }
            justChecked = fromStart ? all : null;
            prepared = 0;
            return true;
        }

        public void Write(PlayerVendor vendor, JsonWriter json)
        {
            Dictionary<object, Details> shop = Detailed ? ShopOf(vendor) : null;
            if (preparing != vendor)
                justChecked = null;
            List<Ware> all = justChecked ?? wares.Of(vendor, shop != null);
            // Room is set aside for the offers first, so that details give way before any offer does.
            int room = MaxBytes;
            int count = 0;
            while (count < all.Count && room >= MostBytes(all[count]))
                room -= MostBytes(all[count++]);

            json.BeginArray("items");
            for (int at = 0; at < count;)
            {
                int first = at++;
                while (at < count && all[at].IsContent)
                    at++;
                Ware ware = all[first];
                var item = ware.Thing as Item;
                json.BeginObject();
                if (item != null)
                    json.Serial("serial", item.Serial.Value);
                json.Field("name", ware.Name).Field("amount", ware.Amount).Field("price", ware.Price);
                if (shop != null)
                    room -= WriteDetails(all, first, at, shop, room, json);
                json.EndObject();
            }
            json.EndArray();
            justChecked = null;

            if (shop != null && shop.Count > all.Count)
                shops[vendor] = StillThere(all, shop);
        }

        public void Forget(PlayerVendor deleted)
        {
            if (deleted != null)
                shops.Remove(deleted);
        }

        // Writes all of an offer's details or none, and returns the bytes that they took.
        private int WriteDetails(List<Ware> all, int offer, int end, Dictionary<object, Details> shop, int room, JsonWriter json)
        {
            byte[] fields = DetailsOf(all[offer], shop).Fields;
            int bytes = fields.Length;
            for (int at = offer + 1; at < end; at++)
                bytes += DetailsOf(all[at], shop).Fields.Length;
            if (bytes > room)
                return 0;
            json.Fields(fields);
            if (end > offer + 1)
            {
                json.BeginArray("contents");
                for (int at = offer + 1; at < end; at++)
                    json.BeginObject().Fields(shop[all[at].Thing].Fields).EndObject();
                json.EndArray();
            }
            return bytes;
        }

        private static int MostBytes(Ware ware) => ware.IsContent ? ContentBytes : OfferBytes + JsonWriter.MostBytes(ware.Name);

        private Dictionary<object, Details> ShopOf(PlayerVendor vendor)
        {
            Dictionary<object, Details> shop;
            if (!shops.TryGetValue(vendor, out shop))
                shops[vendor] = shop = new Dictionary<object, Details>();
            return shop;
        }

        private Details DetailsOf(Ware ware, Dictionary<object, Details> shop)
        {
            Details details;
            if (shop.TryGetValue(ware.Thing, out details) && (justChecked != null || details.Fits(ware)))
                return details;
            described++;
            return shop[ware.Thing] = new Details(ware, cliloc, scratch);
        }

        private static Dictionary<object, Details> StillThere(List<Ware> all, Dictionary<object, Details> shop) =>
            all.Select(ware => ware.Thing).Where(shop.ContainsKey).Distinct().ToDictionary(thing => thing, thing => shop[thing]);
    }
}
