using System;
using System.Collections.Generic;
using System.Security.Cryptography;
using System.Text;
using Server;
using Server.Accounting;

namespace Shardwire
{
    // Gives a player a code that proves to a website whose account it is. Only its hash leaves the game.
    internal sealed class LinkCodes
    {
        // Without 0 1 B G I L O S U Z, which are read as one another or as one of these.
        private const string Alphabet = "23456789ACDEFHJKMNPQRTVWXY";
        private const int Length = 12;
        private const int GoodMinutes = 10;
        private static readonly TimeSpan BetweenCodes = TimeSpan.FromMinutes(1);

        private readonly string url;
        private readonly AccountRemovals accounts;
        private readonly Link link;
        private readonly JsonWriter json = new JsonWriter();
        private readonly Dictionary<IAccount, string> recent = new Dictionary<IAccount, string>();

        public LinkCodes(string url, AccountRemovals accounts, Link link)
        {
            this.url = url;
            this.accounts = accounts;
            this.link = link;
        }

        public void Give(Mobile player)
        {
            IAccount account = accounts.Introduce(player.Account);
            if (account == null)
                return;
            string code = null;
            if (link.Connected && !recent.TryGetValue(account, out code))
                code = Issue(account);
            if (code == null)
            {
                player.SendMessage("The shard cannot reach the website's service now, so there is no code. Please try again later.");
                return;
            }
            player.SendMessage($"Enter the code {code.Insert(8, "-").Insert(4, "-")} at {url}");
            player.SendMessage($"It works once, for {GoodMinutes} minutes. You can ask for a new one in a minute.");
            player.SendMessage("Give it to nobody, not even to staff: it shows when your houses will fall.");
        }

        // Null where the queue has no room.
        private string Issue(IAccount account)
        {
            string code = Draw();
            json.Begin("account.link.code")
                .Field("acct", account.Username)
                .Field("acctCreated", account.Created)
                .Field("codeSha256", HashOf(code))
                .Field("expiresAt", DateTime.UtcNow.AddMinutes(GoodMinutes));
            if (!link.Send(json, FrameClass.Essential))
                return null;
            recent[account] = code;
            Timer.DelayCall(BetweenCodes, () => { recent.Remove(account); });
            return code;
        }

        private static string Draw()
        {
            var code = new StringBuilder();
            var drawn = new byte[1];
            using (RandomNumberGenerator random = RandomNumberGenerator.Create())
            {
                while (code.Length < Length)
                {
                    random.GetBytes(drawn);
                    // The highest bytes would favour the first characters.
                    if (drawn[0] < 256 - 256 % Alphabet.Length)
                        code.Append(Alphabet[drawn[0] % Alphabet.Length]);
                }
            }
            return code.ToString();
        }

        private static string HashOf(string code)
        {
            using (SHA256 sha = SHA256.Create())
                return BitConverter.ToString(sha.ComputeHash(Encoding.ASCII.GetBytes(code))).Replace("-", "").ToLowerInvariant();
        }
    }
}
