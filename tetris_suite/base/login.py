"""The name to use for a player who has set none."""

import getpass


def login_name() -> str | None:
    try:
        return getpass.getuser()[:32]
    except (KeyError, OSError):
        return None
