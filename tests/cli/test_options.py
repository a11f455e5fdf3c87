import pytest

from tetris_suite.base.sockets import format_address, parse_address
from tetris_suite.cli.main import tetris


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("host", ("host", None)),
        ("host:7", ("host", 7)),
        (":7", ("", 7)),
        ("::1", ("::1", None)),
        ("[::1]", ("::1", None)),
        ("[::1]:7", ("::1", 7)),
    ],
)
def test_addresses(text, address):
    assert parse_address(text) == address
    assert parse_address(format_address(address[0], 9)) == (address[0], 9)


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("play", "--engine-cmd"),
        ("match", "--player-cmd"),
        ("check engine", "--cmd"),
        ("check client", "--cmd"),
    ],
)
def test_a_program_option_that_is_given_twice_warns_and_takes_the_last(path, name, capsys):
    command = tetris
    for word in path.split():
        command = command.get_command(None, word)
    values = command.make_context(path, [name, "first", name, "last"]).params.values()
    assert f"warning: {name} takes one program" in capsys.readouterr().err
    assert "last" in values
    assert "first" not in values
