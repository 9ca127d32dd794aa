import json
import os
import stat
from contextlib import closing
from http.client import HTTPConnection

import psutil
import pytest

from gazegraph.errors import InputError
from gazegraph.views.monitor.access import HOST, access_key, address, list_port, unlist_port
from gazegraph.views.monitor.server import STATIC, Server


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    actions = {"half": lambda request: {"half": request.number("x", 0, 1) / 2}}
    with closing(Server("live.html", lambda: actions, 0)) as running:
        yield running


def fetch(server, path="/api/half", body='{"x": 1}', method="POST", **headers):
    with closing(HTTPConnection(HOST, server.port)) as connection:
        connection.request(method, path, body, {"X-Key": access_key(), **headers})
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers


def test_it_answers_its_own_page_on_loopback_alone(server):
    status, body, _ = fetch(server, Origin=f"http://{HOST}:{server.port}")
    assert (status, json.loads(body)) == (200, {"half": 0.5})
    listening = [
        c.laddr for c in psutil.net_connections() if c.pid == os.getpid() and c.status == "LISTEN"
    ]
    assert [a.ip for a in listening if a.port == server.port] == [HOST]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": f"http://{HOST}:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "other.example"}, 403),
        ({"X-Key": ""}, 401),
        ({"X-Key": "wröng"}, 401),
    ],
    ids=str,
)
def test_other_sites_and_users_are_refused(server, headers, status):
    assert fetch(server, **headers)[0] == status


@pytest.mark.parametrize(
    "body", ["", "[1]", '{"x": "1"}', '{"x": NaN}', '{"x": 2}', "[" * 50_000], ids=len
)
def test_bad_requests_get_a_reason(server, body):
    status, answer, _ = fetch(server, body=body)
    assert status == 400
    assert "must be" in json.loads(answer)["error"]


def test_the_page_cannot_be_framed_holds_no_key_and_loads_nothing_from_outside(server):
    status, page, headers = fetch(server, "/", None, "GET")
    assert (status, access_key() in page) == (200, False)
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert not [f.name for f in STATIC.iterdir() if f.suffix != ".svg" and "://" in f.read_text()]


def test_the_key_is_private_and_the_command_prints_it(server, tmp_path, gazegraph):
    assert stat.S_IMODE((tmp_path / "gazegraph" / "monitor-key").stat().st_mode) == 0o600
    assert gazegraph("monitor", "--port", server.port).strip() == address(server.port)


def test_the_command_finds_the_port_of_a_running_monitor(server, gazegraph):
    list_port(server.port)
    assert gazegraph("monitor").strip() == address(server.port)
    unlist_port(server.port)
    assert ":8765/" in gazegraph("monitor")


def test_a_port_in_use_is_named(server):
    with pytest.raises(InputError, match=f"cannot use port {server.port}"):
        Server("live.html", dict, server.port)
