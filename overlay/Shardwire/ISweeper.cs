using Server;
using Server.Accounting;

namespace Shardwire
{
    // A Sweeper of any type of thing.
    internal interface ISweeper
    {
        string Name { get; }
        bool Sending { get; }
        int Known { get; }
        long Sent { get; }
        void RequestWhole();
        bool Step(long nowMs);
        void Restate(IAccount owner);
        void OnDeleted(IEntity entity);
    }
}
