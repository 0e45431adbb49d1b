using System.Collections.Generic;
using System.Runtime.Serialization;
using Server;
using Server.Items;
using Server.Network;

namespace Shardwire
{
    // Clicks on items in a player's stead, and keeps the game's answers. It is no part of the world.
    internal sealed class Onlooker : Mobile
    {
        private static Onlooker only;
        private static readonly List<byte[]> Heard = new List<byte[]>();

        // Never called, like the next two: ServUO warns of a mobile that lacks them.
        public Onlooker(Serial serial) : base(serial) { }

        public override void Serialize(GenericWriter writer) => base.Serialize(writer);

        public override void Deserialize(GenericReader reader) => base.Deserialize(reader);

        // A deed's goods, and those of a vendor that is put away, are off the map.
        public override bool CanSee(Item item) => true;

        // The packets that a click brings. The list is good until the next call.
        public static List<byte[]> Click(Item item)
        {
            Heard.Clear();
            // On a vendor, a click would delete these.
            if (item is BaseSuit || item is BasePiece)
                return Heard;
            if (only == null)
            {
                // Constructors would enter the class in every world save, and the connection among the clients.
                var made = (Onlooker)FormatterServices.GetUninitializedObject(typeof(Onlooker));
                Game.Connect(made, (NetState)FormatterServices.GetUninitializedObject(typeof(Ear)));
                only = made;
            }
            Game.SingleClick(item, only);
            return Heard;
        }

        private sealed class Ear : NetState
        {
            private Ear() : base(null, null) { }

            public override void Send(Packet packet)
            {
                byte[] bytes = Game.BytesOf(packet);
                if (bytes != null)
                    Heard.Add(bytes);
            }
        }
    }
}
