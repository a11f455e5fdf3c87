"""A room is made from a config, which also decides how a client that joins it is welcomed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from tetris_suite.core.game.game_messages import welcome
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.enums import ErrorCode, Feature, Role
from tetris_suite.core.rules.match_settings import SOLO, MatchSettings
from tetris_suite.core.rules.modes import MODES
from tetris_suite.core.rules.settings import Settings
from tetris_suite.server.room.member import RefusalError


class RoomConfig(NamedTuple):
    """A config has a room's settings, and its sources of random seeds, tokens and ids."""

    settings: Settings
    new_seed: Callable[[], int]
    new_token: Callable[[], str]
    new_match_id: Callable[[], str]
    engine_id: str
    players: int = 1
    """With 2, a game on one board does not start until it has a chooser as well as a player."""
    dialect: Dialect = Dialect()
    match: MatchSettings = SOLO

    @property
    def boards(self) -> range:
        """The room's boards are numbered from 1."""
        return range(1, self.match.boards + 1)

    @property
    def is_versus(self) -> bool:
        """The room has several boards, which play matches."""
        return self.match.boards > 1

    @property
    def needs_chooser(self) -> bool:
        """The chooser is part of the game, so a player cannot close that seat."""
        if self.is_versus:
            return self.match.is_duel
        return self.players == 2

    def updated(self, room_settings: Mapping[str, object]) -> "RoomConfig":
        """Return this config with the room settings of a HELLO, or raise RefusalError."""
        if not room_settings:
            return self
        values = self.settings.changes()
        for name in ("rules", "mode", "dig"):
            values[name] = room_settings.get(name, getattr(self.settings, name))
        try:
            settings = Settings.of(values)
            if MODES[settings.mode].is_practice and settings.mode != self.settings.mode:
                settings = settings._replace(gravity=None)  # The host chose it for another mode.
            match = self.match.updated(room_settings)
            match.check_mode(settings.mode)
        except ValueError as error:
            why = f"The room's settings are wrong: {error}."
            raise RefusalError(ErrorCode.BAD_HELLO, why) from None
        return self._replace(settings=settings, match=match)

    def check_board(self, board: int | None) -> None:
        """Raise RefusalError if a HELLO asks for a board that such a room does not have."""
        if board is None or board <= self.match.boards:
            return
        count = f"{self.match.boards} boards" if self.is_versus else "only one"
        raise RefusalError(
            ErrorCode.BAD_HELLO, f"There is no board {board}: this room has {count}."
        )

    def welcome(
        self,
        role: Role,
        token: str,
        *,
        board: int | None = None,
        more_features: Sequence[Feature] = (),
    ) -> m.Welcome:
        """Return the WELCOME for one client. Without a `board`, it says nothing of boards."""
        features = [Feature.FLIP, Feature.LISTING, Feature.BOT_PAUSE, *more_features]
        if role is Role.PLAYER and not self.needs_chooser:
            features.append(Feature.CLOSE_CHOOSER)
        if role is Role.PLAYER and MODES[self.settings.mode].is_practice:
            features.append(Feature.UNDO)
        about_game = welcome(self.settings, role, self.match, board)
        return replace(about_game, token=token, engine=self.engine_id, features=tuple(features))
