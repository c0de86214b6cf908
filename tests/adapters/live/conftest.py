import pytest

from tests.adapters.live.fixtures import chat, live, stopped  # noqa: F401
from tests.standins.discord import Discord
from tests.standins.slack import Slack


@pytest.fixture(params=[Discord, Slack])
def platform(request):
    return request.param
