"""What a room is made from."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from tetris_suite.core.game.game_messages import welcome
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.enums import Feature, Role
from tetris_suite.core.rules.match_settings import SOLO, MatchSettings
from tetris_suite.core.rules.settings import Settings
from tetris_suite.server.room.member import RefusalError


class RoomConfig(NamedTuple):
    settings: Settings
    new_seed: Callable[[], int]
    new_token: Callable[[], str]
    engine_id: str
    players: int = 1
    dialect: Dialect = Dialect()
    match: MatchSettings = SOLO

    def updated(self, values: Mapping[str, object]) -> "RoomConfig":
        """With the room settings of a HELLO."""
        if not values:
            return self
        own = {name: values.get(name, getattr(self.settings, name)) for name in ("rules", "mode")}
        try:
            settings, match = Settings.of(self.settings.changes() | own), self.match.updated(values)
            match.check_mode(settings.mode)
        except ValueError as error:
            raise RefusalError("bad-hello", f"The room's settings are wrong: {error}.") from None
        return self._replace(settings=settings, match=match)

    def check_board(self, board: int | None) -> None:
        if board and board > (count := self.match.boards):
            has = "only one" if count == 1 else f"{count} boards"
            raise RefusalError("bad-hello", f"There is no board {board}: this room has {has}.")

    @property
    def needs_chooser(self) -> bool:
        """The chooser is part of the game, so a player cannot close that seat."""
        return self.match.is_duel or (self.players == 2 and self.match.boards == 1)

    def welcome(self, role: Role, board: int | None, token: str, *more: Feature) -> m.Welcome:
        """`more` are features that only this connection has."""
        features = [Feature.FLIP, Feature.LISTING, Feature.BOT_PAUSE, *more]
        features += [Feature.CLOSE_CHOOSER] * (role is Role.PLAYER and not self.needs_chooser)
        first = welcome(self.settings, role, self.match, board)
        return replace(first, token=token, engine=self.engine_id, features=tuple(features))
