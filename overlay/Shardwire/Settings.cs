using System;
using System.Globalization;
using System.IO;
using System.Linq;
using Server;
using Server.Commands;

namespace Shardwire
{
    // Config/Shardwire.cfg. ServUO's own typed readers take a bad value for the default, in silence.
    internal sealed class Settings
    {
        public readonly LinkSettings Link = new LinkSettings
        {
            Host = Text("Host", "127.0.0.1"),
            Port = Number("Port", 7788, 1, 65535),
            Shard = Text("Shard", "shard"),
            Token = Text("Token", null),
            QueueBytes = Number("QueueMegabytes", 32, 1, 1024) * 1024L * 1024L
        };

        // Null where players do not link.
        public readonly string LinkUrl = Text("LinkUrl", null);
        public readonly string LinkCommand = CommandName("LinkCommand", "link");
        public readonly string NotifyCommand = CommandName("NotifyCommand", "notify");
        public readonly bool Greet = Flag("Greet", true);

        public Settings()
        {
            string folder = Path.Combine(Core.BaseDirectory, "Config");
            Link.Options = new Options(values => ConfigFile.Update(folder, values), Log.Write);
            foreach (Option option in Link.Options.All)
            {
                option.Value = option.IsSwitch
                    ? (Flag(option.ConfigKey, option.On) ? 1 : 0)
                    : Number(option.ConfigKey, option.Value, option.Least, option.Most);
            }
        }

        private static string Text(string key, string fallback)
        {
            string text = (Config.Get("Shardwire." + key, "") ?? "").Trim().Trim('"');
            return text.Length == 0 ? fallback : text;
        }

        // People write a command as they type it, with its prefix.
        private static string CommandName(string key, string fallback)
        {
            string text = Text(key, fallback);
            string name = text.TrimStart(CommandSystem.Prefix.ToCharArray());
            return name.Length > 0 && !name.Any(char.IsWhiteSpace) ? name : Complain(key, text, "one word", fallback);
        }

        private static int Number(string key, int fallback, int least, int most)
        {
            string text = Text(key, null);
            int number;
            if (int.TryParse(text, NumberStyles.Integer, CultureInfo.InvariantCulture, out number) &&
                number >= least && number <= most)
            {
                return number;
            }
            return Complain(key, text, "a whole number from " + least + " to " + most, fallback);
        }

        private static bool Flag(string key, bool fallback)
        {
            string text = Text(key, null);
            if (text == null)
                return fallback;
            switch (text.ToLowerInvariant())
            {
                case "true": case "yes": case "on": case "1":
                    return true;
                case "false": case "no": case "off": case "0":
                    return false;
                default:
                    // These switch personal data on, so doubt means off.
                    return Complain(key, text, "true or false", false);
            }
        }

        private static T Complain<T>(string key, string text, string expected, T used)
        {
            if (text != null)
                Log.Write($"Config/Shardwire.cfg: {key}={text} is not {expected}; using {used}.");
            return used;
        }
    }
}
