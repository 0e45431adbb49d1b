using System;
using Server;
using Server.Items;
using Server.Mobiles;
using Server.Multis;

namespace ShardwireTests
{
    public static partial class Commands
    {
        private static int berths;

        // The test world has no water, so a deed would refuse every place.
        public static BaseBoat Boat(string type, Mobile owner)
        {
            var boat = (BaseBoat)Activator.CreateInstance(ScriptCompiler.FindTypeByName(type), Direction.North);
            // For the keys, or a galleon's rune.
            owner?.AddItem(new Backpack());
            boat.Owner = owner;
            Launch(boat);
            return boat;
        }

        public static void Launch(BaseBoat boat)
        {
            boat.MoveToWorld(new Point3D(3300 + berths % 80 * 20, 200 + berths / 80 * 40, -5), Map.Felucca);
            berths++;
            boat.Refresh();
        }

        public static BaseBoat PirateShip()
        {
            return Boat("OrcishGalleon", new Orc());
        }

        public static void Fleet(int boats)
        {
            for (var i = 0; i < boats; i++)
                Boat("SmallBoat", Player("sailor" + berths, "unused", "Sailor " + berths)).ShipName = "The Gull";
        }

        public static void DryDock(BaseBoat boat)
        {
            boat.PPlank.KeyValue = boat.CreateKeys(boat.Owner);
            boat.EndDryDock(boat.Owner, null);
        }

        public static void UsePlank(BaseBoat boat)
        {
            boat.PPlank.OnDoubleClick(boat.Owner);
        }

        public static void TakeTheHelm(BaseBoat boat)
        {
            boat.LockPilot(boat.Owner);
            boat.RemovePilot(boat.Owner);
        }

        public static Item Stow(BaseBoat boat)
        {
            var cargo = new IronIngot(5);
            boat.Hold.DropItem(cargo);
            return cargo;
        }
    }
}
