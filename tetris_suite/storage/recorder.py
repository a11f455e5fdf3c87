"""Saves replays and scores from threads, so that no disk can hold up a game."""

import contextlib
import itertools
import logging
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from time import monotonic

from tetris_suite.base.worker import Worker
from tetris_suite.game import replay_format
from tetris_suite.game.game import Action, Game
from tetris_suite.protocol.messages import MAIN_ROOM, Rank
from tetris_suite.room.playfield import Participants
from tetris_suite.storage.replay_folder import ReplayFolder
from tetris_suite.storage.scores import ScoreStore, ScoreTable, StoredGame, StoreError

log = logging.getLogger(__name__)

BEST_KEPT = 10
"""The replays of this many best games of each table are never deleted."""


class Recorder:
    """`folder` takes scores and automatic replays; `named` takes the games of room main."""

    def __init__(self, folder: Path | None, named: Path | None) -> None:
        self._store = ScoreStore(folder) if folder else None
        self._replays = ReplayFolder(folder) if folder else None
        self._named = named
        # Two threads, as another engine's lock on the scores must not delay a replay.
        self._replay_worker = Worker()
        self._score_worker = Worker()
        self._warned = False
        self._ended = 0
        self._saved = 0

    def open_journal(
        self,
        room: str,
        game: Game,
        seed: int,
        participants: Participants,
        on_rank: Callable[[Rank], None],
    ) -> "ReplayJournal":
        date = datetime.now().astimezone().isoformat(timespec="seconds")
        header = replay_format.Header(
            game.settings, seed, date, participants.player, participants.chooser
        )
        automatic = _ReplayFile(self._replays.new_path(), self._warn) if self._replays else None
        named = _ReplayFile(self._named, self._warn) if self._named and room == MAIN_ROOM else None

        def write(text: str) -> None:
            for file in (automatic, named):
                if file:
                    self._replay_worker.submit(partial(file.append, text))

        def on_end(participants: Participants, had_inputs: bool) -> None:
            if automatic and game.pieces:
                self._ended += 1
                self._score_worker.submit(
                    lambda: self._save(game, header, participants, automatic.path.name, on_rank)
                )
            elif automatic and not had_inputs:
                self._replay_worker.submit(automatic.discard)

        return ReplayJournal(game, header, write, on_end)

    def finish(self, seconds: float) -> None:
        """Wait for what is still to be saved, for this long at most."""
        end = monotonic() + seconds
        for worker in (self._replay_worker, self._score_worker):
            worker.finish(max(0, end - monotonic()))

    def _save(
        self,
        game: Game,
        header: replay_format.Header,
        participants: Participants,
        replay: str,
        on_rank: Callable[[Rank], None],
    ) -> None:
        assert self._store
        assert self._replays
        human = "human" if participants.chooser else "none"
        table = ScoreTable.of(
            game.settings, f"bot {participants.chooser_bot}" if participants.chooser_bot else human
        )
        counts = (game.score, game.lines, game.level, game.pieces, game.now // 1000)
        result = StoredGame(
            header.date,
            participants.player,
            participants.player_bot,
            *counts,
            game.ending or "",
            header.seed,
            replay,
        )
        self._saved += 1
        try:
            rank = self._store.add(table, result)
            with contextlib.suppress(RuntimeError):  # The event loop has just closed.
                on_rank(rank)
            # A score that is still waiting may be a best one, whose replay has to stay.
            if self._saved == self._ended:
                tables = self._store.best(BEST_KEPT)
                self._replays.prune({best.replay for _, results in tables for best in results})
        except (StoreError, OSError) as error:
            self._warn(str(error))

    def _warn(self, problem: str) -> None:
        if not self._warned:
            self._warned = True
            log.warning("warning: %s", problem)


class ReplayJournal:
    """One game's journal. It gathers lines in memory between checkpoints."""

    def __init__(
        self,
        game: Game,
        header: replay_format.Header,
        write: Callable[[str], None],
        on_end: Callable[[Participants, bool], None],
    ) -> None:
        self._game = game
        self._write = write
        self._on_end = on_end
        self._lines = [replay_format.header_lines(header)]
        self._had_inputs = False

    def note(self, time: int, action: Action) -> None:
        self._had_inputs |= action is not Action.QUIT
        self._lines.append(replay_format.input_line(time, action))

    def checkpoint(self) -> None:
        self._write("".join(self._lines) + replay_format.tally_line(self._game))
        self._lines.clear()

    def close(self, participants: Participants) -> None:
        self.checkpoint()
        self._on_end(participants, self._had_inputs)


class _ReplayFile:
    """Opened for each write, so that hundreds of rooms hold no descriptors."""

    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        self.path = path
        self._warn = warn
        self._size = 0
        self._unwritten = b""

    def append(self, text: str) -> None:
        data = text.encode(errors="replace")
        if self._size + len(self._unwritten) + len(data) > replay_format.LARGEST:
            self._size = replay_format.LARGEST
            return
        # What a failed write leaves is kept for the next, as a gap would spoil the replay.
        self._unwritten += data
        try:
            if not self._size:
                self._choose_free_path()
            with self.path.open("ab", buffering=0) as file:
                while self._unwritten:
                    written = file.write(self._unwritten)
                    self._size += written
                    self._unwritten = self._unwritten[written:]
        except OSError as error:
            self._warn(
                f"cannot save the replay {self.path}: {error.strerror}. Play goes on; "
                "check the disk and its permissions, or use --no-record."
            )

    def discard(self) -> None:
        with contextlib.suppress(OSError):
            self.path.unlink()

    def _choose_free_path(self) -> None:
        """game.replay, then game-2.replay, and so on: no game overwrites another."""
        first = self.path
        first.parent.mkdir(parents=True, exist_ok=True)
        for number in itertools.count(2):
            if not self.path.exists() or not self.path.stat().st_size:
                return
            self.path = first.with_stem(f"{first.stem}-{number}")
