using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;

namespace Shardwire
{
    /// <summary>
    /// Holds each frame until it is acked, within a budget of bytes. Safe for any thread.
    /// A frame in flight is never dropped, since the sidecar may have it: so Dropped is exact.
    /// </summary>
    internal sealed class FrameQueue
    {
        private const long MaxWindowBytes = 1024 * 1024;
        private const int MostAsks = 1000;

        private readonly object _gate = new object();
        private readonly Lane _state = new Lane();
        private readonly Lane _essential = new Lane();
        private readonly Lane _inFlight = new Lane();
        // Each with the seq of the frame that it follows.
        private readonly Queue<KeyValuePair<long, QueuedFrame>> _asks = new Queue<KeyValuePair<long, QueuedFrame>>();
        private readonly Stopwatch _sinceProgress = new Stopwatch();
        private readonly long _capacity;
        private readonly long _window;
        private bool _open;
        private bool _writing;
        private long _lastSeq;
        private long _acked;
        private long _dropped;

        public FrameQueue(long capacity)
        {
            _capacity = capacity;
            // Small, so that a stalled sidecar pins few State frames.
            _window = Math.Max(1, Math.Min(capacity / 8, MaxWindowBytes));
        }

        public bool IsOpen { get { lock (_gate) return _open; } }
        public long Acked { get { lock (_gate) return _acked; } }
        public long Dropped { get { lock (_gate) return _dropped; } }
        public long Bytes { get { lock (_gate) return WaitingBytes + _inFlight.Bytes; } }

        public int Count
        {
            get { lock (_gate) return _state.Count + _essential.Count + _inFlight.Count; }
        }

        /// <summary>How long frames have been in flight with none of them acked.</summary>
        public TimeSpan Unanswered
        {
            get { lock (_gate) return _inFlight.Count > 0 ? _sinceProgress.Elapsed : TimeSpan.Zero; }
        }

        private long WaitingBytes => _state.Bytes + _essential.Bytes;
        private bool CanSend => WaitingBytes > 0 && _inFlight.Bytes < _window;
        private bool CanAsk => _asks.Count > 0 && _asks.Peek().Key < Math.Min(_state.FirstSeq, _essential.FirstSeq);

        /// <summary>Numbers the frame. The oldest waiting frames make room, State first.</summary>
        public bool Add(QueuedFrame frame)
        {
            lock (_gate)
            {
                long kept = _inFlight.Bytes + (frame.Class == FrameClass.State ? _essential.Bytes : 0);
                if (kept + frame.Cost > _capacity)
                {
                    Skip();
                    return false;
                }
                for (; WaitingBytes + _inFlight.Bytes + frame.Cost > _capacity; _dropped++)
                    (_state.Count > 0 ? _state : _essential).TakeFirst();
                bool senderAsleep = !CanSend;
                frame.Seq = _lastSeq + 1;
                LaneOf(frame).AddLast(frame);
                _lastSeq++;
                if (senderAsleep && CanSend)
                    Monitor.PulseAll(_gate);
                return true;
            }
        }

        /// <summary>It has no seq, and goes with its connection. It overtakes no frame, since one may tell whose the account is.</summary>
        public bool AddAsk(QueuedFrame ask)
        {
            lock (_gate)
            {
                if (!_open || _asks.Count >= MostAsks)
                    return false;
                _asks.Enqueue(new KeyValuePair<long, QueuedFrame>(_lastSeq, ask));
                Monitor.PulseAll(_gate);
                return true;
            }
        }

        /// <summary>Uses up a seq for a frame that is dropped, so that the sidecar sees a gap.</summary>
        public void Skip()
        {
            lock (_gate)
            {
                _lastSeq++;
                _dropped++;
            }
        }

        /// <summary>Starts a connection: whatever follows the welcome's ack waits again.</summary>
        public void Open(long ack)
        {
            lock (_gate)
            {
                Acknowledge(ack);
                while (_inFlight.Count > 0)
                {
                    QueuedFrame frame = _inFlight.TakeLast();
                    LaneOf(frame).AddFirst(frame);
                }
                _open = true;
            }
        }

        public void Close()
        {
            lock (_gate)
            {
                _open = false;
                _asks.Clear();
                Monitor.PulseAll(_gate);
            }
        }

        public void Acknowledge(long seq)
        {
            lock (_gate)
            {
                while (_inFlight.FirstSeq <= seq && _inFlight.Count > 0)
                {
                    _acked = _inFlight.TakeFirst().Seq;
                    _sinceProgress.Restart();
                }
                Monitor.PulseAll(_gate);
            }
        }

        /// <summary>Waits for frames to send, and adds them in order. Drops the unwanted. False once closed.</summary>
        public bool Take(List<QueuedFrame> batch, int maxFrames, Predicate<QueuedFrame> wanted)
        {
            lock (_gate)
            {
                // The sender comes back only when its last batch is written.
                _writing = false;
                Monitor.PulseAll(_gate);
                while (_open && !CanSend && !CanAsk)
                    Monitor.Wait(_gate);
                if (_inFlight.Count == 0)
                    _sinceProgress.Restart();
                for (int taken = 0; _open && (CanSend || CanAsk) && taken < maxFrames; taken++)
                {
                    if (CanAsk)
                    {
                        batch.Add(_asks.Dequeue().Value);
                        continue;
                    }
                    Lane older = _state.FirstSeq < _essential.FirstSeq ? _state : _essential;
                    QueuedFrame frame = older.TakeFirst();
                    if (!wanted(frame))
                    {
                        _dropped++;
                        continue;
                    }
                    _inFlight.AddLast(frame);
                    batch.Add(frame);
                }
                _writing = _open;
                return _open;
            }
        }

        /// <summary>Returns once all is acked, the connection ends, or the time is up.</summary>
        public void Drain(TimeSpan wait) => WaitWhile(() => Count > 0, wait);

        /// <summary>Returns once the sender has nothing to do, the connection ends, or the time is up.</summary>
        public void Flush(TimeSpan wait) => WaitWhile(() => _writing || CanSend, wait);

        private void WaitWhile(Func<bool> busy, TimeSpan wait)
        {
            Stopwatch waited = Stopwatch.StartNew();
            lock (_gate)
            {
                while (_open && busy())
                {
                    double left = (wait - waited.Elapsed).TotalMilliseconds;
                    if (left < 1)
                        return;
                    Monitor.Wait(_gate, (int)Math.Min(left, int.MaxValue));
                }
            }
        }

        private Lane LaneOf(QueuedFrame frame)
        {
            return frame.Class == FrameClass.State ? _state : _essential;
        }

        /// <summary>Frames in order of seq, and their cost.</summary>
        private sealed class Lane
        {
            private readonly LinkedList<QueuedFrame> _frames = new LinkedList<QueuedFrame>();

            public long Bytes { get; private set; }
            public int Count => _frames.Count;
            public long FirstSeq => Count == 0 ? long.MaxValue : _frames.First.Value.Seq;

            public void AddFirst(QueuedFrame frame) => Bytes += _frames.AddFirst(frame).Value.Cost;
            public void AddLast(QueuedFrame frame) => Bytes += _frames.AddLast(frame).Value.Cost;
            public QueuedFrame TakeFirst() => Take(_frames.First);
            public QueuedFrame TakeLast() => Take(_frames.Last);

            private QueuedFrame Take(LinkedListNode<QueuedFrame> node)
            {
                _frames.Remove(node);
                Bytes -= node.Value.Cost;
                return node.Value;
            }
        }
    }
}
