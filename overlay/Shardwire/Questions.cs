using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using Server;
using Server.Accounting;

namespace Shardwire
{
    // Passes a player's words to the sidecar, and shows the lines that come back. It never waits.
    internal sealed class Questions
    {
        private const int PatienceMs = 5000;
        private const int MostWaiting = 1000;
        private const int MostWords = 16;
        private const string NoAnswer = "The shard's warning service does not answer, so your warnings cannot be shown. Please try again later.";
        // The sidecar may have acted on the words all the same.
        private const string NoResult = "The shard's warning service does not answer. Please look again later, to see whether that worked.";

        private readonly AccountRemovals accounts;
        private readonly ISweeper houses;
        private readonly Link link;
        private readonly JsonWriter json = new JsonWriter();
        private readonly Dictionary<long, Question> waiting = new Dictionary<long, Question>();
        private readonly Stopwatch uptime = Stopwatch.StartNew();
        private long lastId;

        public Questions(AccountRemovals accounts, ISweeper houses, Link link)
        {
            this.accounts = accounts;
            this.houses = houses;
            this.link = link;
        }

        // With no words at all, the player has entered the world. `command` is what players type.
        public void Ask(Mobile player, string command, string[] words)
        {
            IAccount account = accounts.Introduce(player.Account);
            if (account == null)
                return;
            if (link.Connected && !link.AnswersAsks)
            {
                if (words != null)
                    player.SendMessage("This shard's warning service is too old for this command. Please tell the staff.");
                return;
            }
            if (waiting.Values.Count(question => question.Account == account) >= 2)
            {
                player.SendMessage("Please wait for the answer to your last command.");
                return;
            }
            // Entering the world ends a house's condemnation, and the greeting must know.
            if (words == null)
                houses.Restate(account);
            json.Begin("link.ask").Field("id", ++lastId).Field("acct", account.Username).Field("acctCreated", account.Created).Field("command", command);
            if (words == null)
            {
                json.Field("greeting", true);
            }
            else
            {
                json.BeginArray("words");
                foreach (string word in words.Take(MostWords))
                    json.Element(word);
                json.EndArray();
            }
            if (waiting.Count < MostWaiting && link.Ask(json))
                waiting[lastId] = new Question { Player = player, Account = account, DueMs = uptime.ElapsedMilliseconds + PatienceMs, Changes = words?.Length > 0 };
            else
                player.SendMessage(words?.Length > 0 ? "The shard's warning service does not answer, so nothing was changed. Please try again later." : NoAnswer);
        }

        public void Tick()
        {
            for (Reply answer; link.TakeAnswer(out answer);)
                Settle(answer.Count("id"), answer.Texts("lines"));
            if (waiting.Count == 0)
                return;
            foreach (KeyValuePair<long, Question> late in waiting.Where(one => one.Value.DueMs <= uptime.ElapsedMilliseconds).ToList())
                Settle(late.Key, new[] { late.Value.Changes ? NoResult : NoAnswer });
        }

        private void Settle(long id, IEnumerable<string> lines)
        {
            Question question;
            if (!waiting.TryGetValue(id, out question))
                return;
            waiting.Remove(id);
            // Staff can move a character to another account.
            foreach (string line in lines.Where(unused => question.Player.Account == question.Account))
                question.Player.SendMessage(line);
        }

        private sealed class Question
        {
            public Mobile Player;
            public IAccount Account;
            public long DueMs;
            public bool Changes;
        }
    }
}
