using Server.Engines.SeasonalEvents;

namespace ShardwireTests
{
    public static class Seasons
    {
        // A minute after a saved world has booted, Rising Tide looks for open sea until it finds some.
        // A shard with no map files has none, so its game thread would hang.
        public static void Initialize()
        {
            SeasonalEventSystem.Entries.Find(entry => entry.EventType == EventType.RisingTide).Status = EventStatus.Inactive;
        }
    }
}
