import pytest

from tetris_suite.terminal.config.settings_file import load


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "config.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(path, options)

    return read
