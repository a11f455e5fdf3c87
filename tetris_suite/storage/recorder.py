"""Saves replays and scores from threads, so that no disk can delay a game."""

import logging
import time
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.worker import Worker
from tetris_suite.game.game import Action, Game
from tetris_suite.game.replay_format import Header, header_lines, input_line, tally_line
from tetris_suite.protocol.messages import MAIN_ROOM, Rank
from tetris_suite.room.participants import Participants
from tetris_suite.storage.replay_folder import ReplayFolder
from tetris_suite.storage.replay_writer import ReplayFile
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
        self._saver = None
        if folder and self._replays:
            self._saver = ScoreSaver(ScoreStore(folder, lock_wait=0.25), self._replays, self._warn)

    @property
    def is_behind(self) -> bool:
        """Games are ending faster than they are saved."""
        return self._writer.waiting + len(self._saver.waiting if self._saver else ()) > _BEHIND

    def open_journal(
        self, room: str, game: Game, seed: int, who: Participants, on_rank: Callable[[Rank], None]
    ) -> "ReplayJournal":
        """`on_rank` is called from another thread."""
        date = datetime.now().astimezone().isoformat(timespec="seconds")
        automatic = self._replays.new_path() if self._replays else None
        paths = automatic, self._named if room == MAIN_ROOM else None
        files = [ReplayFile(path, self._warn) for path in paths if path]

        def write(text: str) -> None:
            if files and self._writer.waiting > _MAX_WAITING_WRITES:
                self._warn("the disk is not keeping up, so replays are being cut off.")
                files.clear()
            for file in files:
                self._writer.submit(partial(file.append, text))

        def on_end(who: Participants) -> None:
            if not (automatic and self._saver):
                return
            if game.pieces:
                counts = game.score, game.lines, game.level, game.pieces, game.now // 1000
                facts = who.player, who.player_bot, *counts, str(game.ending), seed
                table = ScoreTable.of(game.settings, who.chooser_kind)
                self._saver.add(Finished(table, StoredGame(date, *facts, automatic.name), on_rank))
            self._writer.submit(partial(self._note_end, automatic))

        header = Header(game.settings, seed, date, who.player, who.chooser)
        return ReplayJournal(game, header, write, on_end)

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


class ReplayJournal:
    """One game's journal. It gathers lines in memory between checkpoints."""

    def __init__(
        self,
        game: Game,
        header: Header,
        write: Callable[[str], None],
        on_end: Callable[[Participants], None],
    ) -> None:
        self._game = game
        self._write = write
        self._on_end = on_end
        self._lines = [header_lines(header)]

    def note(self, time: int, action: Action) -> None:
        self._lines.append(input_line(time, action))

    def checkpoint(self) -> None:
        self._write("".join(self._lines) + tally_line(self._game))
        self._lines.clear()

    def close(self, participants: Participants) -> None:
        self.checkpoint()
        self._on_end(participants)
