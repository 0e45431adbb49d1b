using System;

namespace Shardwire
{
    /// <summary>
    /// Builds one frame at a time as UTF-8, in a buffer that it reuses. For one thread only.
    /// The outermost object stays open: the link closes it after adding seq and t.
    /// </summary>
    public sealed class JsonWriter
    {
        private const int MaxTextLength = 256;
        private const int MaxBytesPerCharacter = 6;
        private const int MaxScalarBytes = 32;
        private const string HexDigits = "0123456789ABCDEF";

        private byte[] _buffer = new byte[4096];
        private int _length;
        private int _depth;
        private bool _needsComma;
        private bool _overflowed;
        private ulong _overflowHash;

        public int Length => _length;

        public JsonWriter Begin(string kind)
        {
            return BeginFields().BeginObject().Field("kind", kind);
        }

        /// <summary>Starts a run of fields with no frame around it, for CopyFields.</summary>
        public JsonWriter BeginFields()
        {
            _length = 0;
            _depth = 0;
            _needsComma = false;
            _overflowed = false;
            _overflowHash = 0;
            return this;
        }

        public byte[] CopyFields()
        {
            var fields = new byte[_length];
            Buffer.BlockCopy(_buffer, 0, fields, 0, _length);
            return fields;
        }

        /// <summary>Adds what CopyFields returned to the open object.</summary>
        public JsonWriter Fields(byte[] fields)
        {
            Separate();
            Reserve(fields.Length);
            Buffer.BlockCopy(fields, 0, _buffer, _length, fields.Length);
            _length += fields.Length;
            return this;
        }

        /// <summary>Adds text to the open array. It is cut at 256 characters.</summary>
        public JsonWriter Element(string text)
        {
            Separate();
            Text(text, MaxTextLength);
            return this;
        }

        /// <summary>The most that this text can take in a frame, without its quotes.</summary>
        public static int MostBytes(string text)
        {
            return Math.Min(text.Length, MaxTextLength) * MaxBytesPerCharacter;
        }

        /// <summary>Null writes nothing. Text is cut at 256 characters.</summary>
        public JsonWriter Field(string name, string value)
        {
            return Field(name, value, MaxTextLength);
        }

        public JsonWriter Field(string name, long value)
        {
            Name(name);
            if (value < 0)
                Put('-');
            Digits(unchecked((ulong)(value < 0 ? -value : value)), 1);
            return this;
        }

        public JsonWriter Field(string name, bool value)
        {
            Name(name);
            foreach (char letter in value ? "true" : "false")
                Put(letter);
            return this;
        }

        /// <summary>Taken as UTC unless its Kind is Local. Year 0001 writes nothing.</summary>
        public JsonWriter Field(string name, DateTime value)
        {
            if (value.Kind == DateTimeKind.Local)
                value = value.ToUniversalTime();
            if (value.Year == 1)
                return this;
            Name(name);
            DatePart('"', value.Year, 4);
            DatePart('-', value.Month, 2);
            DatePart('-', value.Day, 2);
            DatePart('T', value.Hour, 2);
            DatePart(':', value.Minute, 2);
            DatePart(':', value.Second, 2);
            DatePart('.', value.Millisecond, 3);
            Put('Z');
            Put('"');
            return this;
        }

        public JsonWriter Serial(string name, int serial)
        {
            Name(name);
            Put('"');
            Put('0');
            Put('x');
            Hex(serial, 8);
            Put('"');
            return this;
        }

        public JsonWriter BeginObject(string name)
        {
            Name(name);
            return Open('{');
        }

        public JsonWriter BeginObject()
        {
            Separate();
            return Open('{');
        }

        public JsonWriter EndObject()
        {
            return Close('}');
        }

        public JsonWriter BeginArray(string name)
        {
            Name(name);
            return Open('[');
        }

        public JsonWriter EndArray()
        {
            return Close(']');
        }

        /// <summary>A hash of what is written so far, to tell whether anything changed.</summary>
        public ulong Fingerprint()
        {
            ulong hash = Mix(_overflowHash, (ulong)_length);
            int at = 0;
            for (; at + sizeof(ulong) <= _length; at += sizeof(ulong))
                hash = Mix(hash, BitConverter.ToUInt64(_buffer, at));
            for (; at < _length; at++)
                hash = Mix(hash, _buffer[at]);
            return hash;
        }

