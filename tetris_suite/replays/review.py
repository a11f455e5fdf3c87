"""This module has the bot judge one board's moves, a few at a time, and ranks its mistakes."""

from bisect import insort
from concurrent.futures import Future
from enum import StrEnum

from tetris_suite.bots.thinker import Thinker, ThinkingError
from tetris_suite.bots.verdict import BLUNDER, MISTAKE, Verdict, ask_for_verdicts
from tetris_suite.core.game.replay_format import Replay
from tetris_suite.replays.moves import MoveLog

_EVENTS_AT_ONCE = 200
"""Reading this much of a replay takes about 2 ms, for which a key may have to wait."""
_MOVES_IN_A_BATCH = 10


class Grade(StrEnum):
    """A grade is how bad a move was."""

    SOUND = "sound"
    MISTAKE = "mistake"
    BLUNDER = "blunder"


class Review:
    """A review has one board's moves, and the verdicts that have come so far."""

    def __init__(self, replay: Replay) -> None:
        self.log = MoveLog(replay)
        self.verdicts: dict[int, Verdict | None] = {}
        """A move that the bot cannot judge has None."""
        self.mistakes: list[int] = []
        """These moves are not sound. The worst comes first."""
        self.has_failed = False
        """The thinker's process has died. Nothing more is judged until this is cleared."""
        self._asked: tuple[range, Future[list[Verdict | None]]] | None = None
        self._first_unjudged = 0
        self._visited: list[int] = []

    @property
    def is_complete(self) -> bool:
        return self.log.is_complete and len(self.verdicts) == len(self.log.moves)

    @property
    def share_judged(self) -> float:
        return len(self.verdicts) / max(1, len(self.log.moves))

    def work(self, thinker: Thinker, focus: int | None = None) -> bool:
        """Do a little, without waiting. The move in `focus` is judged before any other.

        Return whether that got any further. If not, nothing will until the thinker answers.
        """
        # A move's excuse comes from the moves after it, so judging waits for the whole log.
        if not self.log.is_complete:
            self.log.read(_EVENTS_AT_ONCE)
            return True
        if self._asked and self._asked[1].done():
            self._take(*self._asked)
            self._asked = None
            return True
        if not (self._asked or self.is_complete or self.has_failed):
            batch = self._next_batch(focus)
            moves = [self.log.played_move(index) for index in batch]
            self._asked = batch, ask_for_verdicts(thinker, moves)
        return False

    def grade(self, index: int) -> Grade | None:
        """Return a move's grade, or None if it has no verdict."""
        verdict = self.verdicts.get(index)
        if verdict is None:
            return None
        if verdict.loss < MISTAKE or index in self.log.excuses:
            return Grade.SOUND
        return Grade.MISTAKE if verdict.loss < BLUNDER else Grade.BLUNDER

    def next_mistake(self) -> int | None:
        """Return the worst mistake that has not been visited. After the last, start again.

        So a worse one that is found meanwhile is not passed over.
        """
        if len(self._visited) == len(self.mistakes):
            self._visited = []
        visited = set(self._visited)
        worst = next((index for index in self.mistakes if index not in visited), None)
        if worst is not None:
            self._visited.append(worst)
        return worst

    def previous_mistake(self, shown: int | None) -> int | None:
        """Return the mistake that was visited before the move that is shown."""
        if len(self._visited) > 1 and self._visited[-1] == shown:
            self._visited.pop()
        return self._visited[-1] if self._visited else self.next_mistake()

    def next_fault(self, start: int) -> int | None:
        """Return the first finesse fault from this move on, or else the first of the game."""
        log = self.log
        index = start
        log.read_to(index)
        while index < len(log.moves):
            if log.moves[index].fault:
                return index
            index += 1
            log.read_to(index)
        return next((index for index, move in enumerate(log.moves) if move.fault), None)

    def _next_batch(self, focus: int | None) -> range:
        while self._first_unjudged in self.verdicts:
            self._first_unjudged += 1
        wanted = self._first_unjudged if focus is None or focus in self.verdicts else focus
        start = wanted - wanted % _MOVES_IN_A_BATCH
        return range(start, min(start + _MOVES_IN_A_BATCH, len(self.log.moves)))

    def _take(self, batch: range, answer: Future[list[Verdict | None]]) -> None:
        try:
            self.verdicts.update(zip(batch, answer.result(), strict=True))
        except ThinkingError:
            self.has_failed = True
            return
        for index in batch:
            if self.grade(index) in (Grade.MISTAKE, Grade.BLUNDER):
                insort(self.mistakes, index, key=self._worst_first)

    def _worst_first(self, index: int) -> tuple[float, int]:
        verdict = self.verdicts[index]
        assert verdict
        return -verdict.loss, index
