using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using Server;
using Server.Commands;
using Server.Mobiles;
using Server.Network;

namespace Shardwire
{
    // Hooks the emitter into the shard. All of this runs on the game thread, which only reads the
    // world and queues frames; the Link's own thread does the talking.
    public static class Emitter
    {
        // Each queued frame is an allocation, and so brings the runtime's next collection nearer.
        private const int MaxFramesPerSlice = 12;

        private static readonly TimeSpan TickEvery = TimeSpan.FromMilliseconds(25);
        private static readonly TimeSpan LastWordsWait = TimeSpan.FromSeconds(2);
        private static readonly TimeSpan SaveNoticeWait = TimeSpan.FromMilliseconds(50);
        // By then the game has noted the login, and its own welcome has gone by.
        private static readonly TimeSpan GreetAfter = TimeSpan.FromSeconds(1);
        private static readonly Stopwatch Uptime = Stopwatch.StartNew();
        private static readonly JsonWriter Json = new JsonWriter();
        private static readonly List<ISweeper> Sweepers = new List<ISweeper>();

        private static Options options;
        private static Link link;
        private static Stock stock;
        private static Vendors vendors;
        private static AccountRemovals accounts;
        private static Logins logins;
        private static LinkCodes linkCodes;
        private static PlayerCommand linkCommand;
        private static Questions questions;
        private static PlayerCommand notifyCommand;
        private static Action addOwnThings;
        private static long connectsSeen;
        private static long dropsReported;
        private static long requestsAnswered;
        private static int switchesSeen;
        private static int turn;
        private static long heartbeatDueMs;

        public static SliceTimes Slices { get; } = new SliceTimes();

        // ServUO calls this once the world is loaded.
        public static void Initialize()
        {
            Log.Guard("starting", Start);
        }

        // Sends a shard's own thing, wherever the sidecar's overlay has it. Call it from an Initialize.
        public static void Watch<T>(Watched<T> own) where T : class, IEntity
        {
            Action add = () => Log.Guard("adding a thing", () => Add(own, null, options.HouseSweepSec));
            // ServUO initialises scripts in no set order.
            if (Sweepers.Count == 0)
                addOwnThings += add;
            else
                add();
        }

        public static void SweepNow() => Sweepers.ForEach(sweeper => sweeper.RequestWhole());

        private static void Add<T>(Watched<T> watched, Option enabled, Option pollSeconds) where T : class, IEntity
        {
            // Each one's sweeps would say that the other's things are gone.
            if (Sweepers.Any(sweeper => sweeper.Name == watched.Name))
                throw new ArgumentException($"Two things are named {watched.Name}.");
            Sweepers.Add(new Sweeper<T>(watched, enabled, pollSeconds, accounts, link));
        }

        private static void Start()
        {
            var settings = new Settings();
            LinkSettings linkSettings = settings.Link;
            options = linkSettings.Options;
            switchesSeen = WorldSwitches;
            link = new Link(linkSettings, Log.Write);
            // Whichever of these told a website a name, it must hear that the name is void.
            accounts = new AccountRemovals(
                () => options.Logins.On || settings.LinkUrl != null || Sweepers.Any(sweeper => sweeper.Sending), link);
            stock = new Stock(options);
            vendors = new Vendors(options, stock, accounts);
            Add(new Houses(), options.Houses, options.HouseSweepSec);
            Add(vendors, options.Vendors, options.VendorSweepSec);
            Add(new Boats(), options.Boats, options.HouseSweepSec);
            addOwnThings?.Invoke();
            logins = new Logins(options, accounts, link);

            EventSink.AccountLogin += e => Log.Guard("reporting a login", () => logins.OnAccountLogin(e));
            EventSink.GameLogin += e => Log.Guard("reporting a login", () => logins.OnGameLogin(e));
            EventSink.ItemDeleted += e => OnDeleted(e.Item);
            EventSink.MobileDeleted += e => OnDeleted(e.Mobile);
            EventSink.MobileDeleted += e => stock.Forget(e.Mobile as PlayerVendor);
            EventSink.BeforeWorldSave += e => Log.Guard("reporting a save", BeforeSave);
            EventSink.AfterWorldSave += e => Log.Guard("reporting a save", AfterSave);
            EventSink.Shutdown += e => Log.Guard("stopping", () => Stop(false));
            EventSink.Crashed += e => Log.Guard("stopping", () => Stop(true));
            CommandSystem.Register("Shardwire", AccessLevel.GameMaster, OnCommand);
            if (settings.LinkUrl != null)
            {
                linkCodes = new LinkCodes(settings.LinkUrl, accounts, link);
                linkCommand = new PlayerCommand(settings.LinkCommand, "link", "link their accounts", command => linkCodes.Give(command.Mobile));
            }
            questions = new Questions(accounts, Sweepers[0], link);
            notifyCommand = new PlayerCommand(settings.NotifyCommand, "notify", "see their warnings",
                command => questions.Ask(command.Mobile, notifyCommand.Typed, Game.TakeWords(command)));
            if (settings.Greet)
                EventSink.Login += e => Timer.DelayCall(GreetAfter, () => Log.Guard("greeting", () => questions.Ask(e.Mobile, notifyCommand.Typed, null)));

            Action tick = Tick;
            Timer.DelayCall(TickEvery, TickEvery, () => Log.Guard("sweeping", tick)).Priority = TimerPriority.TenMS;
            link.Start();
        }

