using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using Server;
using Server.Accounting;
using Server.Commands;
using Server.Items;
using Server.Mobiles;
using Server.Multis;

namespace ShardwireTests
{
    // What the tests can do to the world. Each public method is a command: see Channel.
    public static partial class Commands
    {
        private static readonly Dictionary<Mobile, List<string>> heard = new Dictionary<Mobile, List<string>>();

        private const BindingFlags Hidden = BindingFlags.Instance | BindingFlags.NonPublic;
        private const int SmallStoneHouse = 0x64;

        private static int plots;

        public static object Get(IEntity entity, string name)
        {
            return entity.GetType().GetProperty(name).GetValue(entity, null);
        }

        public static void Set(IEntity entity, string name, string value)
        {
            var property = entity.GetType().GetProperty(name);
            property.SetValue(entity, Channel.Parse(value, property.PropertyType), null);
        }

        // As [add does.
        public static Item Add(string type)
        {
            var item = (Item)Activator.CreateInstance(ScriptCompiler.FindTypeByFullName(type));
            item.MoveToWorld(new Point3D(100, 120, 0), Map.Felucca);
            return item;
        }

        public static bool Exists(IEntity entity)
        {
            return entity != null && !entity.Deleted;
        }

        public static void Delete(IEntity entity)
        {
            entity.Delete();
        }

        // Counts in the world itself, and not in the lists that the emitter reads.
        public static int Census(string of)
        {
            return of == "houses"
                ? World.Items.Values.OfType<BaseHouse>().Count()
                : World.Mobiles.Values.OfType<PlayerVendor>().Count();
        }

        public static Mobile Player(string account, string password, string name)
        {
            var player = new PlayerMobile { Name = name, Player = true, Body = 0x190 };
            new Account(account, password)[0] = player;
            return player;
        }

        public static BaseHouse House(Mobile owner)
        {
            var house = new SmallOldHouse(owner, SmallStoneHouse);
            var plot = new Point3D(200 + plots % 100 * 30, 200 + plots / 100 * 30, 0);
            plots++;
            house.MoveToWorld(plot, Map.Felucca);
            return house;
        }

        public static void EnterStage(BaseHouse house, DecayLevel stage)
        {
            house.SetDynamicDecay(stage);
        }

        public static void EnterIdoc(BaseHouse house, DateTime collapse)
        {
            house.SetDynamicDecay(DecayLevel.IDOC);
            house.NextDecayStage = collapse;
        }

        public static void Refresh(BaseHouse house)
        {
            house.RefreshDecay();
        }

        // What ServUO does once a minute.
        public static void DecayTick()
        {
            BaseHouse.Decay_OnTick();
        }

        public static PlayerVendor Vendor(Mobile owner, BaseHouse house)
        {
            return Place(new PlayerVendor(owner, house));
        }

        public static PlayerVendor CommissionVendor(Mobile owner, BaseHouse house)
        {
            return Place(new CommissionPlayerVendor(owner, house));
        }

        // A week's lease, which the landlord would renew and the renter, by default, would not.
        public static PlayerVendor RentedVendor(Mobile owner, BaseHouse house, int rent)
        {
            return Place(new RentedVendor(owner, house, VendorRentalDuration.Instances[0], rent, true, 0));
        }

        // ServUO counts serials from the start at each boot, so it reuses those that fall free ahead.
        public static PlayerVendor ReplaceVendor(PlayerVendor old)
        {
            var house = old.House;
            old.Delete();
            typeof(Serial).GetFields(BindingFlags.Static | BindingFlags.NonPublic)
                .Single(field => field.Name.Contains("LastMobile"))
                .SetValue(null, Channel.ToSerial(old.Serial.Value - 1));
            return Vendor(house.Owner, house);
        }

