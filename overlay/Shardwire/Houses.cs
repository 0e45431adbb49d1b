using System;
using System.Collections.Generic;
using Server;
using Server.Multis;

namespace Shardwire
{
    internal sealed class Houses : IWatched
    {
        private readonly Options options;
        private readonly HashSet<int> lastSeenHeld = new HashSet<int>();

        public Houses(Options options)
        {
            this.options = options;
        }

        public string Of => "houses";
        public string Kind => "house.decay";
        public string RemovedKind => "house.removed";
        public bool Enabled => options.Houses.On;
        public int PollSeconds => options.HouseSweepSec.Value;

        public IEntity[] List() => BaseHouse.AllHouses.ToArray();

        public Mobile OwnerOf(IEntity entity) => ((BaseHouse)entity).Owner;

        public string RemovalCause(IEntity deleted)
        {
            bool wasHeld = lastSeenHeld.Remove(deleted.Serial.Value);
            if (((BaseHouse)deleted).DecayLevel != DecayLevel.Collapsed)
                return "deleted";
            // Deleting a house clears what held it, so it reads as collapsed even if staff did it.
            return wasHeld ? null : "collapsed";
        }

        public void Describe(IEntity entity, JsonWriter json)
        {
            var house = (BaseHouse)entity;
            // Reading the level may move the house on a stage, so it comes before the dates.
            DecayLevel stage = house.DecayLevel;
            bool held = house.HasRentedVendors || house.VendorInventories.Count > 0;
            if (held)
                lastSeenHeld.Add(house.Serial.Value);
            else
                lastSeenHeld.Remove(house.Serial.Value);
            json.Field("stage", stage.ToString())
                .Field("decayType", house.DecayType.ToString())
                .Field("name", house.Sign?.Name)
                .Field("demolitionHeld", held);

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
