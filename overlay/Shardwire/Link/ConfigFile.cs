using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;

namespace Shardwire
{
    /// <summary>Changes values in Config/Shardwire.cfg, and leaves every other line as it is.</summary>
    public static class ConfigFile
    {
        public static void Update(string folder, IDictionary<string, string> values)
        {
            string path = Directory.GetFiles(folder)
                .FirstOrDefault(file => Same(Path.GetFileName(file), "Shardwire.cfg")) ?? Path.Combine(folder, "Shardwire.cfg");
            string text = File.Exists(path) ? File.ReadAllText(path) : "";
            string newline = text.Contains("\r\n") ? "\r\n" : "\n";
            List<string> lines = text.TrimEnd().Split(new[] { "\r\n", "\n" }, StringSplitOptions.None).ToList();
            foreach (KeyValuePair<string, string> value in values)
            {
                Predicate<string> sets = line => Same(line.Split('=')[0].Trim().TrimStart('@').Trim(), value.Key);
                int first = lines.FindIndex(sets);
                lines.RemoveAll(sets);
                lines.Insert(first < 0 ? lines.Count : first, value.Key + "=" + value.Value);
            }

            // Over the old bytes, never through an empty file: the file keeps its permissions, since it
            // may hold the token, and a crash cannot leave the shard with no settings.
            byte[] bytes = Encoding.UTF8.GetBytes(string.Join(newline, lines) + newline);
            using (var file = new FileStream(path, FileMode.OpenOrCreate, FileAccess.Write))
            {
                file.Write(bytes, 0, bytes.Length);
                file.SetLength(bytes.Length);
                file.Flush(true);
            }
        }

        private static bool Same(string a, string b) => string.Equals(a, b, StringComparison.OrdinalIgnoreCase);
    }
}
