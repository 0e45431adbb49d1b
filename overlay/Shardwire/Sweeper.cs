using System;
using System.Collections.Generic;
using System.Linq;
using Server;
using Server.Accounting;

namespace Shardwire
{
    // Walks all of one thing, such as every house, one a step: ServUO has no event for decay or fees.
    // A whole sweep sends each between sweep.begin and sweep.end; the passes in between send only
    // what has changed.
    internal sealed class Sweeper<T> : ISweeper where T : class, IEntity
    {
        private const long WholeEveryMs = 6 * 60 * 60 * 1000;
        // A whole sweep waits for a slow sidecar, but not so long that changes go unseen.
        private const long MaxWaitMs = 10 * 1000;
        private const int MostRestated = 20;
        // A step that describes items allocates as much as this many frames.
        private const int FramesPerPreparation = 6;

        private readonly Watched<T> watched;
        private readonly Option enabled;
        private readonly Option pollSeconds;
        private readonly AccountRemovals accounts;
        private readonly Link link;
        private readonly JsonWriter json = new JsonWriter();
        private readonly Dictionary<int, Sighting> lastSent = new Dictionary<int, Sighting>();
        private readonly HashSet<int> swept = new HashSet<int>();

        private T[] pass;
        private int next;
        private bool whole;
        private bool hasSwept;
        private long wholeDueMs;
        private long passEndedMs;
        private long steppedMs;

        // A shard's own thing has no switch, so `enabled` may be null.
        public Sweeper(Watched<T> watched, Option enabled, Option pollSeconds, AccountRemovals accounts, Link link)
        {
            this.watched = watched;
            this.enabled = enabled;
            this.pollSeconds = pollSeconds;
            this.accounts = accounts;
            this.link = link;
            Name = watched.Name;
            // A house that fell due while the shard was down goes at the first timer slice, before any sweep.
            foreach (T thing in List() ?? new T[0])
                Log.Guard("reading " + Name, () => RememberIfPresent(thing));
        }

        public string Name { get; }
        public bool Sending => (enabled == null || enabled.On) && link.Wants(Name);
        public int Known => lastSent.Count;
        public long Sent { get; private set; }

        // A sweep under way is given up: the sidecar would not trust its end.
        public void RequestWhole()
        {
            wholeDueMs = 0;
            whole = false;
            pass = null;
        }

        // Returns false where there is nothing to do for now.
        public bool Step(long nowMs)
        {
            if (!Sending || (pass == null && !TryBegin(nowMs)))
                return false;
            if (whole && !HasRoom)
            {
                if (nowMs - steppedMs > MaxWaitMs)
                    RequestWhole();
                return false;
            }
            steppedMs = nowMs;
            if (next < pass.Length)
                next += Visit(pass[next]) ? 1 : 0;
            else
                End(nowMs);
            return true;
        }

        // Looks at once for changes to this account's things.
        public void Restate(IAccount owner)
        {
            if (!Sending || !link.Connected)
                return;
            foreach (Sighting sighting in lastSent.Values.Where(one => one.Owner == owner).Take(MostRestated).ToList())
                Visit(sighting.Thing);
        }

        public void OnDeleted(IEntity entity)
        {
            var thing = entity as T;
            if (thing != null)
                Remove(thing);
        }

        private void Remove(T thing)
        {
            int serial = thing.Serial.Value;
            Sighting last;
            // ServUO reuses serials, and keeps deleted vendors listed beside their successors.
            if (!lastSent.TryGetValue(serial, out last) || !ReferenceEquals(last.Thing, thing))
                return;
            lastSent.Remove(serial);
            // Deleting an account takes it from its characters, and its name may be a stranger's by now.
            IAccount owner = watched.OwnerOf(thing)?.Account ?? last.Owner;
            json.Begin(watched.RemovedKind).Serial("serial", serial);
            WriteOwner(owner);
            watched.DescribeRemoval(thing, json);
            if (!Sending)
                return;
            accounts.Introduce(owner);
            Send(FrameClass.Essential);
            if (whole)
                swept.Add(serial);
        }

        private bool IsPresent(T thing) => !thing.Deleted && watched.Includes(thing);

        private void RememberIfPresent(T thing)
        {
            if (IsPresent(thing))
                Remember(thing);
        }

