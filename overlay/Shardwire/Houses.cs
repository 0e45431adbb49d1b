using System;
using System.Collections.Generic;
using Server;
using Server.Accounting;
using Server.Multis;

namespace Shardwire
{
    internal sealed class Houses : Watched<BaseHouse>
    {
        private readonly HashSet<int> lastSeenHeld = new HashSet<int>();

        public override string Name => "houses";
        public override string ListedKind => "house.decay";
        public override string RemovedKind => "house.removed";

        public override IEnumerable<BaseHouse> List() => BaseHouse.AllHouses;

        public override Mobile OwnerOf(BaseHouse house) => house.Owner;

        public static bool IsHeld(BaseHouse house) => house.HasRentedVendors || house.VendorInventories.Count > 0;

        // Null where it cannot be told.
        public static string RemovalCause(BaseHouse deleted, bool wasHeld)
        {
            if (deleted.DecayLevel != DecayLevel.Collapsed)
                return "deleted";
            // Deleting a house clears what held it, so it reads as collapsed even if staff did it.
            return wasHeld ? null : "collapsed";
        }

        public override void Remember(BaseHouse house)
        {
            if (IsHeld(house))
                lastSeenHeld.Add(house.Serial.Value);
            else
                lastSeenHeld.Remove(house.Serial.Value);
        }

        public override void DescribeRemoval(BaseHouse deleted, JsonWriter json)
        {
            json.Field("cause", RemovalCause(deleted, lastSeenHeld.Remove(deleted.Serial.Value)));
        }

        public override void Describe(BaseHouse house, JsonWriter json)
        {
            // Reading the level may move the house on a stage, so it comes before the dates.
            DecayLevel stage = house.DecayLevel;
            DecayType type = house.DecayType;
            bool held = IsHeld(house);
            json.Field("stage", stage.ToString())
                .Field("decayType", type.ToString())
                .Field("name", house.Sign?.Name)
                .Field("demolitionHeld", held);
            if (Game.ModernRules && type != DecayType.Ageless)
                WriteCondemnation(house.Owner?.Account as Account, json);

            // A house that cannot decay is refreshed by every read, which is no change to report.
            bool decays = stage != DecayLevel.Ageless;
            if (decays)
                json.Field("lastRefreshed", house.LastRefreshed);
            json.BeginObject("schedule").Field("dynamicDecay", DynamicDecay.Enabled);
            if (decays && DynamicDecay.Enabled)
                WriteDynamic(house, stage, held, json);
            else if (decays)
                WriteStatic(house, stage, held, json);
            json.EndObject();
        }

        // The game counts from entering the world, not from leaving it, so the date stands still during play.
        private static void WriteCondemnation(Account account, JsonWriter json)
        {
            if (account == null || account.AccessLevel >= AccessLevel.Counselor)
                return;
            TimeSpan absence = Account.InactiveDuration;
            if (account.LastLogin.Year > 1 && absence <= DateTime.MaxValue - account.LastLogin)
                json.Field("condemnAt", account.LastLogin + absence);
        }

        // Each stage's length is drawn on entry, so only the last one tells the collapse.
        private static void WriteDynamic(BaseHouse house, DecayLevel stage, bool held, JsonWriter json)
        {
            json.Field("nextStage", house.NextDecayStage);
            if (stage == DecayLevel.IDOC && !held)
                json.Field("estimatedCollapse", house.NextDecayStage);
        }

        private static void WriteStatic(BaseHouse house, DecayLevel stage, bool held, JsonWriter json)
        {
            TimeSpan period = house.DecayPeriod;
            json.Field("decayPeriodSec", (long)period.TotalSeconds);
            if (period > DateTime.MaxValue - house.LastRefreshed || house.LastRefreshed.Year == 1)
                return;
            int thousandths = StageEnd(stage);
            if (thousandths > 0)
                json.Field("nextStage", house.LastRefreshed.AddTicks(period.Ticks / 1000 * thousandths));
            if (!held)
                json.Field("estimatedCollapse", house.LastRefreshed + period);
        }

        // In thousandths of the decay period; 0 for a stage with no end.
        private static int StageEnd(DecayLevel stage)
        {
            switch (stage)
            {
                case DecayLevel.LikeNew: return 5;
                case DecayLevel.Slightly: return 250;
                case DecayLevel.Somewhat: return 500;
                case DecayLevel.Fairly: return 750;
                case DecayLevel.Greatly: return 950;
                case DecayLevel.IDOC: return 1000;
                default: return 0;
            }
        }
    }
}
