"""The recorder, through which an engine keeps its games. None of its methods waits for a disk.

A room asks it for a journal when a game or a round starts. The journal's lines go to the replay
writer as the game goes on. When the journal is closed, the result goes to the score saver. The two
have a thread each, so a lock on the scores does not delay the replays.

A game on one board also has a note among the `unfinished` games, from before its first line until
after its score is stored. So wherever an engine is killed, the next one can finish its work.
"""

import contextlib
import logging
import time
from collections.abc import Callable, Collection, Iterator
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
    RoundHeader,
    header_lines,
    round_header_lines,
    unfinished_lines,
)
from tetris_suite.core.protocol import messages as m
from tetris_suite.records.continuing import TakenGame, UnfinishedGames, can_be_left
from tetris_suite.records.entries import board_entry, game_entry, pool_of, written_replay
from tetris_suite.records.games import Removal
from tetris_suite.records.journals import GameReplayJournal, RoundReplayJournal, Write
from tetris_suite.records.replay_folder import ReplayFolder, WrittenReplay
from tetris_suite.records.replay_writer import Flusher, FreePaths, ReplayFile, ReplayWriter
from tetris_suite.records.score_saver import ScoreSaver
from tetris_suite.records.scores import ScoreStore
from tetris_suite.records.unfinished import GameNote

log = logging.getLogger(__name__)

