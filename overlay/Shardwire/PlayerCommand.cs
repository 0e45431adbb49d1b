using System;
using Server;
using Server.Commands;

namespace Shardwire
{
    // A command for players. Registering a name replaces whatever had it, and ServUO itself has a
    // [Link, with which staff join doors. So whoever could use the shard's command keeps it.
    internal sealed class PlayerCommand
    {
        private readonly string name;
        private readonly string usualName;
        private readonly string purpose;
        private readonly Action<CommandEventArgs> obey;
        private CommandEntry shardsOwn;
        private CommandEntry ours;

        // `purpose` continues "Players".
        public PlayerCommand(string name, string usualName, string purpose, Action<CommandEventArgs> obey)
        {
            this.name = name;
            this.usualName = usualName;
            this.purpose = purpose;
            this.obey = obey;
            // Timers first run when every script has registered its commands. One that comes later replaces ours.
            Timer.DelayCall(TimeSpan.Zero, () => Log.Guard("adding a command", Register));
        }

        // As players type it. Empty where they cannot.
        public string Typed => ours != null && ReferenceEquals(Registered, ours) ? CommandSystem.Prefix + name : "";

        public string Status
        {
            get
            {
                string key = char.ToUpperInvariant(usualName[0]) + usualName.Substring(1) + "Command";
                if (Typed == "")
                    return $"Players cannot {purpose}: the shard has its own {CommandSystem.Prefix}{name}. Set {key} in Config/Shardwire.cfg to another name.";
                string staff = shardsOwn == null ? "" :
                    $" From {shardsOwn.AccessLevel} up it is still the shard's own command; staff type {CommandSystem.Prefix}Shardwire {usualName}.";
                return $"Players {purpose} with {Typed}.{staff}";
            }
        }

        private CommandEntry Registered => CommandSystem.Entries.ContainsKey(name) ? CommandSystem.Entries[name] : null;

        private void Register()
        {
            shardsOwn = Registered;
            if (shardsOwn == null || shardsOwn.AccessLevel > AccessLevel.Player)
            {
                CommandSystem.Register(name, AccessLevel.Player, OnCommand);
                ours = Registered;
            }
            Log.Write(Status);
        }

        private void OnCommand(CommandEventArgs command)
        {
            if (shardsOwn != null && command.Mobile.AccessLevel >= shardsOwn.AccessLevel)
                shardsOwn.Handler?.Invoke(command);
            else
                Log.Guard("answering a command", () => obey(command));
        }
    }
}
