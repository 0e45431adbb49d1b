using System.Reflection;
using Server;
using Server.Items;
using Server.Mobiles;

namespace Shardwire
{
    // One thing as it was last described, and the signs by which a change to it shows.
    internal sealed class Details
    {
        // The game replaces this list when a tooltip changes. Its property would build one for every item.
        private static readonly FieldInfo GameList =
            typeof(Item).GetField("m_PropertyList", BindingFlags.Instance | BindingFlags.NonPublic);

        private readonly VendorItem offer;
        private readonly object gameList;
        private readonly string name;
        private readonly string description;
        private readonly int amount;
        private readonly int itemId;
        private readonly int hue;
        private readonly int itemsInside;
        private readonly bool identified;

        public Details(Ware ware, Cliloc cliloc, JsonWriter scratch)
        {
            var tooltip = new Tooltip(cliloc, ware);
            var item = ware.Thing as Item;
            offer = ware.Offer;
            name = ware.Name;
            description = offer?.Description;
            if (item != null)
            {
                gameList = GameListOf(item);
                amount = item.Amount;
                itemId = item.ItemID;
                hue = item.Hue;
                itemsInside = item.TotalItems;
                identified = IsIdentified(item);
            }

            scratch.BeginFields();
            if (ware.IsContent)
                scratch.Field("title", InOneLine(tooltip)).Field("amount", ware.Amount);
            else
                WriteOffer(tooltip, item != null, scratch);
            Fields = scratch.CopyFields();
            IsContent = ware.IsContent;
        }

        // Ready as JSON, so that a look at an unchanged vendor is mostly copying.
        public byte[] Fields { get; }
        private bool IsContent { get; }

        public bool Fits(Ware ware)
        {
            var item = ware.Thing as Item;
            // A deed cannot change while it is in a book.
            return IsContent == ware.IsContent && (item == null ||
                offer == ware.Offer && gameList == GameListOf(item) && name == ware.Name &&
                description == offer?.Description && amount == item.Amount && itemId == item.ItemID &&
                hue == item.Hue && itemsInside == item.TotalItems && identified == IsIdentified(item));
        }

        private void WriteOffer(Tooltip tooltip, bool isItem, JsonWriter json)
        {
            json.Field("title", tooltip.Title);
            if (isItem)
                json.Field("itemId", itemId).Field("hue", hue);
            if (!string.IsNullOrEmpty(description))
                json.Field("description", description);
            if (tooltip.Properties.Count == 0)
                return;
            json.BeginArray("properties");
            foreach (string line in tooltip.Properties)
                json.Element(line);
            json.EndArray();
        }

        // Contents have no properties, and a title alone does not tell two deeds or two katanas apart.
        private static string InOneLine(Tooltip tooltip) =>
            tooltip.Properties.Count == 0 ? tooltip.Title : $"{tooltip.Title} ({string.Join("; ", tooltip.Properties)})";

        // Without tooltips, nothing else shows that somebody has identified an item.
        private static bool IsIdentified(Item item) =>
            !Game.Tooltips && ((item as BaseWeapon)?.Identified ?? (item as BaseArmor)?.Identified ?? false);

        private static object GameListOf(Item item) => GameList != null ? GameList.GetValue(item) : item.PropertyList;
    }
}