        private Sighting Remember(T thing)
        {
            watched.Remember(thing);
            Sighting last;
            if (!lastSent.TryGetValue(thing.Serial.Value, out last) || !ReferenceEquals(last.Thing, thing))
                lastSent[thing.Serial.Value] = last = new Sighting { Thing = thing };
            last.Owner = watched.OwnerOf(thing)?.Account;
            return last;
        }

        // Null after a fault, since an empty sweep would say that all are gone.
        private T[] List()
        {
            T[] all = null;
            Log.Guard("listing " + Name, () => all = watched.List().ToArray());
            return all;
        }

        private bool HasRoom => link.Connected && !link.Backlogged;

        private bool TryBegin(long nowMs)
        {
            bool wholeIsDue = nowMs >= wholeDueMs && HasRoom;
            // Before the first sweep the sidecar trusts nothing of this boot, so changes can wait.
            if (!wholeIsDue && (!hasSwept || nowMs < passEndedMs + pollSeconds.Value * 1000L))
                return false;
            pass = List();
            if (pass == null)
            {
                passEndedMs = nowMs;
                wholeDueMs = nowMs + pollSeconds.Value * 1000L;
                return false;
            }
            whole = wholeIsDue;
            next = 0;
            steppedMs = nowMs;
            if (whole)
            {
                hasSwept = true;
                wholeDueMs = nowMs + WholeEveryMs;
                swept.Clear();
                json.Begin("sweep.begin").Field("of", Name);
                Send(FrameClass.State);
            }
            return true;
        }

        // Returns false where it needs another step.
        private bool Visit(T thing)
        {
            try
            {
                if (!IsPresent(thing))
                {
                    Remove(thing);
                    return true;
                }
                if (!watched.Prepare(thing))
                {
                    Sent += FramesPerPreparation;
                    return false;
                }
                SendIfDue(thing);
            }
            catch (Exception error)
            {
                // Counted though not sent: the count is then off, and nothing is taken for missing.
                if (whole && thing != null)
                    swept.Add(thing.Serial.Value);
                Log.Fault($"reading {thing?.Serial} of {Name}", error);
            }
            return true;
        }

        private void SendIfDue(T thing)
        {
            int serial = thing.Serial.Value;
            if (whole)
                swept.Add(serial);
            Sighting last = Remember(thing);
            json.Begin(watched.ListedKind)
                .Serial("serial", serial)
                .Field("ownerName", watched.OwnerOf(thing)?.RawName);
            WriteOwner(accounts.Introduce(last.Owner));
            WritePlace(thing);
            watched.Describe(thing, json);

            ulong fingerprint = json.Fingerprint();
            if (last.Fingerprint == fingerprint && !whole)
                return;
            last.Fingerprint = fingerprint;
            // A large frame allocates as much as several small ones, and counts as several.
            Sent += 1 + json.Length / 2048;
            Send(FrameClass.State);
        }

        private void Send(FrameClass frameClass)
        {
            // The link would count it as a drop, and each drop starts every sweep again.
            if (!json.IsFrame(QueuedFrame.MaxBodyBytes))
                throw new InvalidOperationException("The frame is over 512 KiB, or a Begin lacks its End.");
            link.Send(json, frameClass, Name);
        }

        private void WriteOwner(IAccount owner)
        {
            if (owner != null)
                json.Field("ownerAcct", owner.Username).Field("acctCreated", owner.Created);
        }

        private void WritePlace(IEntity entity)
        {
            // A vendor is parked off the map while its house is redesigned.
            if (entity.Map == null || entity.Map == Map.Internal)
                return;
            // An item's own location may be its place in a bag.
            Point3D place = (entity as Item)?.GetWorldLocation() ?? entity.Location;
            Region region = Region.Find(place, entity.Map);
            while (region != null && string.IsNullOrEmpty(region.Name))
                region = region.Parent;
            json.Field("map", entity.Map.Name)
                .Field("region", region?.Name)
                .Field("x", place.X)
                .Field("y", place.Y)
                .Field("z", place.Z);
        }

        private void End(long nowMs)
        {
            if (whole)
            {
                json.Begin("sweep.end").Field("of", Name).Field("count", swept.Count);
                Send(FrameClass.State);
            }
            whole = false;
            pass = null;
            passEndedMs = nowMs;
        }

        private sealed class Sighting
        {
            public T Thing;
            public IAccount Owner;
            public ulong Fingerprint;
        }
    }
}
