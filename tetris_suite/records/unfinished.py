"""The folder that says which games on one board are unfinished, and which engine has each.

The game itself is its replay. Beside it, a small *note* has what a replay must not, as replays are
passed around: who the players are, and in which hosting they played.

    unfinished/NAME.json        The game was left. Its score is stored, and any engine may take it.
    unfinished/RUN/NAME.json    An engine has the game. It locks RUN/lock for as long as it runs.

If nobody holds that lock, the engine was killed, and its games are *orphans*: any engine may take
them too, but their scores are not stored yet. An engine takes a game by moving the note into its
own folder. Only one such move can succeed, so only one process at a time can play a game on. Once
the game is finished, the note is deleted, and no copy of the replay can bring the game back.

The menu reads this folder as it starts, so this module imports little.
"""

import contextlib
import fcntl
import json
import os
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from tetris_suite.base.field_types import checked
from tetris_suite.core.game.person import Origin, Participants, Person
from tetris_suite.core.protocol.enums import Ending
from tetris_suite.core.rules.modes import mode_named
from tetris_suite.records.replay_folder import ReplayFolder, WrittenReplay

OWN_GAMES_KEPT = 10
"""The user can continue this many of their latest unfinished games, and their last practice."""

_LOCK = "lock"
_TAIL_SIZE = 64 * 1024
"""The last tally is within this many bytes of a replay's end."""
_TALLY = re.compile(rb" (?:TALLY|END) score=(\d+) rows=(\d+) pieces=\d+(?: reason=(\S+))?\s")


class GameNote(NamedTuple):
    """A note is all that is kept of an unfinished game, besides its replay."""

    name: str
    """This is the name of the replay's file."""
    who: Participants
    hosting: str | None
    date: str
    rules: str
    mode: str
    time: int = 0
    """The game had run for this long when it was last left. A replay that is shorter is damaged."""
    listing: WrittenReplay | None = None
    """The replay of a game that was left is to be listed like this, once it is given up."""
    is_given_up: bool = False
    """The player has restarted, and the note is only waiting for the score to be stored."""


class ContinuableGame(NamedTuple):
    """A continuable game is one of the user's own, as a list shows it."""

    name: str
    who: Participants
    date: str
    rules: str
    mode: str
    score: int
    lines: int
    is_in_use: bool
    """An engine that is running has this game."""
    played_at: float
    """The replay was last written at this Unix time."""


_Game = TypeVar("_Game", GameNote, ContinuableGame)


def continuable_games(
    data_folder: Path, *, with_those_in_use: bool = False
) -> list[ContinuableGame]:
    """List the user's own unfinished games, the last to be played first."""
    folder = UnfinishedFolder(data_folder)
    notes = [(note, False) for note in (*folder.left_games(), *folder.orphans())]
    if with_those_in_use:
        notes += [(note, True) for note in folder.games_in_use()]
    games = set()
    for note, is_in_use in notes:
        if note.who.are_the_hosts and not note.is_given_up:
            with contextlib.suppress(OSError):  # The user may have deleted the replay.
                if game := _as_continuable(note, folder.replay_of(note), is_in_use):
                    games.add(game)
    return kept_of(sorted(games, key=lambda game: game.played_at, reverse=True))


def kept_of(newest_first: Sequence[_Game]) -> list[_Game]:
    """Choose the user's games that can be continued. Practice never ends, so it counts apart."""
    practice = [game for game in newest_first if mode_named(game.mode).is_practice]
    others = [game for game in newest_first if game not in practice]
    kept = practice[:1] + others[:OWN_GAMES_KEPT]
    return [game for game in newest_first if game in kept]


def _as_continuable(note: GameNote, replay: Path, is_in_use: bool) -> ContinuableGame | None:
    """Add the replay's last tally to a note. Give None if a crash came just after game over."""
    with replay.open("rb") as file:
        file.seek(max(0, replay.stat().st_size - _TAIL_SIZE))
        tallies = _TALLY.findall(file.read())
    score, lines, ending = tallies[-1] if tallies else (0, 0, b"")
    if ending not in (b"", Ending.QUIT.encode()):
        return None
    return ContinuableGame(
        name=note.name,
        who=note.who,
        date=note.date,
        rules=note.rules,
        mode=note.mode,
        score=int(score),
        lines=int(lines),
        is_in_use=is_in_use,
        played_at=replay.stat().st_mtime,
    )


