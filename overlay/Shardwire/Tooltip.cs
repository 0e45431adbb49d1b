using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;
using System.Text.RegularExpressions;
using Server;
using Server.Engines.BulkOrders;
using Server.Items;

namespace Shardwire
{
    // What a player reads on pointing at something, or without tooltips on clicking it, as plain text.
    internal sealed class Tooltip
    {
        private const int MaxProperties = 40;
        private const int PacketHeaderBytes = 15;

        // Numbers in Cliloc.enu.
        private const int Price = 1043304;
        private const int NotForSale = 1043307;
        private const int WeighsOneStone = 1072788;
        private const int WeighsStones = 1072789;
        private const int BulkOrderDeed = 1045151;
        private const int SmallOrder = 1060654;
        private const int LargeOrder = 1060655;
        private const int MustBeExceptional = 1045141;
        private const int AmountToMake = 1060656;
        private const int NameAndValue = 1060658;

        private const RegexOptions AnyCase = RegexOptions.IgnoreCase | RegexOptions.CultureInvariant;
        private static readonly Regex LineBreak = new Regex(@"<br\s*/?>|\r?\n", AnyCase);
        // Only the tags that the client knows, so that a player's "<3" stays.
        private static readonly Regex Tag = new Regex(
            @"</?(a|b|basefont|big|body|center|div|em|h[1-6]|i|left|p|right|small|strong|u)(\s[^<>]*)?>", AnyCase);
        private static readonly Regex WordStart = new Regex("(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z0-9])(?=[A-Z][a-z])");
        private static readonly char[] MarkupStarts = { '<', '\n' };
        // The numbers of words such as "verite" and "oak".
        private static readonly HashSet<int> Materials = new HashSet<int>(
            Enum.GetValues(typeof(CraftResource)).Cast<CraftResource>().Select(CraftResources.GetLocalizationNumber));

        private readonly Cliloc cliloc;
        private bool hasFirstLine;
        private string material;

        public Tooltip(Cliloc cliloc, Ware ware)
        {
            this.cliloc = cliloc;
            var item = ware.Thing as Item;
            string name = ware.Name;
            try
            {
                if (cliloc.Loaded && item != null && Game.Tooltips)
                    ReadItem(item, ware.IsContent);
                else if (cliloc.Loaded && item != null)
                    ReadClick(item);
                else if (cliloc.Loaded)
                    ReadDeed(ware.Thing);
            }
            catch (Exception error)
            {
                // One broken script must not hide the rest of a shop.
                Log.Fault("reading the tooltip of " + name, error);
            }
            if (string.IsNullOrEmpty(Title))
                Title = string.IsNullOrEmpty(item?.Name) ? WordStart.Replace(name, " ") : OneLine(name);
            if (material != null && Title.IndexOf(material, StringComparison.OrdinalIgnoreCase) < 0)
                Title = Title.Insert(Title.StartsWith(Count(item) + " ", StringComparison.Ordinal) ? Count(item).Length + 1 : 0, material + " ");
        }

        public string Title { get; private set; }
        public List<string> Properties { get; } = new List<string>();

        private void ReadItem(Item item, bool isContent)
        {
            ReadList(item, (line, number) =>
            {
                // The first line of verite ingots says only "ingots", so their metal moves up into it.
                if (line > 0 && item.Stackable && Materials.Contains(number))
                {
                    material = cliloc.Format(number, "");
                    return false;
                }
                // These four texts give the price and the seller's description, which have fields of their own.
                return (number < Price || number > NotForSale) && !(isContent && IsWeight(number));
            });
            // A deed for oak boards says only "board": the wood is in the tooltip of what it holds.
            Item commodity = (item as CommodityDeed)?.Commodity;
            if (commodity != null)
                ReadList(commodity, (line, number) => line > 0 && !IsWeight(number));
        }

        private void ReadClick(Item item)
        {
            List<Label> labels = Label.Of(item, cliloc);
            if (labels.Count == 0)
                return;
            // Lines such as "(blessed)" come before the name.
            string stack = " : " + Count(item);
            int name = Math.Max(0, labels.FindIndex(label => label.Number == item.LabelNumber ||
                item.Name != null && (label.Text == item.Name || label.Text == item.Name + stack)));
            string title = labels[name].Text ?? "";
            // The amount goes first, so that a title has one form on every shard.
            Add(title.EndsWith(stack, StringComparison.Ordinal) ? Count(item) + " " + title.Remove(title.Length - stack.Length) : title);
            labels.RemoveAt(name);
            labels.ForEach(label => Add(label.Text ?? ""));
        }

        // A list of our own: the game would keep its one for good, and before AOS never renews it.
        private void ReadList(Item item, Func<int, int, bool> wanted)
        {
            var list = new ObjectPropertyList(item);
            // Or Release would not give its 4 KiB back to the game's pool.
            list.Acquire();
            item.GetProperties(list);
            list.Terminate();
            int length;
            byte[] packet = list.Compile(false, out length);
            for (int at = PacketHeaderBytes, line = 0; at + 6 <= length; line++)
            {
                int number = packet[at] << 24 | packet[at + 1] << 16 | packet[at + 2] << 8 | packet[at + 3];
                int bytes = packet[at + 4] << 8 | packet[at + 5];
                if (wanted(line, number))
                    Add(number, Encoding.Unicode.GetString(packet, at + 6, Math.Min(bytes, Cliloc.MaxTextBytes)));
                at += 6 + bytes;
            }
            list.Release();
        }

        // A book holds no items, and making one to read its tooltip would change the world.
        private void ReadDeed(object deed)
        {
            var small = deed as BOBSmallEntry;
            if (small != null)
            {
                AddOrder(SmallOrder, small.RequireExceptional, small.Material, small.AmountMax);
                AddProgress(small.Number, small.AmountCur);
                return;
            }
            var large = (BOBLargeEntry)deed;
            AddOrder(LargeOrder, large.RequireExceptional, large.Material, large.AmountMax);
            foreach (BOBLargeSubEntry part in large.Entries)
                AddProgress(part.Number, part.AmountCur);
        }

        private void AddOrder(int size, bool exceptional, BulkMaterialType material, int amount)
        {
            Add(BulkOrderDeed, "");
            Add(size, "");
            if (exceptional)
                Add(MustBeExceptional, "");
            if (material != BulkMaterialType.None)
                Add(SmallBODGump.GetMaterialNumberFor(material), "");
            Add(AmountToMake, amount.ToString(CultureInfo.InvariantCulture));
        }

        private void AddProgress(int name, int made)
        {
            Add(NameAndValue, string.Format(CultureInfo.InvariantCulture, "#{0}\t{1}", name, made));
        }

        private void Add(int number, string arguments) => Add(cliloc.Format(number, arguments) ?? "");

        private void Add(string text)
        {
            if (!hasFirstLine)
            {
                hasFirstLine = true;
                Title = OneLine(text);
                return;
            }
            foreach (string line in PlainLines(text))
            {
                if (!string.IsNullOrWhiteSpace(line) && Properties.Count < MaxProperties)
                    Properties.Add(line.Trim());
            }
        }

        private static bool IsWeight(int number) => number == WeighsOneStone || number == WeighsStones;

        private static string Count(Item item) => item.Amount.ToString(CultureInfo.InvariantCulture);

        private static string OneLine(string text) => string.Join(" ", PlainLines(text)).Trim();

        private static string[] PlainLines(string text) =>
            text.IndexOfAny(MarkupStarts) < 0 ? new[] { text } : LineBreak.Split(Tag.Replace(text, ""));
    }
}
