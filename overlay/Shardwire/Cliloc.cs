using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;

namespace Shardwire
{
    // The client's table of texts. The server knows most names only by their numbers in it.
    internal sealed class Cliloc
    {
        // Far more than is sent of a text. It bounds the work on a line, whatever the file holds.
        public const int MaxTextBytes = 2048;

        private const string FileName = "Cliloc.enu";
        private const string Cure = "Copy " + FileName + " from a game client into the shard's Data folder, and restart the shard.";
        private const int MaxFileBytes = 16 * 1024 * 1024;
        private const int HeaderBytes = 6;
        // A number, a flag and a length come before each text.
        private const int EntryHeaderBytes = 7;

        // Texts stay in the file's bytes: as 100,000 strings they would burden every full collection.
        private readonly byte[] file;
        // Each text's number above its start, sorted. A file could make a hash table slow.
        private readonly long[] entries;
        private readonly StringBuilder scratch = new StringBuilder();

        // Reads the first such file in these folders. A failure is told by Status, and never thrown.
        public Cliloc(IEnumerable<string> folders)
        {
            string path = null;
            try
            {
                path = folders.Where(Directory.Exists).SelectMany(Directory.GetFiles).FirstOrDefault(IsCliloc);
                if (path == null)
                    throw new InvalidDataException("it is in neither the shard's Data folder nor the client's folder");
                byte[] bytes = Read(path);
                if (CompressedCliloc.Is(bytes))
                    bytes = CompressedCliloc.Expand(bytes);
                entries = Index(bytes);
                file = bytes;
                Status = $"Item titles come from {path}.";
            }
            catch (Exception error)
            {
                Status = Explain(path ?? FileName, error.Message.TrimEnd('.'));
                Problem = Explain(FileName, error is InvalidDataException ? error.Message : "the system does not let the shard open it");
            }
        }

        public bool Loaded => file != null;
        public string Status { get; }
        // A failure's Status without its paths, which could be of any length. Null if there was none.
        public string Problem { get; }

        // Arguments are separated by tabs, and #123 names another text. Null where a text is missing.
        public string Format(int number, string arguments)
        {
            string template = Find(number);
            if (template == null || template.IndexOf('~') < 0)
                return template;
            string[] values = arguments.TrimStart('\t').Split('\t');
            for (int i = 0; i < values.Length; i++)
            {
                int named;
                if (!values[i].StartsWith("#", StringComparison.Ordinal) || !TryNumber(values[i].Substring(1), out named))
                    continue;
                string text = Find(named);
                if (text == null)
                    return null;
                values[i] = Fill(text, new string[0]);
            }
            return Fill(template, values);
        }

        private string Find(int number)
        {
            if (!Loaded)
                return null;
            // No text starts this late, so the search ends just past the last entry of this number.
            int at = ~Array.BinarySearch(entries, (long)number << 32 | uint.MaxValue) - 1;
            if (at < 0 || entries[at] >> 32 != number)
                return null;
            int start = (int)entries[at];
            return Encoding.UTF8.GetString(file, start, Math.Min((int)BitConverter.ToUInt16(file, start - 2), MaxTextBytes));
        }

        // A gap is written ~1_NAME~ or ~1~. Values are not searched for gaps, since players write some.
        private string Fill(string template, string[] values)
        {
            var text = scratch.Clear();
            for (int at = 0; at < template.Length && text.Length < MaxTextBytes; at++)
            {
                int end = template[at] == '~' ? template.IndexOf('~', at + 1) : -1;
                int place = 0;
                for (int digit = at + 1; digit < end && place < 100 && char.IsDigit(template[digit]); digit++)
                    place = place * 10 + template[digit] - '0';
                if (place == 0)
                {
                    text.Append(template[at]);
                    continue;
                }
                if (place <= values.Length)
                    text.Append(values[place - 1]);
                at = end;
            }
            return text.ToString();
        }

        private static bool TryNumber(string text, out int number) =>
            int.TryParse(text, NumberStyles.None, CultureInfo.InvariantCulture, out number);

        // Clients spell it in either case, which matters on Linux.
        private static bool IsCliloc(string path) =>
            FileName.Equals(Path.GetFileName(path), StringComparison.OrdinalIgnoreCase);

        private static string Explain(string name, string cause) =>
            $"Items have class names for titles and no properties, because {name} cannot be read: {cause}. {Cure}";

        private static byte[] Read(string path)
        {
            // A pipe has no length either, and opening one would wait for good.
            if (new FileInfo(path).Length == 0)
                return new byte[0];
            using (var reader = new BinaryReader(File.OpenRead(path)))
            {
                long length = reader.BaseStream.Length;
                if (length > MaxFileBytes)
                    throw new InvalidDataException("it is larger than 16 MiB");
                return reader.ReadBytes((int)length);
            }
        }

        private static long[] Index(byte[] bytes)
        {
            var found = new List<long>();
            int at = HeaderBytes;
            while (at + EntryHeaderBytes <= bytes.Length)
            {
                int start = at + EntryHeaderBytes;
                found.Add((long)BitConverter.ToInt32(bytes, at) << 32 | (uint)start);
                at = start + BitConverter.ToUInt16(bytes, start - 2);
            }
            if (at != bytes.Length || found.Count == 0)
                throw new InvalidDataException("it is damaged");
            found.Sort();
            return found.ToArray();
        }
    }
}
