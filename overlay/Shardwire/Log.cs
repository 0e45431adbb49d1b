using System;

namespace Shardwire
{
    // The shard's console, and the fence that keeps our exceptions out of the game.
    internal static class Log
    {
        private static readonly TimeSpan FaultInterval = TimeSpan.FromMinutes(5);
        private static DateTime nextFaultAt;

        public static long Faults { get; private set; }

        public static void Write(string message)
        {
            Console.WriteLine("Shardwire: " + message);
        }

        public static void Guard(string doing, Action action)
        {
            try
            {
                action();
            }
            catch (Exception error)
            {
                Fault(doing, error);
            }
        }

        public static void Fault(string doing, Exception error)
        {
            Faults++;
            if (DateTime.UtcNow < nextFaultAt)
                return;
            nextFaultAt = DateTime.UtcNow + FaultInterval;
            Write($"fault {Faults} while {doing}; the game is not affected. {error}");
        }
    }
}
