using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading;

namespace Shardwire
{
    /// <summary>
    /// The shard's end of a reliable link. Send only queues. One background thread dials and reads
    /// replies, and calls the log; a second one writes for as long as a connection lasts.
    /// </summary>
    public sealed class Link
    {
        private const int FirstPauseMilliseconds = 250;
        private const int LongestPauseMilliseconds = 10000;
        private const int FramesPerWrite = 256;
        private const int MostAnswers = 1000;
        private static readonly TimeSpan WelcomeTimeout = TimeSpan.FromSeconds(10);
        private static readonly TimeSpan AckTimeout = TimeSpan.FromSeconds(30);
        // Every sidecar takes these, even one whose welcome names no things.
        private static readonly string[] FirstThings = { "houses", "vendors" };

        private readonly string _bootId = Guid.NewGuid().ToString("N");
        private readonly ManualResetEventSlim _stopped = new ManualResetEventSlim();
        private readonly LinkSettings _settings;
        private readonly FrameQueue _queue;
        private readonly LinkReport _report;
        private readonly ConcurrentQueue<Reply> _answers = new ConcurrentQueue<Reply>();
        private volatile bool _answersAsks;
        private volatile Connection _connection;
        private volatile Exception _writeFailure;
        private volatile HashSet<string> _things = new HashSet<string>(FirstThings);
        private int _started;
        private long _connects;

        public Link(LinkSettings settings, Action<string> log)
        {
            _settings = settings;
            _queue = new FrameQueue(settings.QueueBytes);
            _report = new LinkReport(settings, log);
        }

        /// <summary>The sidecar has welcomed the current connection.</summary>
        public bool Connected => _queue.IsOpen;

        /// <summary>Unacked frames fill over a quarter of the queue, so a sweep should wait.</summary>
        public bool Backlogged => _queue.Bytes > _settings.QueueBytes / 4;

        public long Dropped => _queue.Dropped;

        /// <summary>Welcomes so far.</summary>
        public long Connects => Interlocked.Read(ref _connects);

        /// <summary>Whether the sidecar watches this thing, by its last welcome.</summary>
        public bool Wants(string thing) => _things.Contains(thing);

        /// <summary>Whether the sidecar takes players' questions, by its last welcome.</summary>
        public bool AnswersAsks => _answersAsks;

        public void Start()
        {
            if (Interlocked.Exchange(ref _started, 1) == 0)
                StartThread("Shardwire link", KeepConnected);
        }

        /// <summary>
        /// Queues a copy of the frame, and never waits or throws. False if it was dropped at once.
        /// A queued frame may still give way to a later one; Dropped counts both.
        /// </summary>
        public bool Send(JsonWriter frame, FrameClass frameClass, string thing = null)
        {
            try
            {
                byte[] body = frame?.CopyBody(QueuedFrame.MaxBodyBytes);
                if (body != null)
                    return _queue.Add(new QueuedFrame(body, frameClass, thing));
            }
            catch (OutOfMemoryException)
            {
                // Counted below, as any other drop.
            }
            _queue.Skip();
            return false;
        }

        /// <summary>Queues a question behind the frames so far. It is sent once at most. False if it will not be.</summary>
        public bool Ask(JsonWriter question) =>
            _answersAsks && _queue.AddAsk(new QueuedFrame(question.CopyBody(QueuedFrame.MaxBodyBytes), FrameClass.Essential));

        public bool TakeAnswer(out Reply answer) => _answers.TryDequeue(out answer);

        /// <summary>Waits at most that long until the socket has all that can be sent now. It waits for no ack.</summary>
        public void Flush(TimeSpan wait) => _queue.Flush(wait);

        /// <summary>A few lines for staff, separated by \n.</summary>
        public string Describe()
        {
            string state = _stopped.IsSet ? "Stopped" : Connected ? "Connected" : "Not connected";
            return $"{state}: sidecar {_report.Address}, shard {_settings.Shard}\n" +
                $"Queued: {LinkReport.Number(_queue.Count)} frames, {LinkReport.Number(_queue.Bytes / 1024)} " +
                $"of {LinkReport.Number(_settings.QueueBytes / 1024)} KiB\n" +
                $"Acked: up to frame {LinkReport.Number(_queue.Acked)}\n" +
                $"Dropped: {LinkReport.Number(Dropped)}\n" +
                $"Last error: {_report.LastError ?? "none"}";
        }

