using System;
using System.Collections.Generic;
using Server;
using Server.Accounting;

namespace Shardwire
{
    // One kind of thing that is polled: ServUO has no event for decay or fees.
    internal interface IWatched
    {
        string Of { get; }
        string Kind { get; }
        string RemovedKind { get; }
        bool Enabled { get; }
        int PollSeconds { get; }
        IEntity[] List();
        Mobile OwnerOf(IEntity entity);
        // Notes what a deletion would erase. It comes before each Describe, and changes nothing in the game.
        void Remember(IEntity entity);
        void Describe(IEntity entity, JsonWriter json);
        // Also forgets it.
        void DescribeEnd(IEntity deleted, JsonWriter json);
    }

    // Walks every house, or every vendor, one a step. A whole sweep sends each between sweep.begin
    // and sweep.end; the passes in between send only what has changed.
    internal sealed class Sweeper
    {
        private const long WholeEveryMs = 6 * 60 * 60 * 1000;
        // A whole sweep waits for a slow sidecar, but not so long that changes go unseen.
        private const long MaxWaitMs = 10 * 1000;

        private readonly IWatched watched;
        private readonly AccountRemovals accounts;
        private readonly Link link;
        private readonly JsonWriter json = new JsonWriter();
        private readonly Dictionary<int, Sighting> lastSent = new Dictionary<int, Sighting>();
        private readonly HashSet<int> swept = new HashSet<int>();

        private IEntity[] pass;
        private int next;
        private bool whole;
        private bool hasSwept;
        private long wholeDueMs;
        private long passEndedMs;
        private long steppedMs;

        public Sweeper(IWatched watched, AccountRemovals accounts, Link link)
        {
            this.watched = watched;
            this.accounts = accounts;
            this.link = link;
        }

        public int Known => lastSent.Count;
        public long Sent { get; private set; }

        // A house that fell due while the shard was down goes at the first timer slice, before any sweep.
        public void RememberAll()
        {
            foreach (IEntity entity in watched.List())
            {
                if (!entity.Deleted)
                    Log.Guard("reading the world", () => Remember(entity));
            }
        }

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
            if (!watched.Enabled || (pass == null && !TryBegin(nowMs)))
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

        public void OnDeleted(IEntity entity)
        {
            int serial = entity.Serial.Value;
            Sighting last;
            // ServUO reuses serials, and keeps deleted vendors listed beside their successors.
            if (!lastSent.TryGetValue(serial, out last) || !ReferenceEquals(last.Entity, entity))
                return;
            lastSent.Remove(serial);
            // Deleting an account takes it from its characters, and its name may be a stranger's by now.
            IAccount owner = watched.OwnerOf(entity)?.Account ?? last.Owner;
            json.Begin(watched.RemovedKind).Serial("serial", serial);
            WriteOwner(owner);
            watched.DescribeEnd(entity, json);
            if (!watched.Enabled)
                return;
            if (whole)
                swept.Add(serial);
            accounts.Introduce(owner);
            link.Send(json, FrameClass.Essential);
        }

        private Sighting Remember(IEntity entity)
        {
            watched.Remember(entity);
            Sighting last;
            if (!lastSent.TryGetValue(entity.Serial.Value, out last) || !ReferenceEquals(last.Entity, entity))
                lastSent[entity.Serial.Value] = last = new Sighting { Entity = entity };
            last.Owner = watched.OwnerOf(entity)?.Account;
            return last;
        }

        private bool HasRoom => link.Connected && !link.Backlogged;

        private bool TryBegin(long nowMs)
        {
            whole = nowMs >= wholeDueMs && HasRoom;
            // Before the first sweep the sidecar trusts nothing of this boot, so changes can wait.
            if (!whole && (!hasSwept || nowMs < passEndedMs + watched.PollSeconds * 1000L))
                return false;
            pass = watched.List();
            next = 0;
            steppedMs = nowMs;
            if (whole)
            {
                hasSwept = true;
                wholeDueMs = nowMs + WholeEveryMs;
                swept.Clear();
                link.Send(json.Begin("sweep.begin").Field("of", watched.Of), FrameClass.State);
            }
            return true;
        }

        // Returns false where it needs another step.
        private bool Visit(IEntity entity)
        {
            try
            {
                if (entity.Deleted)
                    OnDeleted(entity);
                else if ((watched as IPrepared)?.Prepare(entity) ?? true)
                    SendIfDue(entity);
                else
                    return false;
            }
            catch (Exception error)
            {
                Log.Fault("reading " + entity.Serial, error);
            }
            return true;
        }

        private void SendIfDue(IEntity entity)
        {
            int serial = entity.Serial.Value;
            // Counted first: if reading it throws, the count is off, and nothing is taken for missing.
            if (whole)
                swept.Add(serial);
            Sighting last = Remember(entity);
            json.Begin(watched.Kind)
                .Serial("serial", serial)
                .Field("ownerName", watched.OwnerOf(entity)?.RawName);
            WriteOwner(accounts.Introduce(last.Owner));
            WritePlace(entity);
            watched.Describe(entity, json);

            ulong fingerprint = json.Fingerprint();
            if (last.Fingerprint == fingerprint && !whole)
                return;
            last.Fingerprint = fingerprint;
            // A large frame allocates as much as several small ones, and counts as several.
            Sent += 1 + json.Length / 2048;
            link.Send(json, FrameClass.State);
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
            Region region = Region.Find(entity.Location, entity.Map);
            while (region != null && string.IsNullOrEmpty(region.Name))
                region = region.Parent;
            json.Field("map", entity.Map.Name)
                .Field("region", region?.Name)
                .Field("x", entity.X)
                .Field("y", entity.Y)
                .Field("z", entity.Z);
        }

        private void End(long nowMs)
        {
            if (whole)
            {
                json.Begin("sweep.end").Field("of", watched.Of).Field("count", swept.Count);
                link.Send(json, FrameClass.State);
            }
            whole = false;
            pass = null;
            passEndedMs = nowMs;
        }

        private sealed class Sighting
        {
            public IEntity Entity;
            public IAccount Owner;
            public ulong Fingerprint;
        }
    }
}
