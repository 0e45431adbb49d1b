using System;
using Server;
using Server.Items;
using Server.Mobiles;
using Server.Multis;

namespace Shardwire
{
    // What a vendor pays and when it goes, under either vendor system.
    internal static class VendorFees
    {
        private static readonly TimeSpan TimerLag = TimeSpan.FromMinutes(1);
        private static readonly TimeSpan Moment = TimeSpan.FromSeconds(2);

        private static TimeSpan Period =>
            BaseHouse.NewVendorSystem ? TimeSpan.FromDays(1) : TimeSpan.FromMinutes(Clock.MinutesPerUODay);

        public static void Write(PlayerVendor vendor, JsonWriter json)
        {
            json.BeginObject("fees").Field("exempt", vendor.IsCommission);
            // A commission vendor reports a charge, but has no timer to take it.
            if (!vendor.IsCommission)
                WriteSchedule(vendor, json);
            json.EndObject();
        }

        // A deletion comes with no cause, but the pay timer sets the next pay time just before it
        // dismisses a vendor.
        public static bool JustFellDue(PlayerVendor deleted)
        {
            DateTime now = DateTime.UtcNow;
            var rented = deleted as RentedVendor;
            if (rented != null && rented.RentalExpireTime <= now + Moment)
                return true;
            return !deleted.IsCommission &&
                   (deleted.NextPayTime - (now + Period)).Duration() < Moment &&
                   (deleted.NextPayTime - (deleted.CreationTime + Period)).Duration() > TimeSpan.FromMilliseconds(100);
        }

        private static void WriteSchedule(PlayerVendor vendor, JsonWriter json)
        {
            bool modern = BaseHouse.NewVendorSystem;
            // The old system adds its purses in 32 bits, and dismisses a vendor whose sum overflows.
            int funds = modern ? vendor.HoldGold : unchecked(vendor.BankAccount + vendor.HoldGold);
            int charge = modern ? vendor.ChargePerRealWorldDay : vendor.ChargePerDay;
            DateTime nextPay = vendor.NextPayTime;
            json.Field("funds", funds)
                .Field("chargePerPeriod", charge)
                .Field("payIntervalSec", (long)Period.TotalSeconds)
                .Field("nextPayAt", nextPay);
            if (charge > 0)
            {
                long periods = Math.Max(0, funds / charge);
                json.Field("periodsRemaining", periods);
                // A rich vendor's date lies past year 9999, where DateTime throws.
                if (nextPay.Year > 1 && periods <= (DateTime.MaxValue - nextPay).Ticks / Period.Ticks)
                    json.Field("dismissalAt", nextPay.AddTicks(periods * Period.Ticks));
            }
            var rented = vendor as RentedVendor;
            if (rented != null && !WillRenew(rented, modern ? charge : 0))
                json.Field("rentalEndsAt", rented.RentalExpireTime);
        }

        // The renewal is paid from what is left after the fees that are certain to come first.
        private static bool WillRenew(RentedVendor vendor, long charge)
        {
            TimeSpan beforeEnd = vendor.RentalExpireTime - vendor.NextPayTime - TimerLag;
            long ticks = beforeEnd < TimeSpan.Zero ? 0 : beforeEnd.Ticks / (Period + TimerLag).Ticks + 1;
            return vendor.Renew && vendor.HoldGold - ticks * charge >= vendor.RenewalPrice;
        }
    }
}
