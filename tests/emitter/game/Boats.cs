using System;
using System.Collections.Generic;

namespace Server.Multis
{
    public class BaseBoat : Item
    {
        private bool m_Decaying;

        public BaseBoat(Mobile owner)
        {
            Owner = owner;
            Boats.Add(this);
        }

        public static List<BaseBoat> Boats { get; } = new List<BaseBoat>();

        public Mobile Owner { get; set; }
        public string ShipName { get; set; }
        public bool IsRowBoat { get; set; }
        public bool DoesDecay { get; set; } = true;
        public DateTime TimeOfDecay { get; set; } = DateTime.UtcNow.AddDays(13);

        public void Dock() => Map = Map.Internal;

        public void Launch() => Map = Map.Felucca;

        // The game takes five of these steps.
        public void Settle(int steps)
        {
            m_Decaying = true;
            Z -= steps;
        }

        public void Sink()
        {
            if (!m_Decaying)
                throw new InvalidOperationException("It must settle first.");
            m_Decaying = false;
            Delete();
        }

        public void LowerAndDelete(int depth)
        {
            Z -= depth;
            Delete();
        }

        public override void Delete()
        {
            Boats.Remove(this);
            base.Delete();
        }
    }
}
