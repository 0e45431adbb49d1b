namespace Shardwire
{
    public sealed class LinkSettings
    {
        public string Host { get; set; } = "127.0.0.1";
        public int Port { get; set; } = 7788;
        public string Shard { get; set; } = "shard";

        /// <summary>Null or empty where the sidecar asks for none.</summary>
        public string Token { get; set; }

        /// <summary>Null for an emitter that has none.</summary>
        public Options Options { get; set; }

        public long QueueBytes { get; set; } = 32 * 1024 * 1024;
    }
}
