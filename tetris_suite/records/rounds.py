"""The results of versus rounds in the score store: a row for each board of each round."""

from typing import Any, NamedTuple


class StoredBoard(NamedTuple):
    round_id: str
    board: int
    date: str
    game: str
    """`versus`, `duel turns` or `duel live`."""
    rules: str
    mode: str
    name: str
    bot: str | None
    chooser: str | None
    round_result: str
    match_result: str | None
    score: int
    rows: int
    attack: int
    pieces: int
    time_ms: int
    replay: str | None
    person: str | None = None
    hosting: str | None = None
    label: str = ""
    """These three are as in a StoredGame."""


class Standing(NamedTuple):
    """`wins` and `losses` count matches."""

    name: str
    bot: str | None
    wins: int
    losses: int
    rounds_won: int
    rounds_lost: int
    rounds_drawn: int
    label: str = ""
    person: str | None = None

    def public_fields(self) -> dict[str, Any]:
        """Give all that may be shown, which the person's hash may not."""
        return {name: value for name, value in self._asdict().items() if name != "person"}

    @property
    def counts(self) -> tuple[int, ...]:
        return self.wins, self.losses, self.rounds_won, self.rounds_lost, self.rounds_drawn