        internal JsonWriter Field(string name, string value, int maxLength)
        {
            if (value == null)
                return this;
            Name(name);
            Text(value, maxLength);
            return this;
        }

        /// <summary>False if longer than maxBytes, or not balanced inside.</summary>
        internal bool IsFrame(int maxBytes) => !_overflowed && _depth == 1 && _length <= maxBytes;

        /// <summary>The open frame; null if it is none.</summary>
        internal byte[] CopyBody(int maxBytes) => IsFrame(maxBytes) ? CopyFields() : null;

        private static ulong Mix(ulong hash, ulong word)
        {
            hash = unchecked((hash ^ word) * 0x9E3779B97F4A7C15);
            hash = unchecked((hash ^ (hash >> 32)) * 0xD6E8FEB86659FD93);
            return hash ^ (hash >> 29);
        }

        private JsonWriter Open(char bracket)
        {
            Put(bracket);
            _depth++;
            _needsComma = false;
            return this;
        }

        private JsonWriter Close(char bracket)
        {
            Reserve(1);
            Put(bracket);
            _depth--;
            _needsComma = true;
            return this;
        }

        private void Separate()
        {
            Reserve(2);
            if (_needsComma)
                Put(',');
            _needsComma = true;
        }

        // Leaves room for any value but text.
        private void Name(string name)
        {
            Separate();
            Text(name, MaxTextLength);
            Reserve(MaxScalarBytes);
            Put(':');
        }

        private void Text(string text, int maxLength)
        {
            Reserve(Math.Min(text.Length, maxLength) * MaxBytesPerCharacter + 2);
            Put('"');
            for (int at = 0, count = 0; at < text.Length && count < maxLength; at++, count++)
            {
                char unit = text[at];
                if (unit >= ' ' && unit <= '~' && unit != '"' && unit != '\\')
                    _buffer[_length++] = (byte)unit;
                else if (char.IsSurrogatePair(text, at))
                    Utf8(char.ConvertToUtf32(unit, text[++at]));
                else if (unit >= 0xA0)
                    Utf8(char.IsSurrogate(unit) ? 0xFFFD : unit);
                else
                    Escape(unit);
            }
            Put('"');
        }

        private void Escape(char unit)
        {
            Put('\\');
            if (unit == '"' || unit == '\\')
            {
                Put(unit);
                return;
            }
            Put('u');
            Hex(unit, 4);
        }

        private void Utf8(int point)
        {
            int trailing = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
            int lead = trailing == 1 ? 0xC0 : trailing == 2 ? 0xE0 : 0xF0;
            Put(lead | (point >> (6 * trailing)));
            while (trailing-- > 0)
                Put(0x80 | ((point >> (6 * trailing)) & 0x3F));
        }

        private void DatePart(char before, int value, int width)
        {
            Put(before);
            Digits((ulong)value, width);
        }

        private void Digits(ulong value, int minWidth)
        {
            int width = 1;
            for (ulong rest = value / 10; rest > 0; rest /= 10)
                width++;
            width = Math.Max(width, minWidth);
            for (int at = _length + width - 1; at >= _length; at--, value /= 10)
                _buffer[at] = (byte)('0' + value % 10);
            _length += width;
        }

        private void Hex(int value, int width)
        {
            while (width-- > 0)
                Put(HexDigits[(value >> (4 * width)) & 0xF]);
        }

        private void Put(int octet)
        {
            _buffer[_length++] = (byte)octet;
        }

        private void Reserve(int bytes)
        {
            if (_length + bytes <= _buffer.Length)
                return;
            // Such a frame is never sent, so only its hash is kept and the buffer stops growing.
            if (_length > Protocol.MaxFrameBytes)
            {
                _overflowHash = Fingerprint();
                _overflowed = true;
                _length = 0;
            }
            if (_length + bytes > _buffer.Length)
                Array.Resize(ref _buffer, Math.Max(_length + bytes, 2 * _buffer.Length));
        }
    }
}
