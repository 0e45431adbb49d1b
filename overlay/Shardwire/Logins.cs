using System;
using System.Collections.Generic;
using System.Net;
using Server;
using Server.Accounting;
using Server.Network;

namespace Shardwire
{
    // The login hooks are vetoes: Accepted starts true, and other handlers may run after ours. So
    // the handler reports an attempt, and the verdict is read one timer slice later.
    internal sealed class Logins
    {
        private readonly Options options;
        private readonly AccountRemovals accounts;
        private readonly Link link;
        private readonly JsonWriter json = new JsonWriter();
        private readonly Queue<Action> unread = new Queue<Action>();

        public Logins(Options options, AccountRemovals accounts, Link link)
        {
            this.options = options;
            this.accounts = accounts;
            this.link = link;
        }

        public void OnAccountLogin(AccountLoginEventArgs login)
        {
            Report("login", login.Username ?? "", login.State, () => login.Accepted, () => login.RejectReason.ToString());
        }

        // The second login packet checks a password too, and has no reason to give.
        public void OnGameLogin(GameLoginEventArgs login)
        {
            Report("game", login.Username ?? "", login.State, () => login.Accepted, () => null);
        }

        public void ReadVerdicts()
        {
            while (unread.Count > 0)
                Log.Guard("reading a login's verdict", unread.Dequeue());
        }

        private void Report(string via, string name, NetState state, Func<bool> accepted, Func<string> reason)
        {
            if (!options.Logins.On)
                return;
            // Taken now, since a rejection disposes the connection.
            string address = options.LoginAddress.On ? Spell(state?.Address) : null;
            accounts.Introduce(name);
            link.Send(Begin("account.login.attempt", name, address, via), FrameClass.Essential);
            unread.Enqueue(() =>
            {
                // Again, since the login itself may have made the account.
                IAccount account = accounts.Introduce(name);
                Begin("account.login.result", name, address, via).Field("accepted", accepted());
                if (!accepted())
                    json.Field("reason", reason());
                else if (account != null)
                    json.Field("acctCreated", account.Created);
                link.Send(json, FrameClass.Essential);
            });
            Timer.DelayCall(TimeSpan.Zero, () => ReadVerdicts());
        }

        private JsonWriter Begin(string kind, string name, string address, string via)
        {
            return json.Begin(kind).Field("acct", name).Field("ip", address).Field("via", via);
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
