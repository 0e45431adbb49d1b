using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Text;

namespace Shardwire
{
    /// <summary>One line from the sidecar: a JSON object, with its scalars kept as text.</summary>
    public sealed class Reply
    {
        private readonly Dictionary<string, string> _scalars = new Dictionary<string, string>();
        private readonly Dictionary<string, Reply> _objects = new Dictionary<string, Reply>();
        private readonly Dictionary<string, List<string>> _arrays = new Dictionary<string, List<string>>();

        public string Kind => Text("kind");

        /// <exception cref="InvalidDataException">The line is not a JSON object.</exception>
        public static Reply Parse(string line)
        {
            return new Parser(line).ReadAll();
        }

        /// <summary>A string's value, or a number or boolean as written; null if absent.</summary>
        public string Text(string name)
        {
            string text;
            return _scalars.TryGetValue(name, out text) ? text : null;
        }

        /// <exception cref="InvalidDataException">It is absent, or not a count.</exception>
        public long Count(string name)
        {
            long count;
            if (!long.TryParse(Text(name), NumberStyles.None, CultureInfo.InvariantCulture, out count))
                throw new InvalidDataException("a reply has no valid " + name);
            return count;
        }

        /// <summary>The scalars in an array; none if absent.</summary>
        public IEnumerable<string> Texts(string name)
        {
            List<string> texts;
            return _arrays.TryGetValue(name, out texts) ? texts : new List<string>();
        }

        /// <summary>Null if absent.</summary>
        public Reply Object(string name)
        {
            Reply nested;
            return _objects.TryGetValue(name, out nested) ? nested : null;
        }

        private sealed class Parser
        {
            private const int MaxDepth = 32;

            private readonly string _line;
            private int _at;

            public Parser(string line)
            {
                _line = line.TrimEnd();
            }

            public Reply ReadAll()
            {
                Reply reply = ReadObject(1);
                Require(_at == _line.Length);
                return reply;
            }

            private static void Require(bool condition)
            {
                if (!condition)
                    throw new InvalidDataException("what answers there is not a shardwire link");
            }

            private Reply ReadObject(int depth)
            {
                var reply = new Reply();
                Require(Accept('{'));
                if (Accept('}'))
                    return reply;
                do
                {
                    string name = ReadString();
                    Require(Accept(':'));
                    ReadValue(reply, name, depth + 1);
                } while (Accept(','));
                Require(Accept('}'));
                return reply;
            }

            private void ReadValue(Reply into, string name, int depth)
            {
                Require(depth <= MaxDepth);
                if (Peek() == '{')
                    into._objects[name] = ReadObject(depth);
                else if (Peek() == '"')
                    into._scalars[name] = ReadString();
                else if (Accept('['))
                    into._arrays[name] = ReadArray(depth);
                else
                    ReadWord(into, name);
            }

            private List<string> ReadArray(int depth)
            {
                var texts = new List<string>();
                if (Accept(']'))
                    return texts;
                do
                {
                    var element = new Reply();
                    ReadValue(element, "", depth + 1);
                    texts.AddRange(element._scalars.Values);
                } while (Accept(','));
                Require(Accept(']'));
                return texts;
            }

            private void ReadWord(Reply into, string name)
            {
                int end = _line.IndexOfAny(new[] { ',', '}', ']' }, _at);
                Require(end > _at);
                string word = _line.Substring(_at, end - _at).TrimEnd();
                _at = end;
                if (word != "null")
                    into._scalars[name] = word;
            }

            private string ReadString()
            {
                Require(Accept('"'));
                var text = new StringBuilder();
                for (char unit = Next(); unit != '"'; unit = Next())
                    text.Append(unit == '\\' ? ReadEscape() : unit);
                return text.ToString();
            }

            private char ReadEscape()
            {
                char letter = Next();
                if (letter != 'u')
                {
                    int index = "\"\\/bfnrt".IndexOf(letter);
                    Require(index >= 0);
                    return "\"\\/\b\f\n\r\t"[index];
                }
                string digits = new string(new[] { Next(), Next(), Next(), Next() });
                ushort unit;
                Require(ushort.TryParse(digits, NumberStyles.AllowHexSpecifier, CultureInfo.InvariantCulture, out unit));
                return (char)unit;
            }

            private bool Accept(char wanted)
            {
                if (Peek() != wanted)
                    return false;
                _at++;
                return true;
            }

            private char Peek()
            {
                while (char.IsWhiteSpace(Next()))
                {
                }
                return _line[--_at];
            }

            private char Next()
            {
                Require(_at < _line.Length);
                return _line[_at++];
            }
        }
    }
}
