using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using Server.Accounting;
using Server.Network;

namespace Server
{
    public struct Serial
    {
        public int Value;

        public override string ToString() => "0x" + Value.ToString("X8");
    }

    public struct Point3D
    {
        public int X, Y, Z;

        public static bool operator ==(Point3D one, Point3D other) => one.Equals(other);
        public static bool operator !=(Point3D one, Point3D other) => !one.Equals(other);
        public override bool Equals(object other) => base.Equals(other);
        public override int GetHashCode() => base.GetHashCode();
    }

    public class Map
    {
        public static readonly Map Internal = new Map { Name = "Internal" };
        public static readonly Map Felucca = new Map { Name = "Felucca" };

        public string Name { get; private set; }
    }

    public class Region
    {
        public string Name { get; private set; }
        public Region Parent { get; private set; }

        // A house's own region has no name.
        public static Region Find(Point3D location, Map map) => new Region { Parent = new Region { Name = "Britain" } };
    }

    public interface IEntity
    {
        Serial Serial { get; }
        Map Map { get; }
        Point3D Location { get; }
        bool Deleted { get; }
    }

    public abstract class Entity : IEntity
    {
        private static int made;

        public Serial Serial { get; } = new Serial { Value = ++made };
        public string Name { get; set; }
        public Map Map { get; protected set; } = Map.Felucca;
        public Point3D Location => new Point3D { X = X, Y = 1699, Z = Z };
        public int X { get; set; } = 1434;
        public int Z { get; set; } = 2;
        public bool Deleted { get; private set; }

        // The event comes late, when the entity has left the map.
        public virtual void Delete()
        {
            Deleted = true;
            Map = null;
            var deleted = new DeletedEventArgs { Item = this as Item, Mobile = this as Mobile };
            Timer.DelayCall(TimeSpan.Zero, () => (this is Item ? EventSink.ItemDeleted : EventSink.MobileDeleted)?.Invoke(deleted));
        }

        public override string ToString() => Serial.ToString();
    }

    public class Mobile : Entity
    {
        private NetState m_NetState = null;

        protected Mobile(Serial serial) { }

        public Mobile(Account account, string name)
        {
            Account = account;
            Name = name;
            account?.Characters.Add(this);
        }

        public IAccount Account { get; set; }
        public bool Player { get; set; } = true;
        public string RawName => Name;
        public AccessLevel AccessLevel { get; set; }
        public List<string> Told { get; } = new List<string>();

        public void SendMessage(string text) => Told.Add(text);

        public string TakeTold()
        {
            string told = string.Join(" | ", Told);
            Told.Clear();
            return told;
        }
        public void Send(Packet packet) => m_NetState.Send(packet);
        public virtual bool CanSee(Item item) => false;
        public virtual void Serialize(GenericWriter writer) { }
        public virtual void Deserialize(GenericReader reader) { }
    }

    public class Item : Entity
    {
        private readonly List<KeyValuePair<int, string>> tooltip = new List<KeyValuePair<int, string>>();
        private ObjectPropertyList m_PropertyList;

        public Item() { }
        protected Item(int itemId) { }
        protected Item(Serial serial) { }

        public bool Movable { get; set; }
        public int Amount { get; set; } = 1;
        public int ItemID { get; set; }
        public int Hue { get; set; }
        public int LabelNumber { get; set; }
        public bool Stackable { get; set; }
        public bool Visible { get; set; } = true;
        public bool TooltipThrows { get; set; }
        public int TooltipReads { get; private set; }
        public IEntity Parent { get; set; }
        public IEntity RootParent => (Parent as Item)?.RootParent ?? Parent;
        public List<Item> Items { get; } = new List<Item>();
        public int TotalItems => Items.Sum(item => 1 + item.TotalItems);
        public DateTime LastMoved { get; } = DateTime.UtcNow;
        public TimeSpan DecayTime => TimeSpan.FromHours(1);
        public ObjectPropertyList PropertyList => m_PropertyList;

        public Point3D GetWorldLocation() => (RootParent ?? this).Location;

        public virtual void OnSingleClick(Mobile from) { }
        public virtual void OnAfterDelete() { }
        public virtual void Serialize(GenericWriter writer) { }
        public virtual void Deserialize(GenericReader reader) { }

