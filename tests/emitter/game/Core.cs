// A stand-in for the game: the members that the emitter uses, and as little behaviour as a test needs.
// It shows that the emitter compiles and what it sends. Only tests/shard shows that this is true to ServUO.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Net;

namespace Server
{
    public enum AccessLevel { Player, Counselor, GameMaster }
    public enum TimerPriority { TenMS }

    public static class Core
    {
        public static string BaseDirectory => Environment.CurrentDirectory;
        public static List<string> DataDirectories { get; } = new List<string> { "client" };
    }

    public static class Config
    {
        public static string Get(string key, string fallback)
        {
            string start = key.Substring(key.IndexOf('.') + 1) + "=";
            return System.IO.File.ReadLines("Config/Shardwire.cfg")
                .LastOrDefault(line => line.StartsWith(start, StringComparison.Ordinal))?.Substring(start.Length) ?? fallback;
        }
    }

    public class Timer
    {
        private static readonly List<Timer> Running = new List<Timer>();
        private DateTime due;
        private TimeSpan interval;
        private Action action;

        public TimerPriority Priority { get; set; }

        public static Timer DelayCall(TimeSpan delay, Action action) => DelayCall(delay, TimeSpan.Zero, action);

        public static Timer DelayCall(TimeSpan delay, TimeSpan interval, Action action)
        {
            Running.Add(new Timer { due = DateTime.UtcNow + delay, interval = interval, action = action });
            return Running.Last();
        }

        public static void Hasten(int seconds) => Running.ForEach(timer => timer.due -= TimeSpan.FromSeconds(seconds));

        public static void RunDue()
        {
            foreach (Timer timer in Running.Where(timer => timer.due <= DateTime.UtcNow).ToArray())
            {
                timer.due = DateTime.UtcNow + timer.interval;
                if (timer.interval == TimeSpan.Zero)
                    Running.Remove(timer);
                timer.action();
            }
        }
    }

    public class GameLoginEventArgs
    {
        public string Username { get; set; }
        public Network.NetState State { get; set; }
        public bool Accepted { get; set; } = true;
    }

    public class AccountLoginEventArgs : GameLoginEventArgs
    {
        public Network.ALRReason RejectReason { get; set; }
    }

    public class DeletedEventArgs
    {
        public Item Item { get; set; }
        public Mobile Mobile { get; set; }
    }

    public static class EventSink
    {
        public static Action<AccountLoginEventArgs> AccountLogin { get; set; }
        public static Action<GameLoginEventArgs> GameLogin { get; set; }
        public static Action<DeletedEventArgs> Login { get; set; }
        public static Action<DeletedEventArgs> ItemDeleted { get; set; }
        public static Action<DeletedEventArgs> MobileDeleted { get; set; }
        public static Action<EventArgs> BeforeWorldSave { get; set; }
        public static Action<EventArgs> AfterWorldSave { get; set; }
        public static Action<EventArgs> Shutdown { get; set; }
        public static Action<EventArgs> Crashed { get; set; }

        // The verdict is reached after the emitter's handler has run.
        public static void LogIn(string name, string address, bool rightPassword)
        {
            var state = new Network.NetState(null, null) { Address = IPAddress.Parse(address) };
            var login = new AccountLoginEventArgs { Username = name, State = state };
            AccountLogin(login);
            login.Accepted = rightPassword;
            if (rightPassword)
                GameLogin(new GameLoginEventArgs { Username = name, State = state });
            else
                login.RejectReason = Network.ALRReason.BadPass;
            state.Address = null;
        }

        public static void EnterWorld(Mobile player)
        {
            Login?.Invoke(new DeletedEventArgs { Mobile = player });
            ((Accounting.Account)player.Account).LastLogin = DateTime.UtcNow;
        }

        public static void Stop() => Shutdown(EventArgs.Empty);
    }

    public static class World
    {
        public static void Save() => Around(() => { });

        public static void SaveAndDelete(Accounting.Account account) => Around(account.Delete);

        public static void SaveAfterLogin(string name)
        {
            EventSink.LogIn(name, "203.0.113.9", true);
            Save();
        }

        // Stops every thread, as a garbage collection does, until the test sends SIGCONT.
        public static void SaveFrozen() => Around(() => Raise(19));

        [System.Runtime.InteropServices.DllImport("libc", EntryPoint = "raise")]
        private static extern int Raise(int signal);

