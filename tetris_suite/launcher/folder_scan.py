"""List the files that a program may depend on, and tell from a file's name what it is for."""

import os
import re
import shlex
import stat
from collections import deque
from collections.abc import Collection, Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

Listing = dict[str, list[int]]
"""A listing gives each file's size and times, by its path from the folder that was listed."""

MOST_ENTRIES = 100_000
JOBS = "jobs"
LOCK = "lock"
"""A report's folder is known by the file JOBS/LOCK in it."""

_REPORT_ENTRIES = frozenset(
    {
        JOBS,
        "index.html",
        "results.csv",
        "results.json",
        "teams.csv",
        "feedback",
        "set-aside",
        "replays",
    }
)
_NEVER_READ = re.compile(
    r"__pycache__|\.git|\.hg|\.idea|\.vscode|\.DS_Store|nohup\.out|\.~lock\..*|.*(\.log|\.swp|~)"
)
_OUTPUT_FOLDER = re.compile(r"\.\w.*|_?build|dist|logs?|node_modules|obj|out|target|venv")
_LOG = re.compile(r"(.*[\W_])?log([\W_].*)?", re.IGNORECASE)
_SOURCE = re.compile(
    r"Makefile|.*\.(py|[cm]?[jt]s|p[lm]|rb|lua|php|sh|tcl|c|cc|cpp|h|hpp|cs|go|rs|zig|java|kt"
    r"|scala|clj|swift|dart|hs|ml|exs?|erl|jl|nim|lisp|scm|rkt)"
)


class ProgramFiles(NamedTuple):
    """A program's files are found from its command and its folder. Our own have no command."""

    command: str
    folder: Path

    def roots(self) -> list[Path]:
        """Return the folder, and whatever the command names outside it.

        A script stands for the folder that it is in, because its modules are there.
        """
        if not self.command:
            return []
        folder = Path(os.path.realpath(self.folder))
        # The top of the file system, where a container starts, is no program's own folder.
        roots = [folder] if folder.name else []
        for path in self._paths_named():
            root = path.parent if _SOURCE.fullmatch(path.name) else path
            if root.name and not any(root.is_relative_to(known) for known in roots):
                roots.append(root)
        return roots

    def files_named(self) -> list[list[int]]:
        """Return the size, time and mode of each file in the command, as release 1.0 had them."""
        named = [path.stat() for path in self._paths_named() if path.is_file()]
        return [[facts.st_size, facts.st_mtime_ns, facts.st_mode] for facts in named]

    def _paths_named(self) -> Iterator[Path]:
        try:
            words = shlex.split(self.command)
        except ValueError:
            # Whoever starts the command will report that it cannot be read.
            return
        for word in words:
            path = self.folder / os.path.expanduser(word)
            if os.path.isfile(path) or os.path.isdir(path):
                yield Path(os.path.realpath(path))


def list_files(root: Path, ignored: Collection[str]) -> Listing | None:
    """List a folder at every depth, following links, or return None if it is too large.

    Reports, the `ignored` paths, and files that no program reads are left out. The root may also be
    a single file.
    """
    listing: Listing = {}
    seen_folders = set()
    waiting = deque([""])
    for _ in range(MOST_ENTRIES):
        if not waiting:
            return listing
        name = waiting.popleft()
        path = f"{root}{name}"
        try:
            facts = os.stat(path)
        except OSError:
            continue
        if stat.S_ISDIR(facts.st_mode):
            identity = (facts.st_dev, facts.st_ino)
            if identity not in seen_folders:
                seen_folders.add(identity)
                waiting.extend(f"{name}/{entry}" for entry in _entries(path, is_root=not name))
        elif stat.S_ISREG(facts.st_mode) and path not in ignored:
            # Unpacking an archive sets the time of modification, but nothing can set the last one.
            listing[name.removeprefix("/")] = [facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns]
    return None


def _entries(folder: str, is_root: bool) -> list[str]:
    try:
        names = set(os.listdir(folder))
    except OSError:
        return []
    if JOBS in names and os.path.isfile(os.path.join(folder, JOBS, LOCK)):
        if not is_root:
            return []
        names -= _REPORT_ENTRIES
    return sorted(name for name in names if not _NEVER_READ.fullmatch(name))


def is_in_output_folder(name: str) -> bool:
    """Tell whether a listing's path is in a folder such as `build`, which tools fill."""
    return any(_OUTPUT_FOLDER.fullmatch(part) for part in PurePath(name).parent.parts)


def is_log(name: str) -> bool:
    """Tell whether a listing's path is such as `log.txt` or `game_log.csv`."""
    return bool(_LOG.fullmatch(PurePath(name).name))


def is_source(path: Path) -> bool:
    """Tell whether a file is in a programming language, by its name or its first line."""
    if _SOURCE.fullmatch(path.name):
        return True
    try:
        with path.open("rb") as file:
            return file.read(2) == b"#!"
    except OSError:
        return False
