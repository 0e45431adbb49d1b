using System;
using System.Collections.Generic;
using Server;

namespace MyShard
{
    public enum SafeState { Sound, Worn, Broken }

    // Stands for an item that your shard already has. It knows nothing of shardwire.
    public class Safe : Item
    {
        public static readonly HashSet<Safe> All = new HashSet<Safe>();

        [Constructable]
        public Safe() : base(0xE41)
        {
            Movable = false;
            All.Add(this);
        }

        public Safe(Serial serial) : base(serial)
        {
            All.Add(this);
        }

        [CommandProperty(AccessLevel.GameMaster)]
        public Mobile Owner { get; set; }

        [CommandProperty(AccessLevel.GameMaster)]
        public DateTime ClaimBy { get; set; }

        [CommandProperty(AccessLevel.GameMaster)]
        public SafeState State { get; set; }

        public override void OnAfterDelete()
        {
            base.OnAfterDelete();
            All.Remove(this);
        }

        public override void Serialize(GenericWriter writer)
        {
            base.Serialize(writer);
            writer.Write(Owner);
            writer.Write(ClaimBy);
            writer.Write((int)State);
        }

        public override void Deserialize(GenericReader reader)
        {
            base.Deserialize(reader);
            Owner = reader.ReadMobile();
            ClaimBy = reader.ReadDateTime();
            State = (SafeState)reader.ReadInt();
        }
    }
}