class UnfinishedFolder:
    """This is one process's view of the folder. Methods that change it raise OSError."""

    def __init__(self, data_folder: Path) -> None:
        self._replays = ReplayFolder(data_folder).folder
        self._folder = data_folder / "unfinished"
        self._own_folder = self._folder / os.urandom(8).hex()
        self._lock_file: int | None = None
        self._making_own_folder = threading.Lock()

    def replay_of(self, note: GameNote) -> Path:
        """Return the path of a game's replay."""
        return self._replays / note.name

    # Looking

    @property
    def exists(self) -> bool:
        return os.path.exists(self._folder)  # Unlike Path's, this is False where we may not look.

    def left_games(self) -> list[GameNote]:
        """List the games that were left in good order."""
        return _notes_in(self._folder)

    def orphans(self) -> list[GameNote]:
        """List the games of engines that were killed."""
        return [note for run in self._runs(running=False) for note in _notes_in(run)]

    def games_in_use(self) -> list[GameNote]:
        """List the games of the other engines that are running."""
        return [note for run in self._runs(running=True) for note in _notes_in(run)]

    def _runs(self, *, running: bool) -> Iterator[Path]:
        for run in _entries_of(self._folder):
            is_run = not run.suffix and run != self._own_folder
            if is_run and _is_locked(run / _LOCK) == running:
                yield run

    # Holding games

    def hold(self, note: GameNote) -> Path:
        """Write the note of a game that this engine has, and return its path."""
        path = _path_of(note.name, self._made_own_folder())
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps(note._asdict()))
        return draft.replace(path)

    def take_left(self, name: str) -> GameNote | None:
        """Make a game that was left this engine's. Return None if there is no such game."""
        return self._take(name, places=[self._folder])

    def take_orphan(self, name: str) -> GameNote | None:
        """Make an orphan this engine's. Return None if there is no such orphan."""
        return self._take(name, places=self._runs(running=False))

    def _take(self, name: str, places: Iterable[Path]) -> GameNote | None:
        own = _path_of(name, self._made_own_folder())
        for place in places:
            with contextlib.suppress(FileNotFoundError):
                return _read_note(_path_of(name, place).rename(own))
        return None

    def leave(self, note: GameNote) -> Path:
        """Let any engine take a game that this one has, and return the path of its note."""
        return self.hold(note).rename(_path_of(note.name, self._folder))

    def forget(self, name: str) -> None:
        """Delete the note of a game that this engine has, so that it cannot be continued."""
        _path_of(name, self._own_folder).unlink(missing_ok=True)

    def delete_empty_runs(self) -> None:
        """Delete the folders of engines that have ended, and whose games have all been taken."""
        for run in self._runs(running=False):
            if not _notes_in(run):
                _delete_folder(run)

    def close(self) -> None:
        """Give up the lock. Any game that this engine still has becomes an orphan."""
        if self._lock_file is not None:
            if not _notes_in(self._own_folder):
                _delete_folder(self._own_folder)
            os.close(self._lock_file)
            self._lock_file = None

    def _made_own_folder(self) -> Path:
        with self._making_own_folder:
            if self._lock_file is None:
                # Until it is locked, it has a name that other engines pass over.
                draft = self._own_folder.with_suffix(".draft")
                draft.mkdir(parents=True, exist_ok=True)
                with open(draft / _LOCK, "w") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX)
                    draft.rename(self._own_folder)
                    self._lock_file = os.dup(lock.fileno())
        return self._own_folder


def _path_of(name: str, folder: Path) -> Path:
    return folder / f"{Path(name).stem}.json"


def _entries_of(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except OSError:  # It has not been made yet, or another engine has just deleted it.
        return []


def _notes_in(folder: Path) -> list[GameNote]:
    notes = [_read_note(path) for path in _entries_of(folder) if path.suffix == ".json"]
    return [note for note in notes if note]


def _read_note(path: Path) -> GameNote | None:
    """Return None for a note that is damaged, or that another engine has just moved."""
    try:
        note = GameNote(**json.loads(path.read_bytes()))
        who = Participants(*note.who)
        who = who._replace(player=Person.of_fields(who.player))
        if who.chooser:
            who = who._replace(chooser=Person.of_fields(who.chooser))
        note = note._replace(name=f"{path.stem}.replay", who=checked(who))
        if note.listing:
            listing = WrittenReplay(*note.listing)
            note = note._replace(listing=checked(listing._replace(pool=Origin(listing.pool))))
        return checked(note)
    except (OSError, ValueError, TypeError):
        return None


def _is_locked(path: Path) -> bool:
    try:
        with path.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except OSError:
        return True
    return False


def _delete_folder(folder: Path) -> None:
    with contextlib.suppress(OSError):
        for path in folder.iterdir():
            path.unlink()
        folder.rmdir()