        public static Item Stock(PlayerVendor vendor, string name, int amount, int price)
        {
            var item = new IronIngot(amount) { Name = name };
            vendor.Backpack.DropItem(item);
            var signature = new[] { typeof(Item), typeof(int), typeof(string) };
            typeof(PlayerVendor).GetMethod("SetVendorItem", Hidden, null, signature, null)
                .Invoke(vendor, new object[] { item, price, "" });
            return item;
        }

        // Fires ServUO's own timer for one fee, and says whether the vendor survived.
        public static bool PayFee(PlayerVendor vendor)
        {
            return FireTimer(vendor, typeof(PlayerVendor).GetField("m_PayTimer", Hidden), "NextPayTime");
        }

        public static bool PayRent(RentedVendor vendor)
        {
            return FireTimer(vendor, typeof(RentedVendor).GetField("m_RentalExpireTimer", Hidden), "RentalExpireTime");
        }

        public static void PayFeeThenDelete(PlayerVendor vendor)
        {
            PayFee(vendor);
            vendor.Delete();
        }

        public static void WithdrawThenPayFee(PlayerVendor vendor)
        {
            vendor.HoldGold = vendor.BankAccount = 0;
            PayFee(vendor);
        }

        // Holds the game thread as a long save does, so the deletion is reported late.
        public static void PayFeeThenStall(PlayerVendor vendor, int seconds)
        {
            PayFee(vendor);
            System.Threading.Thread.Sleep(seconds * 1000);
        }

        public static bool CanRun(Mobile character, PlayerVendor vendor)
        {
            return vendor.IsOwner(character);
        }

        public static Item WearTrinket(PlayerVendor vendor)
        {
            var trinket = new MerchantsTrinket(true) { Movable = false };
            vendor.AddItem(trinket);
            return trinket;
        }

        public static Mobile SecondCharacter(Mobile first, string name)
        {
            return first.Account[1] = new PlayerMobile { Name = name, Player = true, Body = 0x190 };
        }

        public static void SetLastLogin(Mobile character, DateTime at)
        {
            ((Account)character.Account).LastLogin = at;
        }

        public static void DeleteAccount(string name)
        {
            Accounts.GetAccount(name).Delete();
        }

        public static Mobile ReplaceAccount(string name, string password)
        {
            DeleteAccount(name);
            return Player(name, password, "Stranger");
        }

        public static long AccountCreatedMs(string name)
        {
            return (Accounts.GetAccount(name).Created - new DateTime(1970, 1, 1)).Ticks / TimeSpan.TicksPerMillisecond;
        }

        // Only the save has that date, so the emitter first sees it after a rollback.
        public static void SaveWithDate(BaseHouse house, DateTime nextStage)
        {
            var living = house.NextDecayStage;
            house.NextDecayStage = nextStage;
            Save();
            house.NextDecayStage = living;
        }

        public static void SaveOverdue(BaseHouse house)
        {
            var living = house.LastRefreshed;
            house.LastRefreshed = DateTime.UtcNow - house.DecayPeriod;
            SaveWithDate(house, DateTime.UtcNow);
            house.LastRefreshed = living;
        }

        // Players with one house and one vendor each.
        public static void Populate(int players, int itemsEach)
        {
            for (var i = 0; i < players; i++)
            {
                var owner = Player("crowd" + plots, "unused", "Trader " + plots);
                var vendor = Vendor(owner, House(owner));
                vendor.HoldGold = 100000;
                for (var j = 0; j < itemsEach; j++)
                    Stock(vendor, "fine ingots, lot " + j, 1 + j, 100 + j);
            }
        }

        // Types a command as that character, and returns what the character is told.
        public static string Type(Mobile from, string command)
        {
            var told = new List<string>();
            Action<int, string, bool> listen = (hue, text, ascii) => told.Add(text);
            from.OnSendMessage += listen;
            // It sees what the game's logger sees, which on master needs a connected client.
            CommandEventHandler log = used => System.IO.File.AppendAllText(
                "Logs/Typed.log", $"{from.Account.Username} used command '{used.Command} {used.ArgString}'\n");
            EventSink.Command += log;
            CommandSystem.Handle(from, CommandSystem.Prefix + command);
            EventSink.Command -= log;
            from.OnSendMessage -= listen;
            return string.Join("\n", told);
        }

