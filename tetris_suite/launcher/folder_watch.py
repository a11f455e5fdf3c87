"""Notice that a program's folder has been changed, other than by running the program.

Each folder has an *edition*, a random word that is replaced at every such change. A job's key has
the editions of its programs, so no result outlives the files that gave it.

The system does not say who wrote a file, so the folder is listed before and after each job. What
changes while no job runs there, or between two runs, is an edit. What changes during a job is the
program's output if it is new, a log, or in a folder such as `build`. Source code is an edit even
then, unless a compiler has only written the same bytes again. Any other file is *in doubt* until it
changes during a second job, and a doubt that is left at the next run counts as an edit.

Release 1.0 kept no listing, and knew a program by the files that its command names. Its results
stand until the first edit, unless the files' times show that there has been one already.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from tetris_suite.base.files import write_text
from tetris_suite.launcher.folder_scan import (
    MOST_ENTRIES,
    Listing,
    ProgramFiles,
    is_in_output_folder,
    is_log,
    is_source,
    list_files,
)

_FILES_OF_A_LARGE_FOLDER = 5000
_REST_PER_SECOND_OF_LISTING = 20


@dataclass
class _Record:
    """A record is what is stored of a folder, from one run to the next."""

    files: Listing
    edition: str | None
    """A folder has none if it is empty, or is as it was for the results of release 1.0."""
    written: dict[str, str | None] = field(default_factory=dict)
    """These files have changed during a job. Source code has the hash that it was left with."""
    in_doubt: list[str] = field(default_factory=list)


class _WatchedFolder:
    """A watched folder keeps its record up to date, in the file `store`."""

    def __init__(
        self,
        root: Path,
        store: Path,
        ignored: set[str],
        say: Callable[[str], object],
        old_results: Sequence[int],
    ) -> None:
        self.root = root
        self.has_run = False
        """A job has been running here at some time since the last look."""
        self.is_edited = False
        """It has been edited during this run."""
        self._store = store
        self._ignored = ignored
        self._say = say
        self._is_too_large = False
        self._rests_until = 0.0
        self.record = self._open(old_results)

    @property
    def is_resting(self) -> bool:
        """A large folder is not listed at every job, because that would slow the run."""
        is_large = len(self.record.files) > _FILES_OF_A_LARGE_FOLDER
        return is_large and monotonic() < self._rests_until

    def look(self) -> None:
        """List the folder again, and begin a new edition if it has been edited."""
        files = self._list()
        changed = _changed(self.record.files, files)
        if not changed:
            return
        edits = [name for name in changed if not self._take_as_output(name)]
        self.record.files = files
        if edits:
            self.record.edition = _new_edition()
            if not self.is_edited:
                self._tell(
                    edits[0], "during this run. Run it again, to replace the earlier results"
                )
            self.is_edited = True
        self._save(self.record)

    def _open(self, old_results: Sequence[int]) -> _Record:
        files = self._list()
        try:
            record = _Record(**json.loads(self._store.read_bytes()))
        except (OSError, ValueError, TypeError):
            is_as_it_was = all(self._is_older(name, files, old_results) for name in files)
            record = _Record(files, edition=None if is_as_it_was else _new_edition())
        changed = _changed(record.files, files)
        for name in changed:
            record.written.pop(name, None)
        edits = changed + record.in_doubt
        if edits or self._is_too_large:
            record = _Record(files, _new_edition(), record.written)
        if edits:
            self._tell(edits[0], "since the last run, so the programs there run again")
        self._save(record)
        return record

    def _is_older(self, name: str, files: Listing, results: Sequence[int]) -> bool:
        """Tell whether a file is older than these results. Output may be as new as the last."""
        if not results:
            return False
        _, *times = files[name]
        return max(times) <= (min(results) if is_source(self.root / name) else max(results))

    def _list(self) -> Listing:
        if self._is_too_large:
            return {}
        start = monotonic()
        files = list_files(self.root, self._ignored)
        self._rests_until = monotonic() + _REST_PER_SECOND_OF_LISTING * (monotonic() - start)
        if files is None:
            self._is_too_large = True
            self._say(
                f"{self.root} has over {MOST_ENTRIES:,} files, too many to watch, so its programs "
                "always run again. Give each a folder of its own."
            )
        return files or {}

    def _take_as_output(self, name: str) -> bool:
        """Note a change in the record, and tell whether it can have been the program's work."""
        record = self.record
        if not self.has_run:
            record.written.pop(name, None)
            return False
        if is_in_output_folder(name):
            return True
        path = self.root / name
        if is_source(path):
            before = record.written.get(name)
            record.written[name] = _digest(path)
            return before is not None and before == record.written[name]
        if name in record.in_doubt:
            record.in_doubt.remove(name)
        elif name in record.files and name not in record.written and not is_log(name):
            record.in_doubt.append(name)
        record.written[name] = None
        return True

    def _tell(self, name: str, when: str) -> None:
        if not self._is_too_large:
            self._say(f"{self.root / name} has changed {when}.")

    def _save(self, record: _Record) -> None:
        self._store.parent.mkdir(exist_ok=True)
        write_text(self._store, json.dumps(vars(record)))


