namespace Shardwire
{
    public static class Protocol
    {
        public const int Version = 5;
        public const int MaxFrameBytes = 512 * 1024;
    }

    /// <summary>Decides which frames give way when the queue is full.</summary>
    public enum FrameClass
    {
        /// <summary>The next sweep restores it, so it gives way first.</summary>
        State,

        /// <summary>Happens once, such as a login or a removal.</summary>
        Essential
    }
}
