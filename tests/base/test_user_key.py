from concurrent.futures import ProcessPoolExecutor

from tetris_suite.base.paths import state_folder
from tetris_suite.base.user_key import Purpose, is_own_key, key_for


def key(host, port=7023):
    return key_for(Purpose.PERSON, host, port)


def test_each_host_gets_a_key_of_its_own_and_always_the_same():
    assert key("ann.example") == key("Ann.example.", 7024)
    assert key("localhost") == key("127.0.0.1") == key("::1")
    others = key("bob.example"), key("localhost"), key("localhost", 7024)
    gateways = key_for(Purpose.GATEWAY, "localhost", 7023)
    assert len({key("ann.example"), *others, gateways}) == 5


def test_the_users_own_key_is_private_and_is_never_sent():
    sent, (file,) = key("ann.example"), state_folder().iterdir()
    assert (file.stat().st_mode & 0o777, sent in file.read_text()) == (0o600, False)


def test_consoles_that_start_together_agree():
    with ProcessPoolExecutor(4) as pool:
        assert len(set(pool.map(key, ["ann.example"] * 8))) == 1


def test_without_a_place_to_keep_it_there_is_no_key():
    state_folder().parent.mkdir(parents=True)
    state_folder().write_text("a file")
    assert key("localhost") is None
    assert not is_own_key(None, Purpose.PERSON, "localhost", 7023)
