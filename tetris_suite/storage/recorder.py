"""Saves replays and scores from threads, so that no disk can delay a game."""

import logging
import secrets
import time
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.worker import Worker
from tetris_suite.game.game import Game
from tetris_suite.game.replay_format import Header, RoundHeader, header_lines, round_header_lines
from tetris_suite.protocol.messages import MAIN_ROOM, Rank
from tetris_suite.room.journals import RoundResult
from tetris_suite.room.participants import Participants
from tetris_suite.storage.journals import GameJournal, RoundJournal, Write
from tetris_suite.storage.replay_folder import ReplayFolder
from tetris_suite.storage.replay_writer import ReplayFile
from tetris_suite.storage.rounds import StoredBoard
from tetris_suite.storage.score_saver import Finished, ScoreSaver
from tetris_suite.storage.scores import ScoreStore, ScoreTable, StoredGame

log = logging.getLogger(__name__)

_BEHIND = 100
_MAX_WAITING_WRITES = 50_000
_WARN_EVERY = 600
_LONGEST_FINISH = 10


class Recorder:
    """`folder` takes scores and automatic replays; `named` takes the games of room main."""

    def __init__(self, folder: Path | None, named: Path | None) -> None:
        self._named = named
        self._warned_at: float | None = None
        # Replays have their own thread, so that a lock on the scores does not delay them.
        self._writer = Worker()
        self._replays = ReplayFolder(folder) if folder else None
        self.store = ScoreStore(folder, lock_wait=1) if folder else None
        """For reading, from any thread."""
        self._saver = None
        if folder and self._replays:
            self._saver = ScoreSaver(ScoreStore(folder, lock_wait=0.25), self._replays, self._warn)

    @property
    def is_behind(self) -> bool:
        """Games are ending faster than they are saved."""
        return self._writer.waiting + len(self._saver.waiting if self._saver else ()) > _BEHIND

    def open_journal(
        self, room: str, game: Game, seed: int, who: Participants, on_rank: Callable[[Rank], None]
    ) -> GameJournal:
        """`on_rank` is called from another thread."""
        date, (automatic, write) = _now(), self._open_replay(room)

        def on_end(who: Participants) -> None:
            if not (automatic and self._saver):
                return
            if game.pieces:
                counts = game.score, game.lines, game.level, game.pieces, game.now // 1000
                facts = who.player, who.player_bot, *counts, str(game.ending), seed
                result = game.result.clears, game.result.spins, game.result.splits
                stored = StoredGame(date, *facts, automatic.name, who.chooser or None, *result)
                table = ScoreTable.of(game.settings, who.chooser_kind)
                self._saver.add(Finished((table, stored), on_rank))
            self._writer.submit(partial(self._note_end, automatic))

        header = Header(game.settings, seed, date, who.player, who.chooser)
        return GameJournal(game, header_lines(header), write, on_end)

    def open_round(self, room: str, header: RoundHeader) -> RoundJournal:
        date, (automatic, write) = _now(), self._open_replay(room)
        boards = {board: own._replace(date=date) for board, own in header.boards.items()}

        def on_end(result: RoundResult | None, has_replay: bool) -> None:
            if not (automatic and self._saver):
                return
            replay = automatic.name if has_replay else None
            for entry in _stored_boards(boards[min(boards)], result, replay) if result else ():
                self._saver.add(Finished(entry))
            self._writer.submit(partial(self._note_end, automatic))

        return RoundJournal(round_header_lines(header._replace(boards=boards)), write, on_end)

    def finish(self) -> None:
        """Wait for all that is still to be saved. Raises TetrisError if a score is lost."""
        saver = self._saver
        # This comes before any long wait, as a launcher kills an engine that is slow to exit.
        is_safe = not saver or saver.secure()
        if not self._writer.finish(_LONGEST_FINISH):
            self._warn("the disk is not keeping up, so the last replays are cut off.", always=True)
        if not saver:
            return
        unsaved = saver.finish(_LONGEST_FINISH)
        if unsaved and is_safe:
            where = f"the folder {saver.store.unsaved_folder}"
            self._warn(f"scores not saved yet: {unsaved}. They wait in {where}.", always=True)
        if lost := saver.lost + unsaved * (not is_safe):
            advice = "Check the disk and its permissions, or use --no-record."
            raise TetrisError(f"scores that could not be saved: {lost}. {advice}")

    def _open_replay(self, room: str) -> tuple[Path | None, Write]:
        """The automatic replay's path, and what writes to it and to any named one."""
        automatic = self._replays.new_path() if self._replays else None
        paths = automatic, self._named if room == MAIN_ROOM else None
        files = [ReplayFile(path, self._warn) for path in paths if path]

        def write(text: str) -> None:
            if files and self._writer.waiting > _MAX_WAITING_WRITES:
                self._warn("the disk is not keeping up, so replays are being cut off.")
                files.clear()
            for file in files:
                self._writer.submit(partial(file.append, text))

        return automatic, write

    def _note_end(self, path: Path) -> None:
        assert self._replays
        assert self._saver
        self._replays.note_end(path)
        self._saver.wake()

    def _warn(self, problem: str, always: bool = False) -> None:
        """A fault that lasts is reported once in a while, and when the engine stops."""
        now = time.monotonic()
        if self._warned_at is None or now > self._warned_at + _WARN_EVERY:
            self._warned_at = now
            log.warning("warning: %s", problem)
        elif always:
            log.warning("%s", problem)


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def _stored_boards(header: Header, result: RoundResult, replay: str | None) -> list[StoredBoard]:
    kind = f"duel {header.match.duel}" if header.match.is_duel else "versus"
    common = header.date, kind, header.settings.rules, header.settings.mode
    round_id, stored = secrets.token_hex(8), []
    for board, (who, game, in_round, in_match) in result.boards.items():
        names = who.player, who.player_bot, who.chooser or None
        counts = (
            (game.score, game.lines, game.garbage.attack, game.pieces, game.now // 1000)
            if game
            else (0, 0, 0, 0, 0)
        )
        stored.append(
            StoredBoard(round_id, board, *common, *names, in_round, in_match, *counts, replay)
        )
    return stored
