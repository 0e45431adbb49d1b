using System;
using System.Collections.Generic;
using System.Reflection;
using Server;
using Server.Commands;
using Server.Mobiles;
using Server.Multis;
using Server.Network;

namespace Shardwire
{
    // All that differs between ServUO's branches. They share no compiler symbol, so a member that
    // one of them lacks is looked up by name.
    internal static class Game
    {
        private const BindingFlags Hidden = BindingFlags.Instance | BindingFlags.NonPublic;

        // Only pub57 still has the rules from before Age of Shadows.
        private static readonly PropertyInfo NewVendorSystem = typeof(BaseHouse).GetProperty("NewVendorSystem");
        // Only master and p58-wip wear a trinket out.
        private static readonly MethodInfo GetTrinket = typeof(PlayerVendor).GetMethod("GetMerchantsTrinket");
        private static readonly PropertyInfo TrinketUses = GetTrinket?.ReturnType.GetProperty("UsesRemaining");
        private static readonly PropertyInfo TrinketPercent = GetTrinket?.ReturnType.GetProperty("Bonus");
        // On master there are always tooltips, and no single clicks.
        private static readonly PropertyInfo TooltipsEnabled = typeof(ObjectPropertyList).GetProperty("Enabled");
        private static readonly MethodInfo OnSingleClick = typeof(Item).GetMethod("OnSingleClick", new[] { typeof(Mobile) });
        // Its property has another name on p58-wip.
        private static readonly FieldInfo PacketStream = typeof(Packet).GetField("m_Stream", Hidden);

        // Without them, as before Age of Shadows, a player learns of an item by a click.
        public static readonly bool Tooltips = TooltipsEnabled == null || (bool)TooltipsEnabled.GetValue(null, null);

        // Daily fees from one purse, and condemnation of an absent owner's houses.
        public static readonly bool ModernRules = NewVendorSystem == null || (bool)NewVendorSystem.GetValue(null, null);

        // How many more fees are discounted, and what the fee is after those.
        public static bool DiscountRunsOut(PlayerVendor vendor, int charge, out int uses, out long fullCharge)
        {
            uses = 0;
            fullCharge = charge;
            object trinket = TrinketUses == null || TrinketPercent == null ? null : GetTrinket.Invoke(vendor, null);
            if (trinket == null)
                return false;
            uses = (int)TrinketUses.GetValue(trinket, null);
            // The game rounds the discount down, which leaves two candidates. A full fee is a multiple of 3.
            long most = charge * 100L / Math.Max(1, 100 - (int)TrinketPercent.GetValue(trinket, null));
            fullCharge = most % 3 == 1 ? most - 1 : most;
            return true;
        }

        // ServUO writes each command to its logs once the handler returns, and these words may be an
        // address or a code. So they are taken out of the command.
        public static string[] TakeWords(CommandEventArgs command)
        {
            string[] words = command.ArgString.Split((char[])null, StringSplitOptions.RemoveEmptyEntries);
            foreach (FieldInfo field in typeof(CommandEventArgs).GetFields(Hidden))
            {
                if (field.Name.Contains("ArgString"))
                    field.SetValue(command, "");
                else if (field.FieldType == typeof(string[]))
                    field.SetValue(command, new string[0]);
            }
            return words;
        }

        public static void SingleClick(Item item, Mobile from) => OnSingleClick.Invoke(item, new object[] { from });

        // For a mobile and a connection that no constructor has run on. The setter would log the mobile in.
        public static void Connect(Mobile mobile, NetState state)
        {
            typeof(Mobile).GetField("m_NetState", Hidden).SetValue(mobile, state);
            // A click on a moonstone looks for the mobile's backpack.
            typeof(Mobile).GetField("m_Items", Hidden)?.SetValue(mobile, new List<Item>());
            // A mobile drops a connection that has no socket, unless it is closing anyway.
            typeof(NetState).GetField("m_Disposing", Hidden)?.SetValue(state, true);
            typeof(NetState).GetProperty("IsDisposing")?.GetSetMethod(true)?.Invoke(state, new object[] { true });
        }

        // Null once it has been sent. Compiling a packet that the game shares would spoil it for real clients.
        public static byte[] BytesOf(Packet packet) => ((PacketWriter)PacketStream.GetValue(packet))?.ToArray();
    }
}
