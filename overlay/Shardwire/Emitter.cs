using System;
using System.Diagnostics;
using System.Linq;
using Server;
using Server.Commands;
using Server.Mobiles;
using Server.Multis;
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
        private static readonly Stopwatch Uptime = Stopwatch.StartNew();
        private static readonly JsonWriter Json = new JsonWriter();

        private static Options options;
        private static Link link;
        private static Stock stock;
        private static Sweeper houses;
        private static Sweeper vendors;
        private static Vendors vendorFacts;
        private static AccountRemovals accounts;
        private static Logins logins;
        private static LinkCodes linkCodes;
        private static LinkCommand linkCommand;
        private static long connectsSeen;
        private static long dropsReported;
        private static long requestsAnswered;
        private static int switchesSeen;
        private static long heartbeatDueMs;

        public static SliceTimes Slices { get; } = new SliceTimes();

        // ServUO calls this once the world is loaded.
        public static void Initialize()
        {
            Log.Guard("starting", Start);
        }

        public static void SweepNow()
        {
            houses.RequestWhole();
            vendors.RequestWhole();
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
                () => options.Logins.On || options.Houses.On || options.Vendors.On || settings.LinkUrl != null, link);
            houses = new Sweeper(new Houses(options), accounts, link);
            stock = new Stock(options);
            vendorFacts = new Vendors(options, stock, accounts);
            vendors = new Sweeper(vendorFacts, accounts, link);
            houses.RememberAll();
            vendors.RememberAll();
            logins = new Logins(options, accounts, link);

            EventSink.AccountLogin += e => Log.Guard("reporting a login", () => logins.OnAccountLogin(e));
            EventSink.GameLogin += e => Log.Guard("reporting a login", () => logins.OnGameLogin(e));
            EventSink.ItemDeleted += e => OnDeleted(houses, e.Item as BaseHouse);
            EventSink.MobileDeleted += e => OnDeleted(vendors, e.Mobile as PlayerVendor);
            EventSink.MobileDeleted += e => stock.Forget(e.Mobile as PlayerVendor);
            EventSink.BeforeWorldSave += e => Log.Guard("reporting a save", BeforeSave);
            EventSink.AfterWorldSave += e => Log.Guard("reporting a save", AfterSave);
            EventSink.Shutdown += e => Log.Guard("stopping", () => Stop(false));
            EventSink.Crashed += e => Log.Guard("stopping", () => Stop(true));
            CommandSystem.Register("Shardwire", AccessLevel.GameMaster, OnCommand);
            if (settings.LinkUrl != null)
            {
                linkCodes = new LinkCodes(settings.LinkUrl, accounts, link);
                linkCommand = new LinkCommand(settings.LinkCommand, linkCodes);
                // Timers first run when every script has been initialised.
                Timer.DelayCall(TimeSpan.Zero, () => Log.Guard("adding the link command", linkCommand.Register));
            }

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
            SendHeartbeatIfDue();
            RunSlice();
            vendorFacts.WatchDue();
        }

        private static int WorldSwitches => options.Houses.Value | options.Vendors.Value << 1 | options.VendorItems.Value << 2 | options.VendorDetails.Value << 3;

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
                .Field("dropped", dropped);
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
            long sentLimit = houses.Sent + vendors.Sent + MaxFramesPerSlice;
            // Both step each turn, so neither kind starves the other.
            while (spent < options.SliceMs.Value && houses.Sent + vendors.Sent < sentLimit &&
                   (houses.Step(nowMs) | vendors.Step(nowMs)))
            {
                spent = Uptime.Elapsed.TotalMilliseconds - started;
            }
            if (spent > 0)
                Slices.Add(spent);
        }

        // Runs for every deletion in the game, so the usual case allocates nothing.
        private static void OnDeleted(Sweeper sweeper, IEntity entity)
        {
            try
            {
                if (entity != null)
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

        [Usage("Shardwire [link]")]
        [Description("Shows the state of the link to the shardwire sidecar, or gives you a code for the website.")]
        private static void OnCommand(CommandEventArgs command)
        {
            Log.Guard("answering a command", () =>
            {
                if (linkCodes != null && command.ArgString.Trim().Equals("link", StringComparison.OrdinalIgnoreCase))
                {
                    linkCodes.Give(command.Mobile);
                    return;
                }
                foreach (string line in link.Describe().Split('\n'))
                    command.Mobile.SendMessage(line.TrimEnd());
                command.Mobile.SendMessage($"Watching {houses.Known} houses and {vendors.Known} vendors; {Log.Faults} faults.");
                command.Mobile.SendMessage(stock.Status);
                command.Mobile.SendMessage(linkCommand?.Status ?? "Players cannot link: Config/Shardwire.cfg has no LinkUrl.");
                command.Mobile.SendMessage($"99% of sweep slices took at most {Slices.Percentile(99):F2} ms.");
            });
        }
    }
}
