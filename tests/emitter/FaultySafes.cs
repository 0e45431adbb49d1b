using System;
using System.Collections.Generic;
using System.Linq;
using MyShard;

namespace Shardwire.Tests
{
    /// <summary>The example's safes, with a mistake that a shard's author could make.</summary>
    internal sealed class FaultySafes : Safes
    {
        public static string Mistake { get; set; }

        public static void Add() => Emitter.Watch(new FaultySafes());

        public override IEnumerable<Safe> List()
        {
            if (Mistake == "list throws")
                throw new InvalidOperationException();
            return Mistake == "list has null" ? base.List().Concat(new Safe[1]) : base.List();
        }

        public override void Describe(Safe safe, JsonWriter json)
        {
            if (Mistake == "describe throws")
                throw new InvalidOperationException();
            base.Describe(safe, json);
            if (Mistake == "object left open")
                json.BeginObject("lock");
        }
    }
}
