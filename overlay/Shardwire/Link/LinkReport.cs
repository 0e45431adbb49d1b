using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.Linq;

namespace Shardwire
{
    /// <summary>Tells the operator what happens to the link, once each. For the link's thread.</summary>
    internal sealed class LinkReport
    {
        private const string Config = "Config/Shardwire.cfg";
        private const int MaxQuotedLength = 300;
        private const int MaxRefusalCodes = 16;
        private static readonly TimeSpan OutageInterval = TimeSpan.FromMinutes(1);
        private static readonly TimeSpan DropInterval = TimeSpan.FromMinutes(10);

        private readonly LinkSettings _settings;
        private readonly Action<string> _log;
        private readonly HashSet<string> _refusalsLogged = new HashSet<string>();
        private readonly Stopwatch _clock = Stopwatch.StartNew();
        private TimeSpan _nextOutageLog;
        private TimeSpan _nextDropLog;
        private bool _outageLogged;
        private bool _connectionLogged;
        private long _dropsLogged;
        private volatile string _lastError;

        public LinkReport(LinkSettings settings, Action<string> log)
        {
            _settings = settings;
            _log = log;
            string host = settings.Host ?? "";
            bool needsBrackets = host.Contains(':') && !host.Contains('[');
            Address = (needsBrackets ? "[" + host + "]" : host) + ":" + Number(settings.Port);
        }

        public string Address { get; }

        /// <summary>Any thread may read it.</summary>
        public string LastError => _lastError;

        public static string Number(long value)
        {
            return value.ToString(CultureInfo.InvariantCulture);
        }

        public void Welcomed()
        {
            if (!_connectionLogged)
                Log($"Connected to the sidecar at {Address} as shard {_settings.Shard}.");
            _connectionLogged = true;
            _outageLogged = false;
            _refusalsLogged.Clear();
        }

        public void Failed(Exception error)
        {
            string cause = Quote(error.GetBaseException().Message).TrimEnd('.', ' ');
            _lastError = cause;
            // A link that keeps falling is logged once a minute at most.
            if (_outageLogged || _clock.Elapsed < _nextOutageLog)
                return;
            _nextOutageLog = _clock.Elapsed + OutageInterval;
            _outageLogged = true;
            _connectionLogged = false;
            Log($"No link to the sidecar at {Address}: {cause}. Frames are queued until it is back. " +
                $"Check that `shardwire run` is running, and Host and Port in {Config}.");
        }

        public void Refused(Reply refusal)
        {
            string code = Quote(refusal.Text("code"));
            string message = Quote(refusal.Text("message")).TrimEnd('.');
            _lastError = $"refused ({code}). {Advice(code, message)}";
            _connectionLogged = false;
            if (_refusalsLogged.Count < MaxRefusalCodes && _refusalsLogged.Add(code))
                Log($"The sidecar at {Address} {_lastError}");
        }

        public void Drops(long total)
        {
            if (total == _dropsLogged || _clock.Elapsed < _nextDropLog)
                return;
            _nextDropLog = _clock.Elapsed + DropInterval;
            _dropsLogged = total;
            Log($"Frames dropped so far: {Number(total)}. The queue was full, or a frame was over 512 KiB. " +
                "The next sweep restores all that is watched.");
        }

        private string Advice(string code, string message)
        {
            switch (code)
            {
                case "bad-token":
                    return $"Set Token in {Config} to the sidecar's SHARDWIRE_LINK_TOKEN, and restart the shard.";
                case "protocol-mismatch":
                    return $"It says: {message}. This emitter speaks protocol {Number(Protocol.Version)}. " +
                        "Run `shardwire install-overlay` with the sidecar's own binary, " +
                        "then compile the scripts and restart the shard.";
                case "bad-hello":
                    return $"It says: {message}. Check that Shard in {Config} is 1 to 64 letters (A to Z), " +
                        "digits, - or _, and restart the shard.";
                case "shard-in-use":
                    return $"Another running shard is named {_settings.Shard}. If this one is a copy, change Shard " +
                        $"in {Config} and restart it. After a crash, this passes by itself.";
                default:
                    return $"It says: {message}. See the sidecar's log.";
            }
        }

        // Text from the other side becomes one short line, without the token.
        private string Quote(string text)
        {
            text = text ?? "";
            if (!string.IsNullOrEmpty(_settings.Token))
                text = text.Replace(_settings.Token, "***");
            return new string(text.Take(MaxQuotedLength).Select(unit => char.IsControl(unit) ? ' ' : unit).ToArray());
        }

        private void Log(string line)
        {
            try
            {
                _log(line);
            }
            catch (Exception)
            {
                // A broken log must not end the link, and there is nowhere else to say so.
            }
        }
    }
}
