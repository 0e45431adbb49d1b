using System;

namespace Shardwire
{
    // How long the latest sweep slices held the game thread.
    public sealed class SliceTimes
    {
        private readonly double[] latest = new double[16384];
        private long total;

        public int Count => (int)Math.Min(total, latest.Length);

        public void Add(double milliseconds)
        {
            latest[total++ % latest.Length] = milliseconds;
        }

        public void Reset()
        {
            total = 0;
        }

        // In milliseconds; `percent` runs from 0 to 100.
        public double Percentile(double percent)
        {
            if (Count == 0)
                return 0;
            var sorted = new double[Count];
            Array.Copy(latest, sorted, sorted.Length);
            Array.Sort(sorted);
            return sorted[Math.Max(0, (int)Math.Ceiling(percent / 100 * sorted.Length) - 1)];
        }
    }
}
