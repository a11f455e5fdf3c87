"""Taking an unfinished game to play it on, and settling those that nobody has come back to.

An engine that is killed stores no scores. So each engine, as it starts, *settles* the orphans that
it finds: it rebuilds each game, and stores its score as if its player had quit. A game that is
later played on replaces that row, so it is in the store once whether its player returns or not.

Taking and settling both rebuild games, and must not meet on one. So they share a thread, on which a
player who is waiting has to wait for one orphan at most.
"""

import contextlib
import shutil
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.files import MEBIBYTE, replace_text
from tetris_suite.core.game.game import Action, Game
from tetris_suite.core.game.rebuilding import RebuiltGame, rebuild
from tetris_suite.core.game.replay_format import LARGEST, ReplayError, tally_line, unfinished_lines
from tetris_suite.core.protocol.enums import Ending
from tetris_suite.records.entries import game_entry, written_replay
from tetris_suite.records.replay_folder import ReplayFolder
from tetris_suite.records.replay_reader import replay_text
from tetris_suite.records.replay_writer import FreePaths
from tetris_suite.records.scores import ScoreStore, StoreError
from tetris_suite.records.unfinished import GameNote, UnfinishedFolder, kept_of

_LARGEST_CONTINUED = LARGEST - MEBIBYTE
"""A larger replay may have stopped recording before its game did."""

# Times, in seconds.
_GUESTS_GAMES_KEPT_FOR = 24 * 3600
_WAIT_FOR_OTHER_ENGINE = 2
"""The engine that has a game may be just stopping, or only settling it."""
_LOOK_AGAIN_AFTER = 0.02


class TakenGame(NamedTuple):
    """A taken game is this engine's to play on. Its replay ends where the game stands."""

    note: GameNote
    rebuilt: RebuiltGame
    size: int
    """The replay's file has this many bytes."""


def can_be_left(game: Game, note: GameNote) -> bool:
    """Tell whether a game that has ended is one to continue.

    The user's own is not if it was played on from a replay. Going over a game makes many of those,
    which would hide the games that matter.
    """
    return game.ending is Ending.QUIT and not (game.is_played_on and note.who.are_the_hosts)


