"""What `shardwire check` prints, and what makes it fail."""

import os
import pty
import re
import select
import subprocess
from xml.etree import ElementTree

import pytest

from harness import BINARY, environment, shardwire, wait_for
from harness.frames import beat, hello, house, lines, vendor

HOSTILE = '</failure>]]><a b="&">\x00\x1b\r\n::error::%0A\ufffe\uffff'


def junit(*arguments):
    result = shardwire("check", "--format", "junit", *arguments)
    return result.returncode, ElementTree.fromstring(result.stdout).find("testsuite")


def test_junit_has_a_case_a_file(write):
    files = [
        write("clean.ndjson", lines(house())),
        write("warned.ndjson", lines(house(hue=3))),
        write("bad.ndjson", lines(beat(1), house(stage="Ruined"))),
    ]
    status, suite = junit(*files)
    assert (status, suite.get("tests"), suite.get("failures")) == (1, "3", "1")
    assert [case.get("name") for case in suite] == [str(file) for file in files]
    assert [[part.tag for part in case] for case in suite] == [[], ["system-out"], ["failure"]]
    assert f"{files[2]}:2: error: /stage" in suite[2][0].text
    assert junit("--strict", *files)[1].get("failures") == "2"


def test_junit_keeps_hostile_text_as_text(write):
    name = os.fsdecode(b'<a "b">&\x01\xff.ndjson')
    frames = lines(house(stage=HOSTILE), house(**{HOSTILE: 1}), b'{"kind":"\xff"}')
    status, suite = junit("--strict", write(name, frames))
    assert status == 1
    assert [part.tag for part in suite.iter()] == ["testsuite", "testcase", "failure"]
    assert '<a "b">&' in suite[0].get("name")
    assert "</failure>]]>" in suite[0][0].text
    assert len(suite[0][0].text.splitlines()) == 3


def test_junit_lists_200_problems_and_counts_the_rest(write):
    failure = junit(write("f.ndjson", 205 * b"{x\n"))[1][0][0]
    assert failure.get("message") == "205 problems"
    assert failure.text.splitlines()[200:] == ["and 5 more"]


def test_junit_fails_a_case_for_a_missing_kind(write):
    status, suite = junit(write("f.ndjson", lines(beat(1))), "--require", "house.decay")
    assert (status, suite.get("failures")) == (1, "1")
    assert "house.decay" in suite.find("testcase/failure").text


def annotations(*arguments):
    printed = shardwire("check", "--format", "github", *arguments).stdout
    return [line for line in printed.splitlines() if line.lstrip().startswith("::")]


def test_github_annotates_each_line(write, tmp_path):
    path = write("a,b:%.ndjson", lines(house(hue=3), house(stage=HOSTILE)))
    place = f"file={tmp_path}/a%2Cb%3A%25.ndjson"
    warning, error, missing = annotations(path, "--require", "vendor.listing")
    assert warning.startswith(f"::warning {place},line=1,title=unknown-field::/hue")
    assert error.startswith(f"::error {place},line=2,title=schema::/stage")
    assert "%250A" in error
    assert missing.startswith("::error title=kind-missing::")
    assert annotations("--strict", path)[0].startswith("::error ")


def test_a_folder_stands_for_the_frame_files_below_it(write, tmp_path):
    wanted = [write(f"in/{name}", "{") for name in ("a.NDJSON", "b/c.jsonl", "d.json/e.json")]
    for name in ("notes.txt", "._a.ndjson", ".git/x.json"):
        write(f"in/{name}", "{")
    assert [case.get("name") for case in junit(tmp_path / "in")[1]] == [str(p) for p in wanted]


def test_a_folder_with_no_frame_files_fails(write):
    result = shardwire("check", write("in/notes.txt", "").parent)
    assert result.returncode == 2
    assert "holds no .ndjson" in result.stderr


def test_the_summary_counts_by_kind_and_code(write):
    path = write("f.ndjson", lines(house(hue=1), house(hue=2), vendor(), b"{"))
    summary = shardwire("check", path).stdout.splitlines()[3:]
    assert [" ".join(line.split()) for line in summary] == [
        "By kind:",
        "2 house.decay",
        "1 vendor.listing",
        "By code:",
        "1 not-json",
        "2 unknown-field",
        "4 frames, 1 error, 2 warnings",
    ]


def test_progress_shows_on_a_terminal_and_is_wiped():
    screen, terminal = pty.openpty()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": terminal}
    with subprocess.Popen([BINARY, "check", "-"], env=environment(None), **pipes) as check:

        def feed():
            check.stdin.write(2000 * lines(beat(1)))
            check.stdin.flush()
            return select.select([screen], [], [], 0)[0]

        wait_for(feed, "progress")
        printed = check.communicate()[0]
    shown = b""
    while select.select([screen], [], [], 0.1)[0]:
        shown += os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)
    assert re.search(rb"\d+ frames", shown)
    assert shown.endswith(b"\r\x1b[K")
    assert b"\x1b" not in printed


def test_require_names_each_kind_with_no_valid_frame(write):
    path = write("f.ndjson", lines(vendor(), house(stage="Ruined")))
    printed = shardwire("check", path, "--require", "vendor.listing", "house.decay", "a.b").stdout
    assert re.findall(r"no valid (\S+) appeared \[kind-missing]", printed) == ["a.b", "house.decay"]


def test_require_fails_a_silent_emitter():
    assert shardwire("check", "-", stdin="").returncode == 0
    assert shardwire("check", "--require", "house.decay", "-", stdin="").returncode == 1


def test_require_looks_through_every_file_before_or_after_it(write):
    files = [write("a.ndjson", lines(house())), write("b.ndjson", lines(vendor()))]
    required = ["--require", "house.decay", "vendor.listing"]
    assert shardwire("check", *files, *required).returncode == 0
    assert shardwire("check", *required, *files).returncode == 0


def test_allow_exempts_only_the_warning_that_it_names(write):
    path = write("f.ndjson", lines(house(hue=3), {"kind": "guild.war"}))
    one = ["check", "--strict", "--allow", "unknown-field"]
    assert shardwire(*one, path).returncode == 1
    both = shardwire(*one, "--allow", "unknown-kind", path)
    assert both.returncode == 0
    assert "2 warnings" in both.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--allow", "unknown-feild", "-"], "unknown-field"),
        (["--allow", "not-json", "-"], "--allow"),
        (["--for", "1s", "-"], "--listen"),
        (["--listen", "127.0.0.1:0", "-"], "either"),
        (["--listen", "127.0.0.1:0", "--events"], "at most one"),
        (["--listen", "127.0.0.1:0", "--for", "soon"], "soon"),
    ],
)
def test_wrong_usage_names_its_cause(arguments, cause):
    result = shardwire("check", *arguments, stdin="")
    assert result.returncode == 2
    assert cause in result.stderr


def test_a_file_that_ends_inside_its_hello_fails(write):
    assert shardwire("check", write("f.ndjson", lines(hello())[:-5])).returncode == 1
