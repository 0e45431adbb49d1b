using System;
using System.IO;
using System.Linq;

namespace Shardwire
{
    // Turns the Cliloc.enu of newer clients into the ordinary file. Both of its steps take one pass.
    internal static class CompressedCliloc
    {
        private const uint LengthMask = 0x8E2C9A3D;
        private const int LengthBytes = 4;
        private const int Values = 256;
        private const int CountsBytes = 4 * Values;

        // The top byte of a length is zero, so the mask shows there.
        public static bool Is(byte[] file) => file.Length >= LengthBytes && file[3] == LengthMask >> 24;

        public static byte[] Expand(byte[] file)
        {
            int length = (int)(BitConverter.ToUInt32(file, 0) ^ LengthMask);
            // The coding shortens nothing, so a small file cannot ask for much work or memory.
            Require(length <= file.Length - LengthBytes - CountsBytes);
            byte[] table = Enumerable.Range(0, Values).Select(value => (byte)value).ToArray();
            byte[] head = UndoMoveToFront(file, LengthBytes, CountsBytes, table);
            int[] counts = Enumerable.Range(0, Values).Select(value => BitConverter.ToInt32(head, 4 * value)).ToArray();
            Require(counts.Min() >= 0 && counts.Sum(count => (long)count) == length);
            return Interleave(UndoMoveToFront(file, LengthBytes + CountsBytes, length, table), counts);
        }

        private static byte[] UndoMoveToFront(byte[] file, int start, int length, byte[] table)
        {
            var plain = new byte[length];
            for (int at = 0; at < length; at++)
            {
                int place = file[start + at];
                plain[at] = table[place];
                Buffer.BlockCopy(table, 0, table, 1, place);
                table[0] = plain[at];
            }
            return plain;
        }

        // Each value has a run, which tells where in the queue it waits for its next turn.
        private static byte[] Interleave(byte[] runs, int[] counts)
        {
            var queue = new byte[Values];
            var next = new int[Values];
            int start = 0;
            // This sort is stable, so the lower value comes first in a tie.
            foreach (int value in Enumerable.Range(0, Values).Where(one => counts[one] > 0).OrderByDescending(one => counts[one]))
            {
                queue[runs[start]] = (byte)value;
                next[value] = start + 1;
                start += counts[value];
            }

            var plain = new byte[runs.Length];
            for (int at = 0; at < plain.Length; at++)
            {
                byte value = plain[at] = queue[0];
                Require(--counts[value] >= 0);
                int place = counts[value] > 0 ? runs[next[value]++] : Values - 1;
                Buffer.BlockCopy(queue, 1, queue, 0, place);
                queue[place] = value;
            }
            return plain;
        }

        private static void Require(bool sound)
        {
            if (!sound)
                throw new InvalidDataException("it is damaged, or compressed in an unknown way");
        }
    }
}
