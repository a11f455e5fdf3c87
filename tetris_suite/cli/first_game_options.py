"""The options by which `tetris play` starts from an earlier game, which it hands to its engine."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from tetris_suite.base.command_hints import program
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.paths import data_folder
from tetris_suite.base.setting_types import Number
from tetris_suite.cli import options
from tetris_suite.cli.option_groups import gathered
from tetris_suite.core.rules.match_settings import MAX_BOARDS
from tetris_suite.core.rules.settings import SECOND
from tetris_suite.launcher.specs import SettingValues

if TYPE_CHECKING:
    from tetris_suite.records.unfinished import ContinuableGame
    from tetris_suite.server.engine.first_game import Continue, PlayOn

_LAST = "last"
_LONGEST_REPLAY_SECONDS = 360_000


class FirstGameOptions(NamedTuple):
    """FirstGameOptions name an unfinished game to continue, or a replay to play on from."""

    continued: str | None
    source: str | None
    at: float | None
    from_board: int | None

    @property
    def option(self) -> str | None:
        """The option that asks for an earlier game, if either was given."""
        if self.continued is not None:
            return "--continue"
        return "--from" if self.source is not None else None

    def check(self) -> None:
        """Raise UsageError if these options contradict each other."""
        if self.continued is not None and self.source is not None:
            raise click.UsageError("--continue and --from each name a game; drop one.")
        if self.source is None and (self.at is not None or self.from_board is not None):
            raise click.UsageError("--at and --from-board are for a replay; add --from FILE.")

    def game_to_continue(self) -> "ContinuableGame":
        """Find the game that --continue means, or raise TetrisError."""
        from tetris_suite.records.unfinished import continuable_games

        games = continuable_games(data_folder(), with_those_in_use=True)
        if not games:
            raise TetrisError(
                f"there is no unfinished game to continue. Start one: {program()} play"
            )
        for game in games:
            if self.continued == _LAST or Path(self.continued or "").name == game.name:
                return game
        raise TetrisError(
            f"{self.continued} is not the replay of an unfinished game. "
            f"`{program()}` lists those under Continue."
        )

    def values(self) -> SettingValues:
        """Return these options by their names, for the engine."""
        return {
            "continue": self.continued,
            "from": self.source,
            "at": self.at,
            "from-board": self.from_board,
        }

    def wish(self) -> "Continue | PlayOn | None":
        """Return what an engine with these options is to start with."""
        from tetris_suite.server.engine.first_game import Continue, PlayOn

        if self.continued is not None:
            return Continue(self.continued)
        if self.source is None:
            return None
        seconds = _LONGEST_REPLAY_SECONDS if self.at is None else self.at
        return PlayOn(Path(self.source), round(seconds * SECOND), self.from_board)


def first_game_options(*, hidden: bool = False) -> options.Decorator:
    """Add --continue, --from, --at and --from-board, which are passed as `first_game`."""
    return options.combined(
        click.option(
            "--continue",
            "continued",
            is_flag=False,
            flag_value=_LAST,
            metavar="[REPLAY]",
            hidden=hidden,
            help="Go on with your last unfinished game, or the one with this replay.",
        ),
        click.option(
            "--from",
            "source",
            metavar="FILE",
            hidden=hidden,
            help="Play on from this replay, as practice.",
        ),
        click.option(
            "--at",
            type=options.CheckedType(Number(0, _LONGEST_REPLAY_SECONDS)),
            metavar="SECONDS",
            hidden=hidden,
            help="Take over at this time in the replay.  [default: its last piece]",
        ),
        click.option(
            "--from-board",
            type=options.CheckedType(Number(1, MAX_BOARDS, whole=True)),
            hidden=hidden,
            help="Take over this board of a round.  [default: the first]",
        ),
        gathered("first_game", FirstGameOptions, FirstGameOptions._fields),
    )
