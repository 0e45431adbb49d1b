"""The PHP receiver, on a careless host."""

import pytest

from harness.frames import HOUR
from harness.weekend import PLAYERS, now
from websites.sites import (
    BOM,
    SECRET,
    WRONG_SECRET,
    check_receiver,
    fetch,
    item,
    notice,
    post_event,
    signed,
)


def test_the_php_receiver_mails_once(sidecar, inbox, php):
    for player in PLAYERS:
        php.add_link(player, now() - 60_000)
    check_receiver(php.hook, sidecar, inbox, now() - 72 * HOUR)


HARMLESS = {
    "clean": lambda text: text,
    "bom": lambda text: BOM + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom and crlf": lambda text: BOM + text.replace("\n", "\r\n"),
    "stray output": lambda text: f"\n<p>{SECRET}</p>{' ' * 100_000}{text}?>\n\n",
    "a warning": lambda text: text.replace("return", "echo $nothing; return"),
}
BROKEN = {
    "empty": lambda _: "",
    "no tag": lambda text: text.replace("<?php", ""),
    "no return": lambda text: text.replace("return", "$config ="),
    "no arrow": lambda text: text.replace("'secret' =>", "'secret'"),
    "no arrow after a bom": lambda text: BOM + text.replace("'secret' =>", "'secret'"),
    "no quotes": lambda text: text.replace(f"'{SECRET}'", SECRET),
    "exit": lambda text: text.replace("return", f"exit('{SECRET}'); return"),
    "flush and exit": lambda text: text.replace("return", "ob_flush(); flush(); exit; return"),
    "fatal": lambda text: text.replace("return", "function time() {} return"),
    "placeholder": lambda text: text.replace(SECRET, "whsec_..."),
    "empty key": lambda text: text.replace(SECRET, "whsec_"),
    "wrong database": lambda text: text.replace("site.db", "other.db"),
    "wrong driver": lambda text: text.replace("sqlite:", "sqllite:"),
    **{
        f"misspelled {key}": lambda text, key=key: text.replace(f"'{key}'", f"'{key}s'")
        for key in ("secret", "dsn", "from", "unsubscribe")
    },
}


@pytest.mark.parametrize("change", HARMLESS)
def test_the_php_receiver_overlooks_what_its_config_prints(php, inbox, change):
    (php.site / "config.php").write_bytes(HARMLESS[change](php.config).encode())
    php.add_link("aldric", now())
    event = notice("aldric", item("Oak", now()))
    refusal = fetch(signed(php.hook, event, WRONG_SECRET))
    assert refusal == (401, "The signature is wrong or too old.")
    inbox.answer = "451 Try later"
    assert post_event(php.hook, event) == 500
    inbox.answer = "250 OK"
    assert fetch(signed(php.hook, event)) == (204, "")
    assert inbox.take("aldric")[0]["From"] == "notices@example.org"


def test_the_php_receiver_refuses_until_it_is_repaired_and_keeps_its_secret(php, inbox):
    php.add_link("aldric", now())
    event, config = notice("aldric", item("Oak", now())), php.site / "config.php"
    faults = [
        *((config, change(php.config).encode()) for change in BROKEN.values()),
        (config, php.config.encode("utf-16")),
        (config, None),
        (php.sendmail, b"raise SystemExit(75)"),
        (php.sendmail, None),
    ]
    for path, content in faults:
        good = path.read_bytes()
        path.unlink()
        if content is not None:
            path.write_bytes(content)
        status, text = fetch(signed(php.hook, event))
        forged_status, forged_text = fetch(signed(php.hook, event, WRONG_SECRET))
        assert status == 500 and forged_status in (401, 500), (path, content)
        printed = (text + forged_text + php.log.read_text()).replace("\0", "")
        assert SECRET[:12] not in printed, content
        path.write_bytes(good)
    inbox.take()
    assert [acct for acct, _ in php.take(event)] == ["aldric"]
