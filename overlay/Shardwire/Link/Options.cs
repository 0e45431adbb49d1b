using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Threading;

namespace Shardwire
{
    /// <summary>One option. The link's thread sets it while the game reads it.</summary>
    public sealed class Option
    {
        private volatile int _value;

        public Option(string name, string configKey, bool fallback)
            : this(name, configKey, fallback ? 1 : 0, 0, 1)
        {
            IsSwitch = true;
        }

        public Option(string name, string configKey, int fallback, int least, int most)
        {
            Name = name;
            ConfigKey = configKey;
            Least = least;
            Most = most;
            _value = fallback;
        }

        public string Name { get; }
        public string ConfigKey { get; }
        public bool IsSwitch { get; }
        public int Least { get; }
        public int Most { get; }
        public bool On => _value != 0;

        public int Value
        {
            get { return _value; }
            set { _value = value; }
        }

        public string Spell(int value)
        {
            return IsSwitch ? (value != 0 ? "true" : "false") : value.ToString(CultureInfo.InvariantCulture);
        }

        public bool TryParse(string text, out int value)
        {
            value = text == "true" ? 1 : 0;
            if (IsSwitch)
                return text == "true" || text == "false";
            return int.TryParse(text, NumberStyles.None, CultureInfo.InvariantCulture, out value) &&
                   value >= Least && value <= Most;
        }
    }

    /// <summary>What the sidecar can change on a running shard.</summary>
    public sealed class Options
    {
        public readonly Option Logins = new Option("logins.enabled", "Logins", true);
        public readonly Option LoginAddress = new Option("logins.address", "LoginAddress", true);
        public readonly Option Houses = new Option("houses.enabled", "Houses", true);
        public readonly Option Vendors = new Option("vendors.enabled", "Vendors", true);
        public readonly Option Boats = new Option("boats.enabled", "Boats", true);
        public readonly Option VendorItems = new Option("vendors.items", "VendorItems", true);
        public readonly Option VendorDetails = new Option("vendors.details", "VendorDetails", true);
        public readonly Option HouseSweepSec = new Option("houses.sweepSec", "HouseSweepSec", 60, 1, 3600);
        public readonly Option VendorSweepSec = new Option("vendors.sweepSec", "VendorSweepSec", 60, 1, 3600);
        public readonly Option SliceMs = new Option("sweep.sliceMs", "SliceMs", 1, 1, 20);
        public readonly Option HeartbeatSec = new Option("heartbeatSec", "HeartbeatSec", 5, 1, 10);

        private readonly Action<IDictionary<string, string>> _keep;
        private readonly Action<string> _log;
        private long _requests;

        /// <param name="keep">Stores changed values by config key, or throws.</param>
        /// <param name="log">Told why a change was not made.</param>
        public Options(Action<IDictionary<string, string>> keep, Action<string> log)
        {
            _keep = keep;
            _log = log;
            All = new[] { Logins, LoginAddress, Houses, Vendors, Boats, VendorItems, VendorDetails, HouseSweepSec, VendorSweepSec, SliceMs, HeartbeatSec };
        }

        public IReadOnlyList<Option> All { get; }

        /// <summary>Sets and saves so far. Each is owed one server.options frame.</summary>
        public long Requests => Interlocked.Read(ref _requests);

        public JsonWriter Write(JsonWriter json)
        {
            json.BeginObject("options");
            foreach (Option option in All)
            {
                if (option.IsSwitch)
                    json.Field(option.Name, option.On);
                else
                    json.Field(option.Name, option.Value);
            }
            return json.EndObject();
        }

        /// <summary>What cannot be kept is not applied, so the answer never confirms it.</summary>
        public void Apply(Reply wanted)
        {
            try
            {
                List<KeyValuePair<Option, int>> changes = ChangesIn(wanted).ToList();
                if (changes.Count > 0)
                    _keep(changes.ToDictionary(change => change.Key.ConfigKey, change => change.Key.Spell(change.Value)));
                foreach (KeyValuePair<Option, int> change in changes)
                    change.Key.Value = change.Value;
            }
            catch (Exception error)
            {
                _log("the options were not changed, since Config/Shardwire.cfg cannot be written: " + error.Message);
            }
            Interlocked.Increment(ref _requests);
        }

        private IEnumerable<KeyValuePair<Option, int>> ChangesIn(Reply wanted)
        {
            foreach (Option option in All)
            {
                string text = wanted?.Text(option.Name);
                int value;
                if (text == null)
                    continue;
                if (!option.TryParse(text, out value))
                    _log($"the sidecar asked for a value that {option.Name} cannot take; it is unchanged.");
                else if (value != option.Value)
                    yield return new KeyValuePair<Option, int>(option, value);
            }
        }
    }
}
