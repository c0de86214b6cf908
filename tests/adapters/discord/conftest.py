import pytest

from tests.adapters.live.fixtures import chat, live, stopped  # noqa: F401
from tests.standins.discord import Discord


@pytest.fixture
def platform():
    return Discord
