"""`shardwire check`."""

import json

import pytest

from harness import shardwire
from harness.frames import beat, encode, house, lines, servuo_cases, vendor

NO_OFFSET = vendor(fees={"nextPayAt": "2026-09-01T06:00:00"})


def report(*arguments, **options):
    result = shardwire("check", "--format", "json", *arguments, **options)
    return result.returncode, json.loads(result.stdout)


def findings(checked):
    return [(p["line"], p["severity"], p["code"], p["pointer"]) for p in checked["problems"]]


def test_servuo_frames_have_no_errors(write):
    frames = [case["frame"] for case in servuo_cases()]
    status, checked = report(write("frames.ndjson", lines(*frames)))
    assert (status, checked["frames"]) == (0, len(frames))


def test_a_problem_reads_like_a_compilers(write):
    path = write("frames.ndjson", lines(*11 * [beat(1)], NO_OFFSET))
    result = shardwire("check", path)
    assert result.returncode == 1
    assert (
        f'{path}:12: error: /fees/nextPayAt: "2026-09-01T06:00:00" has no UTC offset; end it with Z'
        in result.stdout + result.stderr
    )


def test_json_format_places_each_problem(write):
    first = write("a.ndjson", lines(beat(1), b"", NO_OFFSET))
    second = write("b.ndjson", lines(house(hue=3)))
    status, checked = report(first, second)
    assert (status, checked["frames"]) == (1, 3)
    assert findings(checked) == [
        (3, "error", "schema", "/fees/nextPayAt"),
        (1, "warning", "unknown-field", "/hue"),
    ]
    assert [problem["file"] for problem in checked["problems"]] == [str(first), str(second)]


@pytest.mark.parametrize(
    ("frame", "code"),
    [
        (house(hue=3), "unknown-field"),
        ({"kind": "guild.war"}, "unknown-kind"),
        ({"kind": "account.login.attempt", "acct": "a", "accepted": True}, "attempt-verdict"),
        (vendor(fees={"exempt": True, "periodsRemaining": 3}), "exempt-with-schedule"),
    ],
)
def test_a_warning_fails_only_a_strict_check(frame, code):
    text = lines(frame).decode()
    status, checked = report("-", stdin=text)
    assert status == 0
    assert [(p["severity"], p["code"]) for p in checked["problems"]] == [("warning", code)]
    assert shardwire("check", "--strict", "-", stdin=text).returncode == 1


def test_a_file_saved_on_windows_is_clean(write):
    path = write("f.ndjson", b"\xef\xbb\xbf" + encode(house()) + b"\r\n\r\n" + encode(vendor()))
    assert report("--strict", path) == (0, {"frames": 2, "problems": []})


def test_utf16_is_named_as_the_cause(write):
    status, checked = report(write("f.ndjson", lines(house()).decode().encode("utf-16")))
    assert (status, checked["problems"][0]["code"]) == (1, "not-utf8")


@pytest.mark.parametrize("name", ["frames.json", "FRAMES.JSON"])
@pytest.mark.parametrize(("content", "count"), [(house(), 1), ([house(), vendor()], 2), ([], 0)])
def test_a_json_file_holds_a_frame_or_an_array(write, name, content, count):
    path = write(name, "\ufeff" + json.dumps(content, indent=2).replace("\n", "\r\n"))
    assert report(path) == (0, {"frames": count, "problems": []})


def test_a_bad_frame_in_an_array_leaves_the_others(write):
    status, checked = report(write("f.json", json.dumps([house(), NO_OFFSET, vendor()], indent=2)))
    assert (status, checked["frames"]) == (1, 3)
    assert [problem["code"] for problem in checked["problems"]] == ["schema"]


def test_a_missing_file_is_named(tmp_path):
    result = shardwire("check", tmp_path / "absent.ndjson")
    assert result.returncode in (1, 2)
    assert "absent.ndjson" in result.stderr


@pytest.mark.parametrize("arguments", [[], ["--format", "xml", "-"], ["--no-such-flag", "-"]])
def test_wrong_usage_exits_2(arguments):
    result = shardwire("check", *arguments)
    assert result.returncode == 2
    assert result.stderr


def test_a_schema_alone_checks_any_value(write):
    schema = {
        "definitions": {"address": {"type": "string", "format": "ipv4"}},
        "type": ["array", "integer", "object"],
        "items": {"$ref": "#/definitions/address"},
    }
    values = '7\n["10.0.0.1"]\n["10.0.0.1","10.0.0"]\nnull\n{"password":"not a frame"}\n'
    status, checked = report("--schema", write("s.json", json.dumps(schema)), "-", stdin=values)
    assert (status, checked["frames"]) == (1, 5)
    assert findings(checked) == [(3, "error", "schema", "/1"), (4, "error", "schema", "")]


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ('{"$ref":"other.json#/a"}', "$ref"),
        ('{"$dynamicRef":"#a"}', "$dynamicRef"),
        ('{"type":"text"}', "type"),
        ("{", "s.json"),
    ],
)
def test_a_schema_that_cannot_be_applied_exits_2(write, schema, cause):
    result = shardwire("check", "--schema", write("s.json", schema), "-", stdin="1\n")
    assert result.returncode == 2
    assert cause in result.stderr
