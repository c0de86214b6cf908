import re
import socket

import pytest

from adapters.cli import run as command
from adapters.web.options import parse_keys
from disentangler import UnbraidError
from tests.adapters.web.chats import document, downloaded, run
from tests.adapters.web.conftest import KEYS, connect


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example:8000"},
        {"Host": "["},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_website_can_neither_read_nor_drive(client, headers):
    assert client.get("/api/runs", headers=headers).status_code == 403
    assert client.post("/api/runs", data={"source": "demo"}, headers=headers).status_code == 403
    assert client.get("/api/runs").json() == []


def test_the_servers_own_pages_and_links_to_them_are_let_in(client, address):
    assert client.get("/api/runs", headers={"Origin": address}).status_code == 200
    assert client.get("/api/runs", headers={"Host": "[::1]:9000"}).status_code == 200
    page = client.get("/", headers={"Sec-Fetch-Site": "cross-site"})
    assert page.status_code == 200
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize("key", [None, "ada", KEYS["ada"][:-1]])
def test_every_documented_route_needs_a_key(keyed_address, key):
    with connect(keyed_address, key) as client:
        paths = client.get("/api/openapi.json").json()["paths"]
        assert "/api/predict" in paths
        for path, methods in paths.items():
            for method in methods:
                assert client.request(method, re.sub(r"{\w+}", "1", path)).status_code == 401, path


def test_each_key_has_its_own_models_results_and_streams(keyed_address, sample):
    with connect(keyed_address, KEYS["ada"]) as ada, connect(keyed_address, KEYS["bo"]) as bo:
        own = run(ada, "predict", document())
        ada.post("/api/train", json=sample).raise_for_status()
        ada.post("/api/predict", json=document()).raise_for_status()
        ada.post("/api/stream/general", json={"id": "1", "author": "a", "text": "hi"}).raise_for_status()

        assert bo.get("/api/runs").json() == []
        assert bo.get(f"/api/runs/{own['id']}/channels/0").status_code == 404
        assert bo.delete(f"/api/runs/{own['id']}").status_code == 404
        assert bo.post("/api/runs", data={"source": own["id"]}).status_code == 404
        assert bo.get("/api/statistics").status_code == 404
        assert bo.post("/api/predict?model=trained", json=document()).status_code == 400
        reply = {"id": "2", "author": "b", "text": "hi", "reply_to": "1"}
        assert bo.post("/api/stream/general", json=reply).json()["parent"] is None
        theirs = downloaded(bo, run(bo, "predict", document()), anonymize=True)
        assert theirs[0]["author"] != downloaded(ada, own, anonymize=True)[0]["author"]


def test_a_body_past_the_limit_is_refused_with_or_without_a_length(keyed_address):
    with connect(keyed_address, KEYS["ada"]) as client:
        large = b" " * (2**20 + 1)
        for content in (large, iter([large])):
            response = client.post("/api/predict", content=content)
            assert response.status_code == 413
            assert "1 MB" in response.json()["error"]


def test_listening_beyond_loopback_needs_keys(monkeypatch, capsys, tmp_path):
    monkeypatch.delenv("UNBRAID_API_KEYS", raising=False)
    assert command(["serve", "--host", "0.0.0.0", "--data", str(tmp_path)]) == 1
    assert "UNBRAID_API_KEYS" in capsys.readouterr().err


def test_a_taken_port_is_one_line(capsys, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert command(["serve", "--port", str(taken.getsockname()[1]), "--data", str(tmp_path)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "--port" in line


@pytest.mark.parametrize("text", ["x" * 20, "ada:xxxx", "../a:" + "x" * 20, f"a:{'x' * 20},b:{'x' * 20}"])
def test_bad_keys_are_refused_without_being_shown(text):
    with pytest.raises(UnbraidError, match="UNBRAID_API_KEYS") as refusal:
        parse_keys(text)
    assert "xxxx" not in str(refusal.value)
