import json

import httpx
import pytest

from adapters.cli.demo import SAMPLE_CHAT
from benchmarks.serving import serving

KEYS = {"ada": "ada-0123456789abcdef", "bo": "bo-0123456789abcdef"}


def connect(address, key=None):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    return httpx.Client(base_url=address, headers=headers, timeout=300, trust_env=False)


@pytest.fixture(scope="package")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("workbench")


@pytest.fixture(scope="package")
def address(data):
    with serving(data, "--model", "gap", environment={"UNBRAID_ANONYMIZE_KEY": "secret"}) as address:
        yield address


@pytest.fixture(scope="package")
def keyed_address(tmp_path_factory):
    keys = ",".join(f"{name}:{key}" for name, key in KEYS.items())
    environment = {"UNBRAID_API_KEYS": keys, "UNBRAID_ANONYMIZE_KEY": "secret"}
    options = "--model", "gap", "--max-upload", "1"
    with serving(tmp_path_factory.mktemp("keyed"), *options, environment=environment) as address:
        yield address


@pytest.fixture
def client(address):
    with connect(address) as client:
        yield client
        client.delete("/api/train")
        for run in client.get("/api/runs").json():
            client.delete(f"/api/runs/{run['id']}")


@pytest.fixture
def sample():
    return json.loads(SAMPLE_CHAT.read_bytes())
