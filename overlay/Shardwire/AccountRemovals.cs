using System;
using System.Collections.Generic;
using System.Linq;
using Server.Accounting;

namespace Shardwire
{
    // A deleted account's name is free for a stranger, and ServUO has no event for it. A crash would
    // bring the account back, so its removal waits for a save, or until a frame names its successor.
    internal sealed class AccountRemovals
    {
        private readonly Func<bool> namesAreSent;
        private readonly Link link;
        private readonly JsonWriter json = new JsonWriter();
        private readonly Dictionary<string, Holder> holders = new Dictionary<string, Holder>(StringComparer.OrdinalIgnoreCase);
        private Holder[] leftOutOfSave = new Holder[0];

        public AccountRemovals(Func<bool> namesAreSent, Link link)
        {
            this.namesAreSent = namesAreSent;
            this.link = link;
            RememberAll();
        }

        // Comes before each frame that has the name. Returns the account that has it now, or null.
        public IAccount Introduce(string name)
        {
            IAccount account = Accounts.GetAccount(name);
            if (account == null)
                return null;
            Holder before;
            if (holders.TryGetValue(name, out before) && !ReferenceEquals(before.Account, account))
                Report(before);
            Remember(account);
            return account;
        }

        // Null for an account that has lost its name: the sidecar would take it for the name's next owner.
        public IAccount Introduce(IAccount account) =>
            account != null && Holds(account, account.Username) ? Introduce(account.Username) : null;

        // Not afterwards: what a script deletes late in a save is still in that save.
        public void BeforeSave()
        {
            leftOutOfSave = holders.Values.Where(holder => !Holds(holder.Account, holder.Name)).ToArray();
        }

        public void AfterSave()
        {
            foreach (Holder holder in leftOutOfSave)
                Report(holder);
            leftOutOfSave = new Holder[0];
            RememberAll();
        }

        private static bool Holds(IAccount account, string name) => ReferenceEquals(Accounts.GetAccount(name), account);

        private void RememberAll()
        {
            foreach (IAccount account in Accounts.GetAccounts())
                Remember(account);
        }

        private void Remember(IAccount account)
        {
            if (!holders.ContainsKey(account.Username))
                holders[account.Username] = new Holder { Name = account.Username, Account = account };
        }

        private void Report(Holder gone)
        {
            holders.Remove(gone.Name);
            if (namesAreSent())
                link.Send(json.Begin("account.removed").Field("acct", gone.Name).Field("acctCreated", gone.Account.Created), FrameClass.Essential);
        }

        // The name is kept apart, since a script can rename an account.
        private struct Holder
        {
            public string Name;
            public IAccount Account;
        }
    }
}