class UnfinishedGames:
    """This class takes and settles one engine's share of the unfinished games."""

    def __init__(self, data_folder: Path, warn: Callable[[str], None]) -> None:
        self.folder = UnfinishedFolder(data_folder)
        self._store = ScoreStore(data_folder, lock_wait=1)
        self._replays = ReplayFolder(data_folder)
        self._warn = warn
        self._executor = ThreadPoolExecutor(max_workers=1)
        self._settling: threading.Thread | None = None
        """This thread only hands the orphans to the other, one at a time."""
        self._unsettled: dict[str, GameNote] = {}
        """This engine has taken these games, but could not read them or store their scores."""

    def take(self, name: str) -> Future[TakenGame]:
        """Take the game of this replay. The future raises TetrisError if it cannot be had."""
        return self._executor.submit(self._take, name)

    def start_settling(self) -> None:
        """Settle the orphans, and give up the games that are too old to be continued."""
        if self.folder.exists:
            self._settling = threading.Thread(target=self._settle_all, daemon=True)
            self._settling.start()

    def leave(self, note: GameNote) -> Path:
        """Let go of a game that can be continued, and return the path of its note.

        The user's oldest such game may have to make way for it.
        """
        path = self.folder.leave(note)
        if note.who.are_the_hosts:
            with contextlib.suppress(StoreError):
                self._give_up_old_games()
        return path

    def finish(self, seconds: float) -> None:
        """Wait this long for the settling. Whatever is left falls to the next engine."""
        if self._settling:
            self._settling.join(seconds)
        self._executor.shutdown(wait=False, cancel_futures=True)
        self.folder.close()

    # Taking

    def _take(self, name: str) -> TakenGame:
        try:
            note = self._take_note(name)
            try:
                return self._reopen(note)
            except ReplayError as error:
                path = self.folder.replay_of(note)
                self._settle(note)
                is_kept = any(left.name == name for left in self.folder.left_games())
                advice = " Mend it, or delete it to give the game up." if is_kept else ""
                raise TetrisError(f"cannot continue: {path} {error}.{advice}") from None
        except OSError as error:
            advice = "Check the disk and its permissions."
            raise TetrisError(f"cannot continue {name}: {error.strerror}. {advice}") from None

    def _take_note(self, name: str) -> GameNote:
        give_up_at = time.monotonic() + _WAIT_FOR_OTHER_ENGINE
        while True:
            was_in_use = self._is_in_use(name)
            note = self._unsettled.pop(name, None)
            note = note or self.folder.take_orphan(name) or self.folder.take_left(name)
            if note and self._is_over(note):
                self._settle(note)
            elif note:
                return note
            if not (was_in_use or self._is_in_use(name)):
                raise TetrisError(f"the game {name} is over, or is no longer kept.")
            if time.monotonic() > give_up_at:
                raise TetrisError("that game is being played in another process. Quit it there.")
            time.sleep(_LOOK_AGAIN_AFTER)

    def _is_in_use(self, name: str) -> bool:
        return any(note.name == name for note in self.folder.games_in_use())

    def _is_over(self, note: GameNote) -> bool:
        """Tell whether a game has ended, though a crash has left its note, or lost its end."""
        with contextlib.suppress(StoreError), self._store.reading() as reader:
            if reader.has_finished(note.name):
                return True
        return note.is_given_up

    def _reopen(self, note: GameNote) -> TakenGame:
        """Rebuild a game, and take the ending off its replay. Raise ReplayError."""
        path = self.folder.replay_of(note)
        if not path.exists():
            raise ReplayError("has been deleted")
        if path.stat().st_size > _LARGEST_CONTINUED:
            raise ReplayError("is as long as a replay can be")
        rebuilt = rebuild(replay_text(path))
        if rebuilt.game.ending:
            raise ReplayError("is of a game that is over")
        if rebuilt.game.now < note.time and not rebuilt.damage:
            rebuilt = rebuilt._replace(damage="is damaged: its end is missing")
        if rebuilt.damage:
            kept = shutil.copyfile(path, FreePaths(path.with_suffix(".damaged")).next())
            self._warn(
                f"{path} {rebuilt.damage}. The game went on from before the damage, "
                f"and the damaged file is kept as {kept.name}."
            )
        # Only the ending had the time at which the game was left, so a tally takes its place.
        replace_text(path, unfinished_lines(rebuilt.replay) + tally_line(rebuilt.game))
        return TakenGame(note._replace(time=rebuilt.game.now), rebuilt, size=path.stat().st_size)

    # Settling

    def _settle_all(self) -> None:
        # After any failure the notes stay, so the next engine tries again.
        with contextlib.suppress(StoreError, OSError, RuntimeError, CancelledError):
            for orphan in self.folder.orphans():
                self._executor.submit(self._settle_orphan, orphan.name).result()
            self._give_up_old_games()
            self.folder.delete_empty_runs()

    def _settle_orphan(self, name: str) -> None:
        if note := self.folder.take_orphan(name):
            self._settle(note)

    def _settle(self, note: GameNote) -> None:
        """Store the score of a game that this engine has taken, and let go of the game."""
        path = self.folder.replay_of(note)
        if not (path.exists() and path.stat().st_size):
            self.folder.forget(note.name)
            return
        try:
            self._store_and_let_go(note, rebuild(replay_text(path)))
        except ReplayError:
            self.folder.leave(note)  # The user may yet mend the file.
        except TetrisError:
            self._unsettled[note.name] = note

    def _store_and_let_go(self, note: GameNote, rebuilt: RebuiltGame) -> None:
        game = rebuilt.game
        game.advance(game.now, Action.QUIT)
        entry = game_entry(note, game, rebuilt.replay.header.seed)
        if entry:
            self._store.add_unless_out_of_date(entry)
        note = note._replace(time=max(game.now, note.time), listing=written_replay(note, entry))
        is_too_long = self.folder.replay_of(note).stat().st_size > _LARGEST_CONTINUED
        if can_be_left(game, note) and not is_too_long and not self._is_over(note):
            self.folder.leave(note)
        else:
            self._give_up(note)

    def _give_up_old_games(self) -> None:
        left = [(_modified(self.folder.replay_of(note)), note) for note in self.folder.left_games()]
        left.sort(key=lambda each: each[0])
        own = [note for modified, note in reversed(left) if modified and note.who.are_the_hosts]
        own_kept = kept_of(own)
        for modified, note in left:
            if note.who.are_the_hosts:
                is_kept = note in own_kept
            else:
                is_kept = modified > time.time() - _GUESTS_GAMES_KEPT_FOR
            if not is_kept and (taken := self.folder.take_left(note.name)):
                self._give_up(taken)

    def _give_up(self, note: GameNote) -> None:
        """Make a game's replay one like any other, which is pruned in its turn."""
        if note.listing:
            self._replays.delete(self._store.add_replays([note.listing]))
        self.folder.forget(note.name)


def _modified(path: Path) -> float:
    """Return when a file was last written, or 0 if it is gone."""
    try:
        return path.stat().st_mtime
    except OSError:
        return 0
