using System;
using System.Collections.Generic;
using System.Linq;
using Server.Mobiles;
using Server.Multis;

namespace Server.Multis
{
    public enum DecayLevel { Ageless, LikeNew, Slightly, Somewhat, Fairly, Greatly, IDOC, Collapsed, DemolitionPending }
    public enum DecayType { Ageless, AutoRefresh, ManualRefresh, Condemned }

    public static class DynamicDecay
    {
        public static bool Enabled { get; set; } = true;
    }

    public class BaseHouse : Item
    {
        public BaseHouse(Mobile owner)
        {
            Owner = owner;
            AllHouses.Add(this);
        }

        public static List<BaseHouse> AllHouses { get; } = new List<BaseHouse>();
#if OLD_RULES
        public static bool NewVendorSystem => false;
#endif

        public Mobile Owner { get; set; }
        public Item Sign { get; } = new Item { Name = "The Keep" };
        public Item MovingCrate { get; } = new Item();
        public DecayLevel DecayLevel { get; set; }
        public DecayType DecayType { get; set; } = DecayType.AutoRefresh;
        public TimeSpan DecayPeriod => TimeSpan.FromDays(5);
        public DateTime LastRefreshed { get; set; } = DateTime.UtcNow;
        public DateTime NextDecayStage { get; set; }
        public List<PlayerVendor> PlayerVendors { get; } = new List<PlayerVendor>();
        public List<VendorInventory> VendorInventories { get; } = new List<VendorInventory>();
        public bool HasRentedVendors => PlayerVendors.OfType<RentedVendor>().Any();

        public override void Delete()
        {
            PlayerVendors.ToList().ForEach(vendor => vendor.Leave(new Item()));
            AllHouses.Remove(this);
            base.Delete();
        }
    }
}

namespace Server.Mobiles
{
    public class VendorItem
    {
        public int Price { get; set; }
        public string Description { get; set; }
        public bool IsForSale => Price >= 0;
    }

    public class VendorInventory
    {
        public static readonly TimeSpan GracePeriod = TimeSpan.FromDays(7);

        public Mobile Owner { get; set; }
        public string VendorName { get; set; }
        public DateTime ExpireTime { get; } = DateTime.UtcNow + GracePeriod;
    }

    public class PlayerVendor : Mobile
    {
        private readonly Dictionary<Item, VendorItem> offers = new Dictionary<Item, VendorItem>();

        public PlayerVendor(Mobile owner, BaseHouse house) : base(null, "Tobias")
        {
            Owner = owner;
            House = house;
            Backpack = new Item { Parent = this };
            house.PlayerVendors.Add(this);
            PlayerVendors = PlayerVendors ?? new List<PlayerVendor>();
            PlayerVendors.Add(this);
        }

        public static List<PlayerVendor> PlayerVendors { get; private set; }

        public Mobile Owner { get; set; }
        public BaseHouse House { get; private set; }
        public Item Backpack { get; }
        public string ShopName { get; set; } = "Shop Not Yet Named";
        public bool VendorSearch { get; set; } = true;
        public bool IsCommission { get; set; }
        public int HoldGold { get; set; }
        public int BankAccount { get; set; }
        public int ChargePerRealWorldDay => 60;
        public int ChargePerDay => 20;
        public DateTime NextPayTime { get; set; } = DateTime.UtcNow.AddDays(1);

        public VendorItem GetVendorItem(Item item) => offers.ContainsKey(item) ? offers[item] : null;

        public void Offer(Item item, int price, string description)
        {
            if (item.Parent == null)
                Backpack.Hold(item);
            offers[item] = new VendorItem { Price = price, Description = description };
        }

        public void Internalize() => Map = Map.Internal;

        public void PayFee()
        {
            NextPayTime = DateTime.UtcNow.AddDays(1);
            if (HoldGold >= ChargePerRealWorldDay)
                HoldGold -= ChargePerRealWorldDay;
            else
                Leave(House.MovingCrate);
        }

        public void Leave(Item goodsGoTo)
        {
            Backpack.Items.ToList().ForEach(goodsGoTo.Hold);
            Delete();
        }

        public override void Delete()
        {
            House.PlayerVendors.Remove(this);
            House = null;
            Backpack.Delete();
            base.Delete();
        }
    }

    public class VendorRentalDuration
    {
        public TimeSpan Duration => TimeSpan.FromDays(7);
    }

    public class RentedVendor : PlayerVendor
    {
        public RentedVendor(Mobile owner, BaseHouse house) : base(owner, house) { }

        public bool Renew { get; set; }
        public int RenewalPrice { get; set; }
        public VendorRentalDuration RentalDuration { get; } = new VendorRentalDuration();
        public DateTime RentalExpireTime { get; set; } = DateTime.UtcNow.AddDays(7);

        public void EndLease()
        {
            RentalExpireTime = DateTime.UtcNow;
            House.VendorInventories.Add(new VendorInventory { Owner = Owner, VendorName = Name });
            Leave(new Item { Parent = this });
        }
    }
}
