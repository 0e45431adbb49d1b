using System;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Reflection;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;
using Server;

namespace ShardwireTests
{
    // Lets the tests call the public methods of Commands on the game thread.
    // A request is a line of tab-separated words with backslash escapes: the method, then its
    // arguments. The reply is a line: "ok" or "error", a tab, and URL-escaped text.
    public static class Channel
    {
        public static void Initialize()
        {
            // Ending this thread at a stop can count as a crash, and a restarted copy would take the shard's name.
            typeof(Server.Misc.CrashGuard).GetField("RestartServer", BindingFlags.NonPublic | BindingFlags.Static).SetValue(null, false);
            EventSink.ServerStarted += () => new Thread(Serve) { IsBackground = true }.Start();
        }

        public static object Parse(string word, Type type)
        {
            if (typeof(IEntity).IsAssignableFrom(type))
                return World.FindEntity(ToSerial(Convert.ToInt32(word, 16)));
            if (type.IsEnum)
                return Enum.Parse(type, word);
            if (type == typeof(DateTime))
                return DateTimeOffset.Parse(word, CultureInfo.InvariantCulture).UtcDateTime;
            return Convert.ChangeType(word, type, CultureInfo.InvariantCulture);
        }

        // p58-wip has no cast from a number, and the other branches hide the constructor.
        public static Serial ToSerial(int value)
        {
            const BindingFlags anyAccess = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
            return (Serial)Activator.CreateInstance(typeof(Serial), anyAccess, null, new object[] { value }, null);
        }

        private static string Format(object value)
        {
            if (value is IEntity)
                return "0x" + ((IEntity)value).Serial.Value.ToString("X8");
            if (value is DateTime)
                return ((DateTime)value).ToString("s", CultureInfo.InvariantCulture) + "+00:00";
            return Convert.ToString(value, CultureInfo.InvariantCulture);
        }

        private static void Serve()
        {
            var listener = new TcpListener(IPAddress.Loopback, 0);
            listener.Start();
            Console.WriteLine("Test channel on port {0}.", ((IPEndPoint)listener.LocalEndpoint).Port);

            using (var stream = listener.AcceptTcpClient().GetStream())
            {
                var requests = new StreamReader(stream);
                var replies = new StreamWriter(stream) { AutoFlush = true };
                for (string line; (line = requests.ReadLine()) != null;)
                {
                    var words = line.Split('\t').Select(Regex.Unescape).ToArray();
                    var reply = new TaskCompletionSource<string>();
                    Server.Timer.DelayCall(TimeSpan.Zero, () => reply.SetResult(Run(words)));
                    replies.WriteLine(reply.Task.Result);
                }
            }
        }

        private static string Run(string[] words)
        {
            try
            {
                var method = typeof(Commands).GetMethod(words[0]);
                var arguments = method.GetParameters()
                    .Select((parameter, i) => Parse(words[i + 1], parameter.ParameterType));
                return "ok\t" + Uri.EscapeDataString(Format(method.Invoke(null, arguments.ToArray())));
            }
            catch (Exception error)
            {
                return "error\t" + Uri.EscapeDataString(error.ToString());
            }
        }
    }
}
