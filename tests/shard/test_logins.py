from rig.shard import PASSWORD


def result(shard, client, via):
    """The one result for that packet, which must follow one attempt with no verdict."""
    data = shard.expect("account.login.result", ip=client.ip, via=via)
    attempt, only = (e for e in shard.events() if (e.get("ip"), e.get("via")) == (client.ip, via))
    assert (attempt["kind"], attempt["acct"]) == ("account.login.attempt", data["acct"])
    assert "accepted" not in attempt
    assert "acctCreated" not in attempt
    assert data.get("acctCreated") == (shard.created(data["acct"]) if data["accepted"] else None)
    assert only == data
    assert PASSWORD.encode() not in b"".join(shard.relay.lines)
    return data


def test_a_wrong_password_is_rejected(shard, client):
    _, account = shard.player()
    assert not client.login(account, PASSWORD + "!")
    data = result(shard, client, "login")
    assert (data["acct"], data["accepted"], data["reason"]) == (account, False, "BadPass")
    assert data["derived"]["verdict"] == "rejected"


def test_the_right_password_is_accepted_in_both_packets(shard, client):
    _, account = shard.player()
    assert client.login(account, PASSWORD)
    assert client.enter_game(account, PASSWORD)
    for via in ("login", "game"):
        data = result(shard, client, via)
        assert (data["acct"], data["accepted"]) == (account, True)
        assert "reason" not in data


def test_the_game_packet_may_name_another_account(shard, client):
    (_, own), (_, other) = shard.player(), shard.player()
    assert client.login(own, PASSWORD)
    assert not client.enter_game(other, PASSWORD + "!")
    data = result(shard, client, "game")
    assert (data["acct"], data["accepted"]) == (other, False)


def test_an_unknown_name_arrives_as_typed(shard, client):
    typed = 'No"Body\\\x01\xe9'
    assert not client.login(typed, PASSWORD)
    data = result(shard, client, "login")
    assert (data["acct"], data["accepted"], data["reason"]) == (typed, False, "Invalid")
