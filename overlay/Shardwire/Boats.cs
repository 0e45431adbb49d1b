using System.Collections.Generic;
using System.Reflection;
using Server;
using Server.Multis;

namespace Shardwire
{
    internal sealed class Boats : Watched<BaseBoat>
    {
        // The game lowers a sinking boat by this much, a step at a time, and then deletes it.
        private const int SinkingDepth = 5;

        // CheckDecay would tell too, but it starts the sinking.
        private static readonly FieldInfo Sinking = typeof(BaseBoat).GetField("m_Decaying", BindingFlags.Instance | BindingFlags.NonPublic);

        private readonly Dictionary<BaseBoat, int> waterlines = new Dictionary<BaseBoat, int>();

        public override string Name => "boats";
        public override string ListedKind => "boat.decay";
        public override string RemovedKind => "boat.removed";

        public override IEnumerable<BaseBoat> List() => BaseBoat.Boats;

        public override Mobile OwnerOf(BaseBoat boat) => boat.Owner;

        // An empty rowboat goes within minutes, whatever its date. The game's own captains never stop sailing.
        public override bool Includes(BaseBoat boat) =>
            !IsDocked(boat) && !boat.IsRowBoat && (boat.Owner == null || boat.Owner.Player);

        public override void Remember(BaseBoat boat)
        {
            int waterline;
            if (!waterlines.TryGetValue(boat, out waterline) || (waterline != boat.Z && !IsSinking(boat)))
                waterlines[boat] = boat.Z;
        }

        public override void Describe(BaseBoat boat, JsonWriter json)
        {
            json.Field("name", boat.ShipName);
            if (boat.DoesDecay)
                json.Field("sinksAt", boat.TimeOfDecay);
        }

        public override void DescribeRemoval(BaseBoat boat, JsonWriter json)
        {
            json.Field("cause", Cause(boat, waterlines[boat] - boat.Z));
            waterlines.Remove(boat);
        }

        // Null where it cannot be told. The date does not tell: staff can delete an overdue boat,
        // and a refresh does not stop a sinking.
        private static string Cause(BaseBoat boat, int depth)
        {
            if (!boat.Deleted)
                return IsDocked(boat) ? "docked" : null;
            if (depth == 0 || IsSinking(boat))
                return "deleted";
            return depth == SinkingDepth ? "sunk" : null;
        }

        private static bool IsDocked(BaseBoat boat) => boat.Map == Map.Internal;

        private static bool IsSinking(BaseBoat boat) => true.Equals(Sinking?.GetValue(boat));
    }
}