        /// <summary>Waits at most that long for acks, and only while connected. Then hangs up.</summary>
        public void Stop(TimeSpan wait)
        {
            _queue.Drain(wait);
            _stopped.Set();
            _queue.Close();
            _connection?.Dispose();
        }

        private static Thread StartThread(string name, ThreadStart work)
        {
            var thread = new Thread(work) { Name = name, IsBackground = true };
            thread.Start();
            return thread;
        }

        private void KeepConnected()
        {
            int pause = FirstPauseMilliseconds;
            while (!_stopped.IsSet)
            {
                long ackedBefore = _queue.Acked;
                try
                {
                    _report.Drops(Dropped);
                    ConnectAndServe();
                }
                catch (Exception error)
                {
                    if (!_stopped.IsSet)
                        _report.Failed(_writeFailure ?? error);
                }
                // A welcome alone proves little: a sidecar that then hangs up must not be hammered.
                if (_queue.Acked > ackedBefore)
                    pause = FirstPauseMilliseconds;
                _stopped.Wait(pause);
                pause = Math.Min(2 * pause, LongestPauseMilliseconds);
            }
        }

        private void ConnectAndServe()
        {
            _writeFailure = null;
            Connection connection = Connection.Dial(_settings.Host, _settings.Port);
            Thread writer = null;
            try
            {
                _connection = connection;
                if (_stopped.IsSet || !Greet(connection))
                    return;
                writer = StartThread("Shardwire writer", () => WriteFrames(connection));
                ReadReplies(connection);
            }
            finally
            {
                _queue.Close();
                connection.Dispose();
                writer?.Join();
            }
        }

        // False if refused.
        private bool Greet(Connection connection)
        {
            JsonWriter hello = new JsonWriter().Begin("server.hello")
                .Field("protocol", Protocol.Version)
                .Field("shard", _settings.Shard)
                .Field("bootId", _bootId);
            if (!string.IsNullOrEmpty(_settings.Token))
                hello.Field("token", _settings.Token, _settings.Token.Length);
            _settings.Options?.Write(hello);
            connection.Write(new[] { new QueuedFrame(hello.CopyBody(int.MaxValue), FrameClass.Essential) });

            Reply reply = connection.Read(WelcomeTimeout);
            if (reply == null)
                throw new TimeoutException("no welcome within 10 s");
            if (reply.Kind == "link.refused")
            {
                _report.Refused(reply);
                return false;
            }
            if (reply.Kind != "link.welcome")
                throw new InvalidDataException("what answers there is not a shardwire link");
            _things = new HashSet<string>(FirstThings.Concat(reply.Texts("things")));
            _answersAsks = reply.Text("asks") == "true";
            _queue.Open(reply.Count("ack"));
            Interlocked.Increment(ref _connects);
            _report.Welcomed();
            return true;
        }

        private void ReadReplies(Connection connection)
        {
            while (!_stopped.IsSet)
            {
                _report.Drops(Dropped);
                Reply reply = connection.Read(AckTimeout - _queue.Unanswered);
                if (reply?.Kind == "link.refused")
                {
                    _report.Refused(reply);
                    return;
                }
                if (reply?.Kind == "link.ack")
                    _queue.Acknowledge(reply.Count("seq"));
                if (reply?.Kind == "link.answer" && _answers.Count < MostAnswers)
                    _answers.Enqueue(reply);
                if (reply?.Kind == "options.set" || reply?.Kind == "options.save")
                    _settings.Options?.Apply(reply.Object("options"));
                if (_queue.Unanswered >= AckTimeout)
                    throw new TimeoutException("nothing was acked for 30 s");
            }
        }

        private void WriteFrames(Connection connection)
        {
            try
            {
                // A frame may have been queued for another sidecar than this one.
                Predicate<QueuedFrame> wanted = frame => frame.Thing == null || Wants(frame.Thing);
                for (var batch = new List<QueuedFrame>(); _queue.Take(batch, FramesPerWrite, wanted); batch.Clear())
                    connection.Write(batch);
            }
            catch (Exception error)
            {
                // Once the queue is closed, the failure is only the echo of our own hang-up.
                if (_queue.IsOpen)
                    _writeFailure = error;
                connection.Dispose();
            }
        }
    }
}
