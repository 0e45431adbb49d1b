using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;
using Server;

namespace Shardwire
{
    // One line of what a single click shows, read from the packets that a client would get.
    internal struct Label
    {
        // Numbers in Cliloc.enu.
        private const int Unidentified = 1038000;
        private const int NamedAlready = 1041000;
        private const int CraftedBy = 1050043;

        // Zero where the game sent words.
        public int Number;
        // Null where Cliloc.enu lacks the text.
        public string Text;

        public static List<Label> Of(Item item, Cliloc cliloc)
        {
            var labels = new List<Label>();
            foreach (byte[] packet in Onlooker.Click(item))
            {
                if (packet[0] == 0xBF && Short(packet, 3) == 0x10)
                    ReadEquipment(packet, cliloc, labels);
                else if (packet.Length > 44 && Int(packet, 3) == item.Serial.Value)
                    ReadMessage(packet, cliloc, labels);
            }
            return labels;
        }

        private static void ReadMessage(byte[] packet, Cliloc cliloc, List<Label> labels)
        {
            int number = Int(packet, 14);
            switch (packet[0])
            {
                case 0x1C:
                    labels.Add(new Label { Text = Rest(packet, 44, Encoding.ASCII) });
                    break;
                case 0xAE:
                    labels.Add(new Label { Text = Rest(packet, 48, Encoding.BigEndianUnicode) });
                    break;
                case 0xC1:
                    labels.Add(new Label { Number = number, Text = cliloc.Format(number, Rest(packet, 48, Encoding.Unicode)) });
                    break;
                case 0xCC:
                    string affix = Rest(packet, 49, Encoding.ASCII);
                    string text = cliloc.Format(number, Rest(packet, 50 + affix.Length, Encoding.BigEndianUnicode));
                    bool affixFirst = (packet[18] & 1) != 0;
                    labels.Add(new Label { Number = number, Text = text == null ? null : affixFirst ? affix + text : text + affix });
                    break;
            }
        }

        // The item's name, then its maker after -3, a bare -4 if unidentified, and words with their charges until -1.
        private static void ReadEquipment(byte[] packet, Cliloc cliloc, List<Label> labels)
        {
            int name = Int(packet, 9);
            if (name != NamedAlready)
                labels.Add(new Label { Number = name, Text = cliloc.Format(name, "") });
            for (int at = 13; at + 6 <= packet.Length;)
            {
                int number = Int(packet, at);
                int count = Short(packet, at + 4);
                string text = cliloc.Format(number == -4 ? Unidentified : number, "");
                at += number == -4 ? 4 : 6;
                if (number == -3)
                {
                    text = cliloc.Format(CraftedBy, Encoding.ASCII.GetString(packet, at, count));
                    at += count;
                }
                else if (number > 0 && count >= 0 && text != null)
                {
                    text += ": " + count.ToString(CultureInfo.InvariantCulture);
                }
                labels.Add(new Label { Number = number, Text = text });
            }
        }

        private static int Short(byte[] packet, int at) => (short)(packet[at] << 8 | packet[at + 1]);

        private static int Int(byte[] packet, int at) => Short(packet, at) << 16 | Short(packet, at + 2) & 0xFFFF;

        private static string Rest(byte[] packet, int at, Encoding encoding) =>
            encoding.GetString(packet, at, Math.Min(packet.Length - at, Cliloc.MaxTextBytes)).Split('\0')[0];
    }
}
