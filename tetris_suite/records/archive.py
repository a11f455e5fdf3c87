"""What an engine keeps in its data folder, and in what order, so that a crash can come at any time.

A game on one board gets a note among the `unfinished` games before the first line of its replay. At
its end, its score is stored, and only then does the note go. So wherever an engine is killed, the
next one finds a note for each game whose score may be missing.

The writer's thread writes replays and notes, and the saver's thread the store. A step that has to
follow both is handed from the first to the second.
"""

import contextlib
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path

from tetris_suite.base.log import warn_user
from tetris_suite.core.game.game import Game
from tetris_suite.core.game.journals import RoundResult
from tetris_suite.core.game.person import Participants
from tetris_suite.core.game.replay_format import Header
from tetris_suite.core.protocol import messages as m
from tetris_suite.records.continuing import UnfinishedGames, can_be_left
from tetris_suite.records.entries import board_entry, game_entry, pool_of, written_replay
from tetris_suite.records.replay_folder import ReplayFolder, WrittenReplay
from tetris_suite.records.replay_writer import Flusher, ReplayWriter
from tetris_suite.records.score_saver import ScoreSaver
from tetris_suite.records.scores import ScoreStore
from tetris_suite.records.unfinished import GameNote

OnNews = Callable[[m.Rank | m.Saved], None]
"""This function is told, from another thread, a game's rank and that its replay is stored."""
Announcer = Callable[[], OnNews]
"""This function is called as a game or a round ends, and gives the one to tell of it."""


class Archive:
    """An archive is one engine's use of a data folder. It stores each game under `hosting`."""

    def __init__(
        self, folder: Path, hosting: str | None, writer: ReplayWriter, warn: Callable[[str], None]
    ) -> None:
        self.hosting = hosting
        self.store = ScoreStore(folder, lock_wait=1)
        """Any thread may read this store."""
        self.replays = ReplayFolder(folder)
        self.saver = ScoreSaver(folder, self.replays, warn)
        self.unfinished = UnfinishedGames(folder, warn_user)
        self.flusher = Flusher()
        self.is_stopping = False
        """The engine is stopping, so the games that end now are ones that players may return to."""
        self._writer = writer
        self._warn = warn

    # Games on one board

    def hold(self, note: GameNote) -> None:
        """Write the note of a game that is being played here, before any more of its replay."""

        def write_note() -> None:
            with self._warning_of_failure():
                self._flush_with_folder(self.unfinished.folder.hold(note))

        self._writer.submit(write_note)

    def flush(self, note: GameNote, *, is_new: bool) -> None:
        """Have what has been written of a game's replay survive a power cut."""
        flush = self._flush_with_folder if is_new else self.flusher.flush_soon
        self._writer.submit(partial(flush, self.replays.folder / note.name))

    def end_game(
        self, note: GameNote, game: Game, seed: int, on_news: OnNews | None, *, is_given_up: bool
    ) -> None:
        """Store a game's score. Then let its replay be pruned or, if it is left, be continued."""
        may_return = note.who.are_the_hosts or self.is_stopping
        is_left = can_be_left(game, note) and may_return and not is_given_up
        if is_given_up and may_return:
            self.hold(note._replace(is_given_up=True))
        entry = game_entry(note, game, seed)
        if entry:
            self.saver.add(entry, on_news)
        listing = written_replay(note, entry)
        left = note._replace(time=game.now, listing=listing)

        def let_go() -> None:
            if entry and on_news:
                on_news(m.Saved(note.name))
            with self._warning_of_failure():
                if is_left:
                    self._flush_with_folder(self.unfinished.leave(left))
                else:
                    self.unfinished.folder.forget(note.name)

        self._writer.submit(partial(self._end_replay, listing, may_prune=not is_left))
        self._writer.submit(partial(self.saver.after_saving, let_go))

    def _flush_with_folder(self, path: Path) -> None:
        self.flusher.flush_soon(path)
        self.flusher.flush_soon(path.parent)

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

    def end_round(
        self,
        result: RoundResult,
        *,
        round_id: str,
        header: Header,
        replay: str | None,
        people: Collection[Participants],
        on_news: OnNews,
    ) -> None:
        """Store each board of a round, and let any replay of it be pruned in its turn."""
        for board, outcome in result.boards.items():
            entry = board_entry(
                outcome,
                round_id=round_id,
                board=board,
                header=header,
                replay=replay,
                hosting=self.hosting,
            )
            self.saver.add(entry)
        if not replay:
            return
        written = WrittenReplay(replay, pool=pool_of(people))
        self._writer.submit(partial(self._end_replay, written, may_prune=True))
        if result.winner is not None:
            announce = partial(on_news, m.Saved(replay))
            self._writer.submit(partial(self.saver.after_saving, announce))

    def _end_replay(self, replay: WrittenReplay, *, may_prune: bool) -> None:
        """Make a replay the newest. This is a job of the writer's, so it follows the last write."""
        self.replays.make_newest(self.replays.folder / replay.name)
        if may_prune:
            self.saver.add_replay(replay)


class ArchivedGame:
    """An archived game is one on one board that is being played, and has a note in the archive."""

    def __init__(
        self, archive: Archive, note: GameNote, game: Game, seed: int, announcer: Announcer | None
    ) -> None:
        self.name = note.name
        self._archive = archive
        self._note = note._replace(hosting=archive.hosting)
        self._game = game
        self._seed = seed
        self._announcer = announcer
        self._has_been_flushed = False
        archive.hold(self._note)

    def checkpoint(self, who: Participants) -> None:
        """Follow a write of the replay, with who has played the game by now."""
        if who != self._note.who:
            self._note = self._note._replace(who=who)
            self._archive.hold(self._note)
        self._archive.flush(self._note, is_new=not self._has_been_flushed)
        self._has_been_flushed = True

    def end(self, *, is_given_up: bool) -> None:
        """Follow the last checkpoint."""
        on_news = self._announcer() if self._announcer else None
        self._archive.end_game(self._note, self._game, self._seed, on_news, is_given_up=is_given_up)
