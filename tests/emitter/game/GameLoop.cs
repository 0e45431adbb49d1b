using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;
using System.Threading;

namespace Shardwire.Tests
{
    /// <summary>
    /// Runs the stand-in for test_emitter_game.py. A line in is TARGET, MEMBER and arguments, separated
    /// by tabs, and a line out is the result. TARGET is a class, or an object that "new" returned.
    /// </summary>
    internal static class GameLoop
    {
        private static readonly Dictionary<string, object> Objects = new Dictionary<string, object>();

        private static void Main()
        {
            TextWriter replies = Console.Out;
            Console.SetOut(Console.Error);
            var requests = new BlockingCollection<string>();
            new Thread(() =>
            {
                for (string line; (line = Console.ReadLine()) != null;)
                    requests.Add(line);
                requests.CompleteAdding();
            }) { IsBackground = true }.Start();

            while (!requests.IsCompleted)
            {
                string request;
                if (requests.TryTake(out request, 5))
                    replies.WriteLine(Run(request.Split('\t').Select(Regex.Unescape).ToArray()));
                Server.Timer.RunDue();
            }
        }

        private static object Run(string[] words)
        {
            object target;
            Type type = Objects.TryGetValue(words[0], out target)
                ? target.GetType()
                : Assembly.GetExecutingAssembly().GetTypes().Single(known => known.Name == words[0]);
            string[] values = words.Skip(2).ToArray();
            if (words[1] == "new")
            {
                ConstructorInfo constructor = type.GetConstructors().Single(one => one.GetParameters().Length == values.Length);
                return Keep(constructor.Invoke(Parse(values, constructor)));
            }
            MethodInfo method = type.GetMethod(words[1]) ?? type.GetMethod((values.Any() ? "set_" : "get_") + words[1]);
            return method.Invoke(target, Parse(values, method));
        }

        private static string Keep(object made)
        {
            string name = made is Server.IEntity ? made.ToString() : "object" + Objects.Count;
            Objects[name] = made;
            return name;
        }

        private static object[] Parse(string[] values, MethodBase method) =>
            method.GetParameters().Select((parameter, i) => Parse(values[i], parameter.ParameterType)).ToArray();

        private static object Parse(string value, Type type)
        {
            if (type.IsEnum)
                return Enum.Parse(type, value);
            // As from a save: UTC, but with no Kind.
            if (type == typeof(DateTime))
                return DateTimeOffset.Parse(value, CultureInfo.InvariantCulture).DateTime;
            if (type.IsPrimitive || type == typeof(string))
                return Convert.ChangeType(value, type, CultureInfo.InvariantCulture);
            return value == "None" ? null : Objects[value];
        }
    }
}
