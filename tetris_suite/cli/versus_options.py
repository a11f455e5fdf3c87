"""What `tetris play` makes of its versus options."""

from collections.abc import Mapping, Sequence

import click

from tetris_suite.cli.seat_commands import BOT, KEYBOARD, NOBODY, REMOTE
from tetris_suite.core.protocol.enums import Duel, Role
from tetris_suite.core.rules.match_settings import MatchSettings

_ONLY_IN_A_MATCH = ("first-to", "garbage-delay")


def opponents(
    versus: str | None, given: Mapping[str, object], match: MatchSettings, solo: Sequence[str]
) -> tuple[str | None, int]:
    """Who the other boards' players are, if there are any, and the number of boards.

    `given` are the match options on the command line, and `solo` those that need one board.
    """
    asked = [f"--versus {versus}"] * bool(versus)
    asked += [f"--duel {given.get('duel')}"] * (given.get("duel", Duel.NONE) != Duel.NONE)
    asked += [f"--boards {given.get('boards')}"] * (given.get("boards", 1) != 1)
    if asked and solo:
        raise click.UsageError(f"{solo[0]} is for a game with one board, not {asked[0]}; drop one.")
    if versus and given.get("boards") == 1:
        raise click.UsageError("--versus needs 2 boards or more, not --boards 1.")
    if versus == KEYBOARD and given.get("boards", 2) != 2:
        raise click.UsageError("--versus keyboard is for 2 boards; drop --boards.")
    if not asked and (solo or match.boards == 1):
        if unused := [name for name in _ONLY_IN_A_MATCH if name in given]:
            raise click.UsageError(f"--{unused[0]} needs a match; add --versus bot or remote.")
        return None, 1
    return versus or BOT, 2 if versus == KEYBOARD else max(2, match.boards)


def solo_options(
    player: str | None, chooser: str | None, foreign: Mapping[str, str], panes: bool
) -> list[str]:
    return [
        *[f"--player {REMOTE}"] * (player == REMOTE),
        *[f"--chooser {chooser}"] * (chooser not in (None, NOBODY)),
        *["--chooser-cmd"] * (Role.CHOOSER in foreign),
        *["--panes"] * panes,
    ]
