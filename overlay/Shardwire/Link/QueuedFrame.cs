using System;
using System.IO;
using System.Text;

namespace Shardwire
{
    /// <summary>A frame whose outermost object is closed only as it is written out.</summary>
    internal sealed class QueuedFrame
    {
        // Leaves room for seq, t and the closing brace.
        public const int MaxBodyBytes = Protocol.MaxFrameBytes - 48;

        // This object, its array's header and its list node, in a 64-bit process.
        private const int OverheadBytes = 152;

        private readonly byte[] _body;
        private readonly long _unixMilliseconds = DateTimeOffset.UtcNow.ToUnixTimeMilliseconds();

        public QueuedFrame(byte[] body, FrameClass frameClass, string thing = null)
        {
            _body = body;
            Class = frameClass;
            Thing = thing;
        }

        public FrameClass Class { get; }

        /// <summary>The watched thing that it is about, if any.</summary>
        public string Thing { get; }

        /// <summary>Stays 0 for a hello or an ask, which have none.</summary>
        public long Seq { get; set; }

        public long Cost => _body.Length + OverheadBytes;

        public void WriteLine(Stream output)
        {
            string seq = Seq == 0 ? "" : FormattableString.Invariant($",\"seq\":{Seq}");
            string time = FormattableString.Invariant($",\"t\":{_unixMilliseconds}");
            byte[] ending = Encoding.ASCII.GetBytes(seq + time + "}\n");
            output.Write(_body, 0, _body.Length);
            output.Write(ending, 0, ending.Length);
        }
    }
}
