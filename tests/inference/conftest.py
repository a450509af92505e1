import pytest

from tests.inference.local_hub import in_place_of_the_hub


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with in_place_of_the_hub(monkeypatch, tmp_path) as local:
        yield local
