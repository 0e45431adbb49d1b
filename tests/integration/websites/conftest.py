"""The example websites and their mail server."""

import socket
import subprocess
from contextlib import suppress

import pytest
from aiosmtpd.controller import Controller

from harness import wait_for
from websites.sites import (
    Inbox,
    Node,
    Php,
    Portal,
)


@pytest.fixture
def inbox():
    handler = Inbox()
    server = Controller(handler, hostname="127.0.0.1", port=handler.port, ready_timeout=20)
    server.start()
    yield handler
    server.stop()


@pytest.fixture
def spawn():
    started = []

    def run(*command, port=None, **options):
        def listens():
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return True

        started.append(subprocess.Popen(command, **options))
        wait_for(lambda: port is None or listens(), "the website to listen")
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def portal(spawn, inbox, tmp_path):
    return Portal(spawn, inbox, tmp_path)


@pytest.fixture
def php(inbox, spawn, tmp_path):
    return Php(spawn, inbox, tmp_path)


@pytest.fixture
def node(spawn, broker, prefix, tmp_path):
    return Node(spawn, broker, prefix, tmp_path)


@pytest.fixture(params=["portal", "php", "node"])
def website(request):
    example = request.getfixturevalue(request.param)
    if request.param == "portal":
        example.serve(request.getfixturevalue("sidecar"))
    return example
