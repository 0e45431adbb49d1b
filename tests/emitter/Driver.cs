using System;
using System.Collections.Concurrent;
using System.Diagnostics;
using System.Globalization;
using System.Linq;
using System.Threading;

namespace Shardwire.Tests
{
    /// <summary>
    /// Plays the game thread for test_emitter.py: a command a line in, a JSON answer a line out.
    /// Arguments: HOST PORT SHARD TOKEN QUEUE_BYTES CULTURE.
    /// </summary>
    internal static class Driver
    {
        private static readonly JsonWriter Frame = new JsonWriter();
        private static readonly ConcurrentQueue<string> Log = new ConcurrentQueue<string>();
        private static Link _link;
        private static long _logins;

        private static void Main(string[] arguments)
        {
            var culture = new CultureInfo(arguments[5]);
            CultureInfo.DefaultThreadCurrentCulture = Thread.CurrentThread.CurrentCulture = culture;
            var settings = new LinkSettings
            {
                Host = arguments[0],
                Port = (int)Number(arguments[1]),
                Shard = arguments[2],
                Token = arguments[3],
                QueueBytes = Number(arguments[4])
            };
            _link = new Link(settings, Log.Enqueue);
            _link.Start();
            for (string line; (line = Console.ReadLine()) != null;)
                Console.WriteLine(Run(line.Split(' ')));
        }

        private static string Run(string[] words)
        {
            switch (words[0])
            {
                case "status": return Status();
                case "play": return Play(Number(words[1]), Number(words[2]));
                case "text": return Send(Frame.Begin("test.text").Field("text", FromHex(words[1])));
                case "values": return Send(Values());
                case "items": return Send(Items(Number(words[1])));
                case "unbalanced": return Send(Frame.Begin("test.open").BeginArray("items"));
                case "fingerprint": return Fingerprint(FromHex(words[1]));
                case "reply": return ReadReply(FromHex(words[1]), words.Skip(2).ToArray());
                case "flush": return Seconds(_link.Flush, Number(words[1]));
                case "stop": return Seconds(_link.Stop, Number(words[1]));
                default: throw new ArgumentException(words[0]);
            }
        }

        private static string Status()
        {
            return FormattableString.Invariant(
                $@"{{""connected"":{Json(_link.Connected)},""backlogged"":{Json(_link.Backlogged)},
                ""dropped"":{_link.Dropped},""connects"":{_link.Connects},""heap"":{GC.GetTotalMemory(true)},
                ""describe"":{Json(_link.Describe())},""log"":[{string.Join(",", Log.Select(Json))}]}}")
                .Replace("\n", "");
        }

        // Each round is some houses and one login. Answers with a Send's 99th percentile, in ms.
        private static string Play(long rounds, long housesPerRound)
        {
            var ticks = new long[rounds * (housesPerRound + 1)];
            for (int i = 0; i < ticks.Length; i++)
            {
                bool isLogin = i % (housesPerRound + 1) == housesPerRound;
                if (isLogin)
                    Frame.Begin("account.login.result").Field("acct", "player" + ++_logins).Field("accepted", true);
                else
                    Frame.Begin("house.decay").Serial("serial", i).Field("stage", "Fairly").Field("name", new string('h', 200));
                long before = Stopwatch.GetTimestamp();
                _link.Send(Frame, isLogin ? FrameClass.Essential : FrameClass.State);
                ticks[i] = Stopwatch.GetTimestamp() - before;
            }
            Array.Sort(ticks);
            return FormattableString.Invariant($"{ticks[ticks.Length * 99 / 100] * 1000.0 / Stopwatch.Frequency}");
        }

        private static JsonWriter Values()
        {
            var noon = new DateTime(2026, 9, 1, 12, 3, 4, 56);
            return Frame.Begin("test.values")
                .Field("least", long.MinValue).Field("most", long.MaxValue).Field("zero", 0).Field("minus", -1234567)
                .Field("no", false).Field("absent", null)
                .Field("unspecified", noon)
                .Field("utc", DateTime.SpecifyKind(noon, DateTimeKind.Utc))
                .Field("local", DateTime.SpecifyKind(noon, DateTimeKind.Local))
                .Field("never", DateTime.MinValue).Field("last", DateTime.MaxValue)
                .Serial("serial", 0x1A2B3).Serial("negative", -1)
                .BeginObject("nested").BeginArray("none").EndArray()
                .BeginArray("two").BeginObject().EndObject().BeginObject().Field("a", 1).EndObject().EndArray()
                .EndObject().Field("yes", true);
        }

        // Each item takes 256 bytes, with its comma.
        private static JsonWriter Items(long count)
        {
            Frame.Begin("test.items").BeginArray("items");
            for (long i = 0; i < count; i++)
                Frame.BeginObject().Field("name", new string('i', 244)).EndObject();
            return Frame.EndArray();
        }

        private static string Fingerprint(string text)
        {
            return Frame.Begin("test.text").Field("text", text).Fingerprint().ToString(CultureInfo.InvariantCulture);
        }

        private static string ReadReply(string line, string[] path)
        {
            try
            {
                Reply holder = path.Take(path.Length - 1).Aggregate(Reply.Parse(line), (reply, name) => reply.Object(name));
                return Json(holder.Text(path.Last()) ?? "absent");
            }
            catch (System.IO.InvalidDataException)
            {
                return Json("invalid");
            }
        }

        private static string Seconds(Action<TimeSpan> wait, long most)
        {
            Stopwatch waited = Stopwatch.StartNew();
            wait(TimeSpan.FromSeconds(most));
            return FormattableString.Invariant($"{waited.Elapsed.TotalSeconds}");
        }

        private static string Send(JsonWriter frame) => Json(_link.Send(frame, FrameClass.Essential));

        private static long Number(string text) => long.Parse(text, CultureInfo.InvariantCulture);

        // Four digits a UTF-16 unit, so that half a surrogate pair arrives as it is.
        private static string FromHex(string hex)
        {
            return new string(Enumerable.Range(0, hex.Length / 4)
                .Select(i => (char)Convert.ToUInt16(hex.Substring(4 * i, 4), 16)).ToArray());
        }

        private static string Json(bool value) => value ? "true" : "false";

        private static string Json(string text) => "\"" + string.Concat(text.Select(unit => $"\\u{(int)unit:x4}")) + "\"";
    }
}
