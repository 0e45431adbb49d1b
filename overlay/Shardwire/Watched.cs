using System.Collections.Generic;
using Server;

namespace Shardwire
{
    // A thing that the sidecar warns about, such as houses. Derive from this for a shard's own, and
    // give it to Emitter.Watch. All of it is called on the game thread: be quick, and change nothing.
    public abstract class Watched<T> where T : class, IEntity
    {
        // As in overlay.toml: [things.NAME], and its `listed` and `removed`.
        public abstract string Name { get; }
        public abstract string ListedKind { get; }
        public abstract string RemovedKind { get; }

        // Every one that exists. It is copied in one go, so keep a list, and do not search the world.
        public abstract IEnumerable<T> List();

        // Null where nobody is to be warned. It is also asked of a deleted one.
        public abstract Mobile OwnerOf(T thing);

        // The frame already has serial, ownerName, ownerAcct, acctCreated, map, region, x, y and z.
        public abstract void Describe(T thing, JsonWriter json);

        // False for one that is to count as removed although it exists, such as a boat in dry dock.
        public virtual bool Includes(T thing) => true;

        // Comes before each Describe, to note what a deletion would erase.
        public virtual void Remember(T thing) { }

        // The last call about it. The frame already has serial, ownerAcct and acctCreated.
        public virtual void DescribeRemoval(T thing, JsonWriter json) { }

        // Does a little of a description that would take longer than a slice. False where more is left.
        internal virtual bool Prepare(T thing) => true;
    }
}