        // From now on, what the character is told is kept for Heard.
        public static void Listen(Mobile to)
        {
            var lines = heard[to] = new List<string>();
            to.OnSendMessage += (hue, text, ascii) => lines.Add(text);
        }

        public static string Heard(Mobile by)
        {
            string text = string.Join("\n", heard[by]);
            heard[by].Clear();
            return text;
        }

        // Every script's handler runs, as when a client has chosen the character.
        public static void EnterWorld(Mobile player)
        {
            foreach (Delegate handler in ((Delegate)typeof(EventSink).GetField("Login", BindingFlags.Static | BindingFlags.NonPublic).GetValue(null)).GetInvocationList())
            {
                try
                {
                    handler.DynamicInvoke(new LoginEventArgs(player));
                }
                catch (TargetInvocationException error) when (error.InnerException is NullReferenceException)
                {
                    // It needs a client's connection.
                }
            }
        }

        public static void Culture(string name)
        {
            CultureInfo.CurrentCulture = CultureInfo.DefaultThreadCurrentCulture = new CultureInfo(name);
        }

        public static void SweepNow()
        {
            Shardwire.Emitter.SweepNow();
        }

        // Fills the queue with frames that do not give way, as a flood of logins would.
        public static void Flood(int frames)
        {
            var link = (Shardwire.Link)typeof(Shardwire.Emitter)
                .GetField("link", BindingFlags.Static | BindingFlags.NonPublic).GetValue(null);
            var json = new Shardwire.JsonWriter().Begin("house.removed").Serial("serial", int.MaxValue);
            for (var i = 0; i < frames; i++)
                link.Send(json, Shardwire.FrameClass.Essential);
        }

        public static void ResetSlices()
        {
            Shardwire.Emitter.Slices.Reset();
        }

        public static long SliceCount()
        {
            return Shardwire.Emitter.Slices.Count;
        }

        public static double SlicePercentile(double percent)
        {
            return Shardwire.Emitter.Slices.Percentile(percent);
        }

        public static int Collections()
        {
            return GC.CollectionCount(0);
        }

        public static void Save()
        {
            World.Save();
            World.WaitForWriteCompletion();
        }

        public static void SlowSave(int seconds)
        {
            WorldSaveEventHandler stall = e => System.Threading.Thread.Sleep(seconds * 1000);
            EventSink.WorldSave += stall;
            Save();
            EventSink.WorldSave -= stall;
        }

        // These two wait a moment, so that the reply gets out first.
        public static void Stop()
        {
            Timer.DelayCall(TimeSpan.FromMilliseconds(100), () => Core.Kill());
        }

        public static void Crash()
        {
            Timer.DelayCall(TimeSpan.FromMilliseconds(100), () => { throw new Exception("A test asked for this crash."); });
        }

        // pub57 has timers for each vendor. The later branches have one, which serves all that are due.
        private static bool FireTimer(PlayerVendor vendor, FieldInfo ownTimer, string dueAt)
        {
            vendor.GetType().GetProperty(dueAt).DeclaringType.GetProperty(dueAt).SetValue(vendor, DateTime.UtcNow, null);
            var timer = ownTimer?.GetValue(vendor) ??
                        Activator.CreateInstance(typeof(PlayerVendor).Assembly.GetType("Server.Mobiles.PayTimer"));
            timer.GetType().GetMethod("OnTick", Hidden).Invoke(timer, null);
            return !vendor.Deleted;
        }

        private static PlayerVendor Place(PlayerVendor vendor)
        {
            vendor.MoveToWorld(vendor.House.Location, vendor.House.Map);
            return vendor;
        }
    }
}