        public void AddLine(int number, string arguments)
        {
            tooltip.Add(new KeyValuePair<int, string>(number, arguments));
            m_PropertyList = new ObjectPropertyList(this);
        }

        public void GetProperties(ObjectPropertyList list)
        {
            TooltipReads++;
            if (TooltipThrows)
                throw new InvalidOperationException("A test asked for this.");
            tooltip.ForEach(line => list.Add(line.Key, line.Value));
        }

        public void Hold(Item item)
        {
            (item.Parent as Item)?.Items.Remove(item);
            Items.Add(item);
            item.Parent = this;
        }

        public override void Delete()
        {
            Items.ToList().ForEach(item => item.Delete());
            (Parent as Item)?.Items.Remove(this);
            base.Delete();
            OnAfterDelete();
        }
    }

    // Packet 0xD6: 15 bytes of header, then each line as a number, a length and UTF-16, then a zero.
    public class ObjectPropertyList
    {
        private readonly List<byte> packet = new List<byte>(new byte[15]);
        private bool acquired;

        public ObjectPropertyList(IEntity entity) { }

#if OLD_RULES
        public static bool Enabled => false;
#endif

        public void Add(int number, string arguments)
        {
            packet.AddRange(BitConverter.GetBytes(number).Reverse());
            packet.AddRange(BitConverter.GetBytes((short)(2 * arguments.Length)).Reverse());
            packet.AddRange(Encoding.Unicode.GetBytes(arguments));
        }

        public void Terminate() => packet.AddRange(new byte[4]);

        // The buffer is longer than the packet, as a pooled one is.
        public byte[] Compile(bool compress, out int length)
        {
            length = packet.Count;
            return packet.Concat(Enumerable.Repeat((byte)0xFF, 64)).ToArray();
        }

        public void Acquire() => acquired = true;

        // ServUO would silently keep the buffer from its pool.
        public void Release()
        {
            if (!acquired)
                throw new InvalidOperationException("Only an acquired packet is released.");
        }
    }
}

namespace Server.Items
{
    public static class Clock
    {
        public const int MinutesPerUODay = 120;
    }

    public enum CraftResource { Verite }

    public static class CraftResources
    {
        public static int GetLocalizationNumber(CraftResource resource) => 1053102;
    }

    public class PowerScroll : Item { }

    public class BaseSuit : Item { }

    public class BasePiece : Item { }

    public class BaseArmor : Item
    {
        public bool Identified { get; set; }
    }

    public class BaseWeapon : Item
    {
        public bool Identified { get; set; }
    }

    public class BaseWand : BaseWeapon { }

    public class LightningWand : BaseWand
    {
        // Packet 0xBF 0x10: the serial, the name, then each word with its charges, then -1.
        public override void OnSingleClick(Mobile from) => from.Send(new Packet(
            "BF 0000 0010 {0:X8} {1:X8} {2:X8} {3:X4} FFFFFFFF", Serial.Value, 1017085, Identified ? 3002040 : 1038000, Identified ? 12 : 0xFFFF));
    }

    public class CommodityDeed : Item
    {
        public Item Commodity { get; set; }
    }
}

namespace Server.Engines.BulkOrders
{
    public enum BulkMaterialType { None, DullCopper }

    public class BOBLargeSubEntry
    {
        public int Number { get; set; }
        public int AmountCur { get; set; }
    }

    public abstract class BookEntry : BOBLargeSubEntry
    {
        public int Price { get; set; }
        public int AmountMax { get; set; }
        public bool RequireExceptional { get; set; }
        public BulkMaterialType Material { get; set; }
    }

    public class BOBSmallEntry : BookEntry { }

    public class BOBLargeEntry : BookEntry
    {
        public BOBLargeSubEntry[] Entries => new BOBLargeSubEntry[] { this };
    }

    public class BulkOrderBook : Item
    {
        public System.Collections.ArrayList Entries { get; } = new System.Collections.ArrayList();

        public void File(BookEntry deed) => Entries.Add(deed);
    }

    public static class SmallBODGump
    {
        public static int GetMaterialNumberFor(BulkMaterialType material) => 1045141 + (int)material;
    }
}
