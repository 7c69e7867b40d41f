import socket

import pytest
from hypothesis import HealthCheck, settings

from tests import cloud, postgres

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def no_real_cloud():
    """An address in any test leads to a loopback port on which nothing listens."""
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        cloud.point_at(patch, closed.getsockname()[1])
        yield


@pytest.fixture(scope="session")
def postgres_url():
    """For tests marked `postgres`."""
    with postgres.running_server() as url:
        yield url
