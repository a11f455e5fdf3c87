"""The recorder, through which an engine keeps its games. None of its methods waits for a disk.

A room asks it for a journal when a game or a round starts. The journal's lines go to the replay
writer as the game goes on. When the journal is closed, the `archive` stores the result. The two
have a thread each, so a lock on the scores does not delay the replays.
"""

import logging
import time
from collections.abc import Collection
from datetime import datetime
from functools import partial
from pathlib import Path

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.log import warn_user
from tetris_suite.core.game.game import Game
from tetris_suite.core.game.journals import RoundResult
from tetris_suite.core.game.person import Participants, Person
from tetris_suite.core.game.rebuilding import RebuiltGame
from tetris_suite.core.game.replay_format import (
    Header,
    Replay,
    RoundHeader,
    round_header_lines,
    unfinished_lines,
)
from tetris_suite.core.protocol import messages as m
from tetris_suite.records.archive import Announcer, Archive, ArchivedGame
from tetris_suite.records.continuing import TakenGame
from tetris_suite.records.games import Removal
from tetris_suite.records.journals import GameReplayJournal, RoundReplayJournal, Write
from tetris_suite.records.replay_writer import FreePaths, ReplayFile, ReplayWriter
from tetris_suite.records.unfinished import GameNote

log = logging.getLogger(__name__)

_BEHIND = 100
_MAX_WAITING_WRITES = 50_000
_WARN_EVERY = 600
_LONGEST_FINISH = 10
_LONGEST_FLUSH = 1


class Recorder:
    """A recorder keeps scores and automatic replays in `folder`, unless that is None.

    If there is a `named` file, the games of the main room are written there too. Each game is
    stored with `hosting`, the id of this run of the engine.
    """

    def __init__(self, folder: Path | None, named: Path | None, hosting: str | None = None) -> None:
        self._named = FreePaths(named) if named else None
        self._warned_at: float | None = None
        self._writer = ReplayWriter()
        self.archive = Archive(folder, hosting, self._writer, self._warn) if folder else None

    @property
    def is_behind(self) -> bool:
        """Games are ending faster than they are saved."""
        waiting = self._writer.waiting
        if self.archive:
            waiting += self.archive.saver.waiting
        return waiting > _BEHIND

    # Games on one board

    def open_journal(
        self, room: str, game: Game, seed: int, who: Participants, announcer: Announcer
    ) -> GameReplayJournal:
        """Start to record a new game."""
        header = Header(
            settings=game.settings,
            seed=seed,
            date=_now(),
            player=who.player.label,
            chooser=who.chooser_label,
        )
        start = Replay(header, inputs=[], length=0, tallies=[], ending=None)
        return self._open_game(room, game, start, who, announcer)

    def open_played_on(self, room: str, rebuilt: RebuiltGame) -> GameReplayJournal:
        """Start to record a game that is played on from a replay, with which its own opens."""
        start = rebuilt.replay._replace(header=rebuilt.replay.header._replace(date=_now()))
        return self._open_game(room, rebuilt.game, start, Participants(), announcer=None)

    def _open_game(
        self, room: str, game: Game, start: Replay, who: Participants, announcer: Announcer | None
    ) -> GameReplayJournal:
        path, write = self._open_replay(room)
        archived = None
        if self.archive and path:
            note = GameNote(
                name=path.name,
                who=who,
                hosting=self.archive.hosting,
                date=start.header.date,
                rules=game.settings.rules,
                mode=game.settings.mode,
            )
            archived = ArchivedGame(self.archive, note, game, start.header.seed, announcer)
        write(unfinished_lines(start))
        return GameReplayJournal(game, write, archived)

    def reopen_journal(
        self, room: str, taken: TakenGame, announcer: Announcer | None
    ) -> GameReplayJournal:
        """Go on recording a game that is continued, in the replay that it has."""
        assert self.archive
        game, replay, _ = taken.rebuilt
        files = self._named_files(room)
        if files:
            self._writing_to(files.copy())(unfinished_lines(replay))
        path = self.archive.replays.folder / taken.note.name
        files.append(ReplayFile(FreePaths(path), self._warn, size=taken.size))
        archived = ArchivedGame(self.archive, taken.note, game, replay.header.seed, announcer)
        return GameReplayJournal(game, self._writing_to(files), archived)

    # Rounds

    def open_round(
        self,
        room: str,
        match_id: str,
        header: RoundHeader,
        people: Collection[Participants],
        announcer: Announcer,
    ) -> RoundReplayJournal:
        """Start to record one round of a match."""
        date = _now()
        boards = {board: own._replace(date=date) for board, own in header.boards.items()}
        header = header._replace(boards=boards)
        path, write = self._open_replay(room)

        def on_end(result: RoundResult, has_replay: bool) -> None:
            if self.archive and path:
                self.archive.end_round(
                    result,
                    round_id=f"{match_id}-{header.number}",
                    header=boards[min(boards)],
                    replay=path.name if has_replay else None,
                    people=people,
                    on_news=announcer(),
                )

        return RoundReplayJournal(round_header_lines(header), write, on_end)

    # The whole run

    def note_removal(self, person: Person) -> None:
        """Keep what this person has played so far out of the public lists of later hostings."""
        if self.archive:
            self.archive.saver.add(Removal(person.id, int(time.time())))

    def finish(self) -> None:
        """Wait for all that is still to be saved. Raise TetrisError if a score is lost."""
        if self.archive is None:
            self._finish_replays()
            return
        saver = self.archive.saver
        # This comes before any long wait, in case the engine is killed in the meantime.
        is_safe = saver.begin_stopping()
        self._finish_replays()
        saver.finish(_LONGEST_FINISH)
        self.archive.unfinished.finish(_LONGEST_FINISH)
        self.archive.flusher.finish(_LONGEST_FLUSH)

        lost = saver.lost
        if not is_safe:
            lost += saver.waiting
        elif saver.waiting:
            where = f"They wait in the folder {saver.store.unsaved_folder}."
            self._warn(f"scores not saved yet: {saver.waiting}. {where}", always=True)
        if lost:
            advice = "Check the disk and its permissions, or use --no-record."
            raise TetrisError(f"scores that could not be saved: {lost}. {advice}")

    def _finish_replays(self) -> None:
        if not self._writer.finish(_LONGEST_FINISH):
            self._warn("the disk is not keeping up, so the last replays are cut off.", always=True)

    # Replay files

    def _open_replay(self, room: str) -> tuple[Path | None, Write]:
        """Return the automatic replay's path, and a function that writes to each of the files."""
        automatic = None
        files = self._named_files(room)
        if self.archive:
            automatic = self.archive.replays.new_path()
            files.insert(0, ReplayFile(FreePaths(automatic), self._warn))
        return automatic, self._writing_to(files)

    def _named_files(self, room: str) -> list[ReplayFile]:
        if self._named and room == m.MAIN_ROOM:
            return [ReplayFile(self._named, self._warn)]
        return []

    def _writing_to(self, files: list[ReplayFile]) -> Write:
        def write(text: str) -> None:
            if files and self._writer.waiting > _MAX_WAITING_WRITES:
                self._warn("the disk is not keeping up, so replays are being cut off.")
                files.clear()
            for file in files:
                self._writer.submit(partial(file.append, text))

        return write

    def _warn(self, problem: str, always: bool = False) -> None:
        """Log a problem. One that lasts is logged only once in a while, unless `always`."""
        now = time.monotonic()
        if self._warned_at is None or now > self._warned_at + _WARN_EVERY:
            self._warned_at = now
            warn_user(problem)
        elif always:
            log.warning("%s", problem)


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")