        private static void Around(Action saving)
        {
            EventSink.BeforeWorldSave(EventArgs.Empty);
            saving();
            EventSink.AfterWorldSave(EventArgs.Empty);
        }
    }

    public class UsageAttribute : Attribute
    {
        public UsageAttribute(string text) { }
    }

    public class DescriptionAttribute : Attribute
    {
        public DescriptionAttribute(string text) { }
    }
}

namespace Server.Network
{
    public enum ALRReason { Invalid, BadPass }

    public class PacketWriter : List<byte> { }

    public class Packet
    {
        protected PacketWriter m_Stream = new PacketWriter();

        public Packet(string hexFormat, params object[] values)
        {
            string hex = string.Format(hexFormat, values).Replace(" ", "");
            m_Stream.AddRange(Enumerable.Range(0, hex.Length / 2).Select(at => Convert.ToByte(hex.Substring(2 * at, 2), 16)));
        }
    }

    public class NetState
    {
        protected bool m_Disposing;

        public NetState(object socket, object pump) { }

        public static List<NetState> Instances { get; } = new List<NetState>();
        public IPAddress Address { get; set; }
        public Mobile Mobile { get; set; }

        public virtual void Send(Packet packet) { }
    }
}

namespace Server.Commands
{
    public class CommandEventArgs
    {
        public Mobile Mobile { get; set; }
        public string ArgString { get; set; }
    }

    public class CommandEntry
    {
        public AccessLevel AccessLevel { get; set; }
        public Action<CommandEventArgs> Handler { get; set; }
    }

    public static class CommandSystem
    {
        public static string Prefix => "[";
        public static Dictionary<string, CommandEntry> Entries { get; } = new Dictionary<string, CommandEntry>(StringComparer.OrdinalIgnoreCase);

        public static void Register(string name, AccessLevel level, Action<CommandEventArgs> handler) =>
            Entries[name] = new CommandEntry { AccessLevel = level, Handler = handler };

        public static void AddShardsOwn(string name, AccessLevel level) =>
            Register(name, level, command => command.Mobile.SendMessage("the shard's own"));

        // As a script that is initialised after the emitter, before any timer runs.
        public static void AddShardsOwnAfterEmitter(string name, AccessLevel level)
        {
            Shardwire.Emitter.Initialize();
            AddShardsOwn(name, level);
        }

        // Returns what the character is told.
        public static string Type(Mobile from, string text)
        {
            string name = text.Split(' ')[0];
            from.Told.Clear();
            var command = new CommandEventArgs { Mobile = from, ArgString = text.Substring(name.Length) };
            if (Entries.ContainsKey(name) && from.AccessLevel >= Entries[name].AccessLevel)
            {
                Entries[name].Handler(command);
                Console.WriteLine($"used command '{name} {command.ArgString}'");
            }
            return string.Join(" | ", from.Told);
        }
    }
}

namespace Server.Accounting
{
    public interface IAccount
    {
        string Username { get; }
        DateTime Created { get; }
    }

    public class Account : IAccount
    {
        public static readonly TimeSpan InactiveDuration = TimeSpan.FromDays(180);

        public Account(string username)
        {
            Username = username;
            Accounts.ByName[username] = this;
        }

        public string Username { get; }
        public DateTime Created { get; set; } = DateTime.UtcNow;
        public DateTime LastLogin { get; set; } = DateTime.UtcNow;
        public AccessLevel AccessLevel { get; set; }
        public List<Mobile> Characters { get; } = new List<Mobile>();
        public int Length => Characters.Count;
        public Mobile this[int slot] => Characters[slot];

        public void Delete()
        {
            Multis.BaseHouse.AllHouses.FindAll(house => Characters.Contains(house.Owner)).ForEach(house => house.Delete());
            Characters.ForEach(character => character.Account = null);
            Accounts.ByName.Remove(Username);
        }

        // Before any timer has run.
        public void GiveNameToStranger()
        {
            Delete();
            new Account(Username);
        }
    }

    public static class Accounts
    {
        public static Dictionary<string, IAccount> ByName { get; } = new Dictionary<string, IAccount>(StringComparer.OrdinalIgnoreCase);

        public static ICollection<IAccount> GetAccounts() => ByName.Values;

        public static IAccount GetAccount(string name) => ByName.ContainsKey(name) ? ByName[name] : null;
    }
}
