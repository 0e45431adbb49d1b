using System;
using Server;
using Server.Mobiles;
using Server.Multis;

namespace Shardwire
{
    // A vendor as it was last seen alive. ServUO reports a deletion late and with no cause, when the
    // vendor has lost its house and its goods; what has changed since tells what happened.
    internal sealed class VendorTrail
    {
        // The timers and the calendar run on different clocks.
        private static readonly TimeSpan ClockSlack = TimeSpan.FromSeconds(1);

        private readonly PlayerVendor vendor;
        private DateTime seenAt;
        private DateTime nextPay;
        private int funds;
        private bool renews;
        private bool houseHeld;
        private Item sample;

        public VendorTrail(PlayerVendor vendor)
        {
            this.vendor = vendor;
        }

        public BaseHouse House { get; private set; }
        public int Charge { get; private set; }
        public bool Watched { get; set; }

        private bool FeeWasTaken => vendor.NextPayTime != nextPay;

        public void Look()
        {
            seenAt = DateTime.UtcNow;
            nextPay = vendor.NextPayTime;
            funds = VendorFees.Funds(vendor);
            Charge = VendorFees.Charge(vendor);
            renews = (vendor as RentedVendor)?.Renew ?? false;
            House = vendor.House;
            houseHeld = House != null && Houses.IsHeld(House);
            Item pack = vendor.Backpack;
            sample = pack != null && pack.Items.Count > 0 ? pack.Items[0] : null;
        }

        public void LookIfDue(DateTime now)
        {
            if (!vendor.Deleted && (FeeWasTaken || IsDueBy(now + ClockSlack)))
                Look();
        }

        public bool IsDueBy(DateTime at) =>
            !vendor.Deleted && ((!vendor.IsCommission && vendor.NextPayTime <= at) || LeaseEndsBy(at));

        public void WriteEnd(Mobile owner, JsonWriter json)
        {
            json.Field("cause", Cause());
            WriteGoods(owner, json);
        }

        private bool LeaseEndsBy(DateTime at) => (vendor as RentedVendor)?.RentalExpireTime <= at;

        // Null where it cannot be told.
        private string Cause()
        {
            if (House != null && House.Deleted)
                return Houses.RemovalCause(House, houseHeld);
            // A dismissal hands the goods back. Only a plain deletion destroys them.
            if (sample != null && sample.Deleted && !FeeWasTaken)
                return "deleted";
            int left = VendorFees.Funds(vendor);
            if (FeeWasTaken && funds < Charge)
                return left == funds || left == 0 ? "dismissed" : null;
            int expected = FeeWasTaken ? funds - Charge : funds;
            if (LeaseEndsBy(DateTime.UtcNow + ClockSlack))
                return !renews || expected < ((RentedVendor)vendor).RenewalPrice ? "dismissed" : null;
            // With other funds than the fee would leave, gold moved unseen, and the fee may have failed.
            return !FeeWasTaken || left == expected ? "deleted" : null;
        }

        private void WriteGoods(Mobile owner, JsonWriter json)
        {
            VendorInventory inventory = House?.VendorInventories.FindLast(IsOurs);
            if (inventory != null)
            {
                // They are kept for whoever placed it, and the house's next owner cannot claim them.
                if (inventory.Owner == owner)
                    json.Field("goods", "inventory").Field("reclaimBy", inventory.ExpireTime);
                return;
            }
            var holder = sample == null || sample.Deleted ? null : sample.RootParent as Item;
            if (holder == null)
                return;
            if (ReferenceEquals(holder, House?.MovingCrate))
                json.Field("goods", "crate");
            else if (holder.Location == vendor.Location && holder.LastMoved >= seenAt)
                json.Field("goods", "ground").Field("reclaimBy", holder.LastMoved + holder.DecayTime);
        }

        private bool IsOurs(VendorInventory inventory) =>
            inventory.Owner == vendor.Owner && inventory.VendorName == vendor.Name &&
            inventory.ExpireTime >= seenAt + VendorInventory.GracePeriod;
    }
}
