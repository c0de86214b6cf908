import pytest

from tests.adapters.live.fixtures import chat, live, stopped  # noqa: F401
from tests.standins.slack import Slack


@pytest.fixture
def platform():
    return Slack
