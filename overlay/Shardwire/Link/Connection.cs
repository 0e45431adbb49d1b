using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Text;

namespace Shardwire
{
    /// <summary>One TCP connection. One thread may read while another writes, and any may hang up.</summary>
    internal sealed class Connection : IDisposable
    {
        private const int MaxReplyBytes = 64 * 1024;
        private static readonly TimeSpan ConnectTimeout = TimeSpan.FromSeconds(5);

        private readonly Socket _socket;
        private readonly Stream _output;
        private readonly byte[] _input = new byte[MaxReplyBytes];
        private int _inputLength;

        private Connection(Socket socket)
        {
            _socket = socket;
            _output = new BufferedStream(new NetworkStream(socket), 64 * 1024);
        }

        /// <summary>Tries each of the host's addresses, and throws the last one's failure.</summary>
        public static Connection Dial(string host, int port)
        {
            IPAddress literal;
            IPAddress[] addresses = IPAddress.TryParse(host, out literal) ? new[] { literal } : Dns.GetHostAddresses(host);
            Exception failure = new IOException("the name has no address");
            foreach (IPAddress address in addresses)
            {
                try
                {
                    return Dial(new IPEndPoint(address, port));
                }
                catch (Exception error) when (error is SocketException || error is TimeoutException)
                {
                    failure = error;
                }
            }
            throw failure;
        }

        public void Write(IEnumerable<QueuedFrame> frames)
        {
            foreach (QueuedFrame frame in frames)
                frame.WriteLine(_output);
            _output.Flush();
        }

        /// <summary>The next reply, or null if none came in time.</summary>
        public Reply Read(TimeSpan timeout)
        {
            Stopwatch waited = Stopwatch.StartNew();
            int end;
            while ((end = Array.IndexOf(_input, (byte)'\n', 0, _inputLength)) < 0)
            {
                if (_inputLength == _input.Length)
                    throw new InvalidDataException("a reply is longer than 64 KiB");
                int microseconds = (int)(Math.Max(0, (timeout - waited.Elapsed).TotalMilliseconds) * 1000);
                if (!_socket.Poll(microseconds, SelectMode.SelectRead))
                    return null;
                int received = _socket.Receive(_input, _inputLength, _input.Length - _inputLength, SocketFlags.None);
                if (received == 0)
                    throw new IOException("the other side closed the connection");
                _inputLength += received;
            }
            string line = Encoding.UTF8.GetString(_input, 0, end);
            _inputLength -= end + 1;
            Buffer.BlockCopy(_input, end + 1, _input, 0, _inputLength);
            return Reply.Parse(line);
        }

        /// <summary>Also wakes any thread that is reading or writing.</summary>
        public void Dispose()
        {
            try
            {
                _socket.Shutdown(SocketShutdown.Both);
            }
            catch (Exception error) when (error is SocketException || error is ObjectDisposedException)
            {
                // The connection has ended already.
            }
            _socket.Close();
        }

        private static Connection Dial(IPEndPoint endPoint)
        {
            var socket = new Socket(endPoint.AddressFamily, SocketType.Stream, ProtocolType.Tcp);
            try
            {
                socket.NoDelay = true;
                IAsyncResult attempt = socket.BeginConnect(endPoint, null, null);
                if (!attempt.AsyncWaitHandle.WaitOne(ConnectTimeout))
                    throw new TimeoutException("no answer within 5 s");
                socket.EndConnect(attempt);
                return new Connection(socket);
            }
            catch
            {
                socket.Close();
                throw;
            }
        }
    }
}