class FolderWatch:
    """A watch has the folders of one run's programs, and keeps their records in `store`.

    The `ignored` files, such as a roster, are no part of any program. `say` is told of each edit.
    `old_results` are the times, in ns, of any results that were stored with no watch.
    """

    def __init__(
        self,
        store: Path,
        ignored: Iterable[Path],
        say: Callable[[str], object],
        old_results: Sequence[int] = (),
    ) -> None:
        self._store = store
        self._old_results = old_results
        self._ignored = {os.path.realpath(path) for path in ignored}
        self._say = say
        self._said: set[str] = set()
        self._folders: dict[Path, _WatchedFolder] = {}
        self._roots: dict[ProgramFiles, list[Path]] = {}
        self._running: list[ProgramFiles] = []

    @property
    def edited(self) -> list[Path]:
        """These folders were edited during this run, so some of its results may be out of date."""
        return [root for root, folder in self._folders.items() if folder.is_edited]

    def editions(self, program: ProgramFiles) -> Sequence[object]:
        """Return what stands for the present state of a program's files.

        Ask this of every program before the first job. One folder may be inside another, where a
        job's output would otherwise look like an edit since the last run.
        """
        if program not in self._roots:
            self._roots[program] = program.roots()
        editions = [self._folder(root).record.edition for root in self._roots[program]]
        return [edition for edition in editions if edition] or program.files_named()

    def begin(self, programs: Sequence[ProgramFiles]) -> None:
        """Note that a job is about to run these programs."""
        for program in programs:
            self.editions(program)
        folders = self._folders_touched_by(programs)
        self._look(folder for folder in folders if not folder.is_resting)
        self._running += programs
        for folder in folders:
            folder.has_run = True

    def end(self, programs: Sequence[ProgramFiles]) -> None:
        """Note that the job which ran these programs has ended, with all its processes."""
        for program in programs:
            self._running.remove(program)
        self._look(each for each in self._folders_touched_by(programs) if not each.is_resting)

    def catch_up(self) -> None:
        """Look at every folder, when no more jobs will run for now."""
        self._look(self._folders.values())

    def _look(self, folders: Iterable[_WatchedFolder]) -> None:
        busy = self._folders_touched_by(self._running)
        for folder in folders:
            folder.look()
            folder.has_run = folder in busy

    def _folder(self, root: Path) -> _WatchedFolder:
        if root not in self._folders:
            store = self._store / f"{hashlib.sha256(bytes(root)).hexdigest()[:16]}.json"
            self._folders[root] = _WatchedFolder(
                root, store, self._ignored, self._say_once, self._old_results
            )
        return self._folders[root]

    def _say_once(self, line: str) -> None:
        """A file may be in two folders, of which one holds the other."""
        if line not in self._said:
            self._said.add(line)
            self._say(line)

    def _folders_touched_by(self, programs: Sequence[ProgramFiles]) -> list[_WatchedFolder]:
        """Return these programs' folders, and any that are inside them or hold them."""
        roots = {root for program in programs for root in self._roots[program]}
        return [
            folder
            for path, folder in self._folders.items()
            if any(path.is_relative_to(root) or root.is_relative_to(path) for root in roots)
        ]


def _changed(old: Listing, new: Listing) -> list[str]:
    return [name for name in {**old, **new} if old.get(name) != new.get(name)]


def _new_edition() -> str:
    return os.urandom(8).hex()


def _digest(path: Path) -> str | None:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        return None
