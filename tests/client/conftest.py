import pytest

from tests.support.connections import Network


@pytest.fixture
def network(monkeypatch):
    return Network(monkeypatch)
