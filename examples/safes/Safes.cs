using System.Collections.Generic;
using Server;
using Shardwire;

namespace MyShard
{
    public class Safes : Watched<Safe>
    {
        public static void Initialize() => Emitter.Watch(new Safes());

        public override string Name => "safes";
        public override string ListedKind => "safe.listing";
        public override string RemovedKind => "safe.removed";

        public override IEnumerable<Safe> List() => Safe.All;

        public override Mobile OwnerOf(Safe safe) => safe.Owner;

        // The emitter adds the serial, the owner and the place.
        public override void Describe(Safe safe, JsonWriter json)
        {
            json.Field("name", safe.Name)
                .Field("claimBy", safe.ClaimBy)
                .Field("state", safe.State.ToString());
        }
    }
}
