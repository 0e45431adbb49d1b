"""POST /v1/links: a code from the game names its account once."""

import resource
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import wait_for
from harness.accounts import CODE, code_frame, redeem
from harness.delivery import await_ready
from harness.frames import HOUR, instant


@pytest.mark.parametrize("typed", [CODE, " 7kqm x3hd 94wf\r\n", "7kqmX3HD94WF"])
def test_a_code_works_once_however_it_is_typed(sidecar, typed):
    sidecar.deliver(code_frame())
    assert redeem(sidecar, typed).json() == {"shard": "britannia", "acct": "aldric"}
    sidecar.deliver(code_frame())
    assert redeem(sidecar).status == 404


def test_of_requests_that_come_together_one_wins(sidecar):
    sidecar.deliver(code_frame())
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda _: redeem(sidecar).status, range(8))
    assert sorted(answers) == [200] + [404] * 7


@pytest.mark.parametrize("retention", [False, True])
def test_a_kill_neither_renews_a_code_nor_loses_one(start, retention):
    sidecar = start(settings={"journal.max_age": "1ms"} if retention else {})
    sidecar.deliver(code_frame(), code_frame("AAAA-BBBB-CCCC", "Brenna"))
    assert redeem(sidecar).status == 200
    if retention:
        wait_for(lambda: not sidecar.page()["events"], "an empty journal")
    sidecar.kill()
    again = start()
    assert redeem(again).status == 404
    assert redeem(again, "AAAA-BBBB-CCCC").json()["acct"] == "brenna"


def test_a_code_ends_by_the_sidecars_clock(sidecar):
    sidecar.deliver(code_frame(after=-601_000))
    assert redeem(sidecar).status == 404
    ahead = code_frame("AAAA-BBBB-CCCC", after=24 * HOUR)
    sidecar.deliver(ahead | {"expiresAt": instant(ahead["t"] - 1)}, code_frame("B", after=HOUR))
    assert redeem(sidecar, "AAAA-BBBB-CCCC").status == 404
    assert redeem(sidecar, "B").status == 200


def test_removing_an_account_voids_its_codes(sidecar):
    frame = code_frame()
    sidecar.deliver(frame, {"kind": "account.removed", "t": frame["t"], "acct": "aldric"})
    assert redeem(sidecar).status == 404


def test_wrong_guesses_are_limited_for_each_client(sidecar):
    sidecar.deliver(code_frame())
    guesses = [redeem(sidecar, f"WRONG{n}", client="198.51.100.2").status for n in range(12)]
    assert guesses == [404] * 10 + [429] * 2
    refused = redeem(sidecar, client="198.51.100.2")
    assert (refused.status, 0 < int(refused.headers["Retry-After"]) <= 60) == (429, True)
    assert redeem(sidecar, client="192.0.2.1").status == 200


def test_with_no_client_wrong_guesses_lock_nobody_out(sidecar):
    sidecar.deliver(code_frame())
    assert [redeem(sidecar, f"WRONG{n}").status for n in range(12)] == [404] * 10 + [429] * 2
    assert redeem(sidecar).status == 200


def test_an_answer_of_503_spends_no_code(start):
    def limit_files(size):
        resource.prlimit(sidecar.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    sidecar = start()
    sidecar.deliver(code_frame())
    limit_files(4096)
    assert [redeem(sidecar).status for _ in range(2)] == [503, 503]
    limit_files(resource.RLIM_INFINITY)
    await_ready(sidecar)
    sidecar.stop()
    sidecar = start()
    assert [redeem(sidecar).status for _ in range(2)] == [200, 404]


@pytest.mark.parametrize("body", [b"", b"code=AB", b'{"code":7}', b"[]"])
def test_another_body_is_told_what_to_send(sidecar, body):
    answer = sidecar.request("/v1/links", sidecar.token(), "POST", body)
    assert (answer.status, '{"code":' in answer.json()["message"]) == (400, True)
    assert sidecar.request("/v1/links", None, "POST", body).status == 401