OnNews = Callable[[m.Rank | m.Saved], None]
"""This function is told, from another thread, a game's rank and that its replay is stored."""
Announcer = Callable[[], OnNews]
"""This function is called as a game or a round ends, and gives the one to tell of it."""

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
        self.is_stopping = False
        """The engine is stopping, so the games that end now are ones that players may return to."""
        self._named = FreePaths(named) if named else None
        self._hosting = hosting
        self._warned_at: float | None = None
        self._writer = ReplayWriter()
        self._flusher = Flusher()
        self.store: ScoreStore | None = None
        """Any thread may read this store."""
        self.unfinished: UnfinishedGames | None = None
        self._replays: ReplayFolder | None = None
        self._saver: ScoreSaver | None = None
        if folder:
            self.store = ScoreStore(folder, lock_wait=1)
            self.unfinished = UnfinishedGames(folder, warn_user)
            self._replays = ReplayFolder(folder)
            self._saver = ScoreSaver(folder, self._replays, self._warn)

    @property
    def is_behind(self) -> bool:
        """Games are ending faster than they are saved."""
        waiting = self._writer.waiting
        if self._saver:
            waiting += self._saver.waiting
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
        return self._open_game(room, game, header, who, announcer, lines=header_lines(header))

    def open_played_on(self, room: str, rebuilt: RebuiltGame) -> GameReplayJournal:
        """Start to record a game that is played on from a replay, with which its own opens."""
        header = rebuilt.replay.header._replace(date=_now())
        lines = unfinished_lines(rebuilt.replay._replace(header=header))
        return self._open_game(
            room, rebuilt.game, header, Participants(), announcer=None, lines=lines
        )

    def reopen_journal(
        self, room: str, taken: TakenGame, announcer: Announcer | None
    ) -> GameReplayJournal:
        """Go on recording a game that is continued, in the replay that it has."""
        assert self._replays
        game, replay, _ = taken.rebuilt
        path = self._replays.folder / taken.note.name
        files = self._named_files(room)
        if files:
            self._writing_to(files)(unfinished_lines(replay))
        files.append(ReplayFile(FreePaths(path), self._warn, size=taken.size))
        note = taken.note._replace(hosting=self._hosting)
        return self._journal_of(game, replay.header.seed, note, self._writing_to(files), announcer)

    def _open_game(
        self,
        room: str,
        game: Game,
        header: Header,
        who: Participants,
        announcer: Announcer | None,
        lines: str,
    ) -> GameReplayJournal:
        path, write = self._open_replay(room)
        note = None
        if path:
            note = GameNote(
                name=path.name,
                who=who,
                hosting=self._hosting,
                date=header.date,
                rules=game.settings.rules,
                mode=game.settings.mode,
            )
        journal = self._journal_of(game, header.seed, note, write, announcer)
        write(lines)
        if path:
            self._writer.submit(partial(self._flusher.flush_soon, path.parent))
        return journal

    def _journal_of(
        self,
        game: Game,
        seed: int,
        note: GameNote | None,
        write: Write,
        announcer: Announcer | None,
    ) -> GameReplayJournal:
        """Make a game's journal. A game has no note if it is only written to the named file."""
        if note:
            self._writer.submit(partial(self._hold, note))

        def on_checkpoint(who: Participants) -> None:
            nonlocal note
            if note and who != note.who:
                note = note._replace(who=who)
                self._writer.submit(partial(self._hold, note))

        def write_to_disk(text: str) -> None:
            write(text)
            if note and self._replays and self._writer.waiting < _MAX_WAITING_WRITES:
                path = self._replays.folder / note.name
                self._writer.submit(partial(self._flusher.flush_soon, path))

        def on_end(who: Participants, is_given_up: bool) -> None:
            if note:
                may_return = who.are_the_hosts or self.is_stopping
                is_left = can_be_left(game) and may_return and not is_given_up
                if is_given_up and who.are_the_hosts:
                    self._writer.submit(partial(self._hold, note._replace(is_given_up=True)))
                self._end_game(note, game, seed, announcer, is_left=is_left)

        return GameReplayJournal(
            game,
            name=note.name if note else None,
            write=write_to_disk,
            on_checkpoint=on_checkpoint,
            on_end=on_end,
        )

    def _hold(self, note: GameNote) -> None:
        assert self.unfinished
        with self._warning_of_failure():
            self._flush_note(self.unfinished.folder.hold(note))

    def _flush_note(self, path: Path) -> None:
        self._flusher.flush_soon(path)
        self._flusher.flush_soon(path.parent)

    def _end_game(
        self, note: GameNote, game: Game, seed: int, announcer: Announcer | None, *, is_left: bool
    ) -> None:
        """Store a game's score. Then let its replay be pruned or, if it is left, be continued."""
        assert self._saver
        assert self.unfinished
        saver = self._saver
        unfinished = self.unfinished
        entry = game_entry(note, game, seed)
        on_news = announcer() if announcer and entry else None
        if entry:
            saver.add(entry, on_news)
        listing = written_replay(note, entry)
        left = note._replace(time=game.now, listing=listing)

        def let_go() -> None:
            if on_news:
                on_news(m.Saved(note.name))
            with self._warning_of_failure():
                if is_left:
                    self._flush_note(unfinished.leave(left))
                else:
                    unfinished.folder.forget(note.name)

        self._writer.submit(partial(self._end_replay, listing, may_prune=not is_left))
        self._writer.submit(partial(saver.after_saving, let_go))

    @contextlib.contextmanager
    def _warning_of_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._warn(
                f"cannot save {error.filename}: {error.strerror}. Play goes on; "
                "check the disk and its permissions, or use --no-record."
            )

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
            if not (path and self._saver):
                return
            replay = path.name if has_replay else None
            for board, outcome in result.boards.items():
                entry = board_entry(
                    outcome,
                    round_id=f"{match_id}-{header.number}",
                    board=board,
                    header=boards[min(boards)],
                    replay=replay,
                    hosting=self._hosting,
                )
                self._saver.add(entry)
            if replay:
                written = WrittenReplay(replay, pool=pool_of(people))
                self._writer.submit(partial(self._end_replay, written, may_prune=True))
                if result.winner is not None:
                    announce = partial(announcer(), m.Saved(replay))
                    self._writer.submit(partial(self._saver.after_saving, announce))

        return RoundReplayJournal(round_header_lines(header), write, on_end)

    def wait_for_scores(self, seconds: float) -> None:
        """Wait this long at most for what has ended to be stored. Call this from another thread."""
        if self._saver:
            self._saver.wait_for_queue(seconds)

    # The whole run

    def note_removal(self, person: Person) -> None:
        """Keep what this person has played so far out of the public lists of later hostings."""
        if self._saver:
            self._saver.add(Removal(person.id, int(time.time())))

    def finish(self) -> None:
        """Wait for all that is still to be saved. Raise TetrisError if a score is lost."""
        saver = self._saver
        if saver is None or self.unfinished is None:
            self._finish_replays()
            return
        # This comes before any long wait, in case the engine is killed in the meantime.
        is_safe = saver.begin_stopping()
        self._finish_replays()
        saver.finish(_LONGEST_FINISH)
        self.unfinished.finish(_LONGEST_FINISH)
        self._flusher.finish(_LONGEST_FLUSH)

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
        if self._replays:
            automatic = self._replays.new_path()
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

    def _end_replay(self, replay: WrittenReplay, *, may_prune: bool) -> None:
        """Make a replay the newest. This is a job of the writer's, so it follows the last write."""
        assert self._replays
        assert self._saver
        self._replays.make_newest(self._replays.folder / replay.name)
        if may_prune:
            self._saver.add_replay(replay)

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