        private static void Tick()
        {
            // After a new connection, the sidecar's picture may be wrong anywhere.
            long connects = link.Connects;
            if (connects != connectsSeen)
            {
                connectsSeen = connects;
                heartbeatDueMs = 0;
                SweepNow();
            }
            AnswerRequests();
            questions.Tick();
            SendHeartbeatIfDue();
            RunSlice();
            vendors.WatchDue();
        }

        private static int WorldSwitches =>
            options.Houses.Value | options.Vendors.Value << 1 | options.VendorItems.Value << 2 | options.VendorDetails.Value << 3 | options.Boats.Value << 4;

        // From the game thread, so that every frame after an answer obeys it.
        private static void AnswerRequests()
        {
            if (requestsAnswered == options.Requests)
                return;
            requestsAnswered++;
            link.Send(options.Write(Json.Begin("server.options")), FrameClass.Essential);
            heartbeatDueMs = 0;
            // What was off has not been watched, so the sidecar's picture of it is old.
            if (switchesSeen != WorldSwitches)
                SweepNow();
            switchesSeen = WorldSwitches;
        }

        private static void SendHeartbeatIfDue()
        {
            long dropped = link.Dropped;
            bool rose = dropped > dropsReported;
            // Drops are reported early only where there is room: in a full queue, each report would cause another.
            bool due = Uptime.ElapsedMilliseconds >= heartbeatDueMs || (rose && !link.Backlogged);
            if (!due || !link.Connected)
                return;
            heartbeatDueMs = Uptime.ElapsedMilliseconds + options.HeartbeatSec.Value * 1000L;
            Json.Begin("server.heartbeat")
                .Field("online", NetState.Instances.Count(state => state.Mobile != null))
                .Field("dropped", dropped)
                .Field("wordsProblem", stock.WordsProblem);
            link.Send(Json, FrameClass.State);
            dropsReported = dropped;
            // The sidecar doubts all that came before a rise in `dropped`, so a whole sweep must follow it.
            if (rose)
                SweepNow();
        }

        private static void RunSlice()
        {
            long nowMs = Uptime.ElapsedMilliseconds;
            double started = Uptime.Elapsed.TotalMilliseconds;
            double spent = 0;
            long frames = 0;
            // They step in turn, from one slice to the next, so none starves another.
            for (int idle = 0; idle < Sweepers.Count && spent < options.SliceMs.Value && frames < MaxFramesPerSlice;)
            {
                turn = (turn + 1) % Sweepers.Count;
                ISweeper sweeper = Sweepers[turn];
                long sentBefore = sweeper.Sent;
                idle = sweeper.Step(nowMs) ? 0 : idle + 1;
                frames += sweeper.Sent - sentBefore;
                if (idle == 0)
                    spent = Uptime.Elapsed.TotalMilliseconds - started;
            }
            if (spent > 0)
                Slices.Add(spent);
        }

        // Runs for every deletion in the game, so the usual case allocates nothing.
        private static void OnDeleted(IEntity entity)
        {
            try
            {
                foreach (ISweeper sweeper in Sweepers)
                    sweeper.OnDeleted(entity);
            }
            catch (Exception error)
            {
                Log.Fault("reporting a removal", error);
            }
        }

        private static void BeforeSave()
        {
            // After a long save, the sidecar would already have called these logins unconfirmed.
            logins.ReadVerdicts();
            link.Send(Json.Begin("server.save").Field("state", "begin"), FrameClass.Essential);
            // A save's garbage collections stop the link's threads too.
            link.Flush(SaveNoticeWait);
            accounts.BeforeSave();
        }

        private static void AfterSave()
        {
            link.Send(Json.Begin("server.save").Field("state", "end"), FrameClass.Essential);
            accounts.AfterSave();
        }

        private static void Stop(bool crashed)
        {
            // A writer of its own: a crash may come on any thread, in the middle of a frame.
            link.Send(new JsonWriter().Begin("server.shutdown").Field("crashed", crashed), FrameClass.Essential);
            link.Stop(LastWordsWait);
        }

        [Usage("Shardwire [link | notify WORDS]")]
        [Description("Shows the state of the link to the shardwire sidecar, or does what the players' commands do.")]
        private static void OnCommand(CommandEventArgs command)
        {
            Log.Guard("answering a command", () =>
            {
                if (linkCodes != null && command.ArgString.Trim().Equals("link", StringComparison.OrdinalIgnoreCase))
                {
                    linkCodes.Give(command.Mobile);
                    return;
                }
                if (command.ArgString.TrimStart().StartsWith("notify", StringComparison.OrdinalIgnoreCase))
                {
                    questions.Ask(command.Mobile, CommandSystem.Prefix + "Shardwire notify", Game.TakeWords(command).Skip(1).ToArray());
                    return;
                }
                foreach (string line in link.Describe().Split('\n'))
                    command.Mobile.SendMessage(line.TrimEnd());
                string watching = string.Join(", ", Sweepers.Select(sweeper => sweeper.Known + " " + sweeper.Name));
                command.Mobile.SendMessage($"Watching {watching}; {Log.Faults} faults.");
                foreach (ISweeper unwanted in Sweepers.Where(sweeper => link.Connected && !link.Wants(sweeper.Name)))
                    command.Mobile.SendMessage($"No {unwanted.Name} are sent: the sidecar's overlay has no such thing.");
                command.Mobile.SendMessage(stock.Status);
                command.Mobile.SendMessage(linkCommand?.Status ?? "Players cannot link: Config/Shardwire.cfg has no LinkUrl.");
                command.Mobile.SendMessage(notifyCommand.Status);
                command.Mobile.SendMessage($"99% of sweep slices took at most {Slices.Percentile(99):F2} ms.");
            });
        }
    }
}
