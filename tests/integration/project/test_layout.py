"""Includes point one way, and only os/ knows the system, as the page for contributors says."""

import re

from harness import ROOT

STAGES = "link schema derive store http simulate"
LAYERS = f"base,os,json,event,config,transfer,{STAGES},catalog,watch,notify,outputs,"
LAYERS += "upkeep,intake,control conform,api,pipeline,cli"
LEVELS = {name: level for level, layer in enumerate(LAYERS.split(",")) for name in layer.split()}
# C++'s own headers have no ending, so any other must be a library's.
LIBRARIES = (
    "boost/(?!asio/posix)|CLI/|librdkafka/|lz4|prometheus/|rapidjson/|re2/|simdjson|spdlog/"
    "|curl/|pcre2|openssl/|sqlite3|toml|utf8proc|xxhash|zlib|zmq"
)
SOURCES = {
    path.relative_to(ROOT / "sidecar"): path.read_text()
    for path in (ROOT / "sidecar").rglob("*")
    if path.suffix in (".h", ".cc")
}


def test_a_folder_includes_only_itself_and_the_layers_below():
    assert {path.parts[0] for path in SOURCES} == LEVELS.keys()
    wrong = [
        (str(path), included)
        for path, text in SOURCES.items()
        for included in re.findall(r'#include "(\w+)/', text)
        if included not in ("absl", "re2", path.parts[0])
        and LEVELS[included] >= LEVELS[path.parts[0]]
    ]
    assert wrong == []


def test_only_os_includes_the_systems_headers():
    wrong = [
        (str(path), included)
        for path, text in SOURCES.items()
        for included in re.findall(r"#include <(.+\.h(?:pp)?|csignal)>", text)
        if path.parts[0] != "os" and not re.match(LIBRARIES, included)
    ]
    assert wrong == []
