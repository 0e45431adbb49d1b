using System;
using System.Net;
using Server;
using Server.Network;

namespace Shardwire
{
    // The login hooks are vetoes: Accepted starts true, and other handlers may run after ours. So
    // the handler reports an attempt, and the verdict is read one timer slice later.
    internal sealed class Logins
    {
        private readonly Options options;
        private readonly Link link;
        private readonly JsonWriter json = new JsonWriter();

        public Logins(Options options, Link link)
        {
            this.options = options;
            this.link = link;
        }

        public void OnAccountLogin(AccountLoginEventArgs login)
        {
            Report("login", login.Username, login.State, () => login.Accepted, () => login.RejectReason.ToString());
        }

        // The second login packet checks a password too, and has no reason to give.
        public void OnGameLogin(GameLoginEventArgs login)
        {
            Report("game", login.Username, login.State, () => login.Accepted, () => null);
        }

        private void Report(string via, string account, NetState state, Func<bool> accepted, Func<string> reason)
        {
            if (!options.Logins.On)
                return;
            // Taken now, since a rejection disposes the connection.
            string address = options.LoginAddress.On ? Spell(state?.Address) : null;
            link.Send(Begin("account.login.attempt", account, address, via), FrameClass.Essential);
            Timer.DelayCall(TimeSpan.Zero, () => Log.Guard("reading a login's verdict", () =>
            {
                Begin("account.login.result", account, address, via).Field("accepted", accepted());
                if (!accepted())
                    json.Field("reason", reason());
                link.Send(json, FrameClass.Essential);
            }));
        }

        private JsonWriter Begin(string kind, string account, string address, string via)
        {
            return json.Begin(kind).Field("acct", account ?? "").Field("ip", address).Field("via", via);
        }

        private static string Spell(IPAddress address)
        {
            if (address == null || address.Equals(IPAddress.None))
                return null;
            // Made anew from its bytes, an IPv6 address loses its %scope, which the schema refuses.
            return (address.IsIPv4MappedToIPv6 ? address.MapToIPv4() : new IPAddress(address.GetAddressBytes())).ToString();
        }
    }
}
