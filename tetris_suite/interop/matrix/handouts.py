"""The folder of feedback files: a safe name for each team's, and no stale file left among them.

A teacher may add remarks to a file, or keep others beside it. So each of ours ends in a *seal*, a
hash of what we wrote. A file is overwritten only if its seal shows that nobody has edited it, and
none is deleted: one that is in the way, or out of date, is moved to another folder.
"""

import hashlib
import os
import re
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from unicodedata import category, normalize

from tetris_suite.base.files import write_text
from tetris_suite.base.names import folded

FOLDER = "feedback"
SET_ASIDE = "set-aside"

_SEAL = re.compile(r"\n<!-- tetris-suite feedback ([0-9a-f]+) -->\n?")
_MOST_CHARACTERS = 48
"""At four bytes each, this many fit in a file's name on any system."""
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?")
"""Windows keeps these names for devices, whatever follows a dot."""


def file_names(teams: Sequence[str]) -> dict[str, str]:
    """Name each team's file, so that no two are the same even where letter case does not count.

    Teams whose names would clash all get a suffix, which does not depend on the roster's order.
    """
    stems = {team: _stem(team) for team in teams}
    while True:
        uses = Counter(folded(stem) for stem in stems.values())
        clashing = [team for team in teams if uses[folded(stems[team])] > 1]
        if not clashing:
            return {team: f"{stem}.md" for team, stem in stems.items()}
        for team in clashing:
            stems[team] += f"-{_hash(team)[:6]}"


def _stem(team: str) -> str:
    kept = [each if _is_safe(each) else "\0" for each in normalize("NFC", team)]
    stem = re.sub("\0+", "-", "".join(kept)).strip(" .-")[:_MOST_CHARACTERS].strip(" .-")
    if not stem or _DEVICE.fullmatch(folded(stem)):
        return f"team-{stem}".rstrip("-")
    return stem


def _is_safe(character: str) -> bool:
    """Letters, accents and digits of any script are safe, and emoji, if the locale has them."""
    if not character.encode(sys.getfilesystemencoding(), errors="ignore"):
        return False
    kind = category(character)
    return kind[0] in "LMN" or kind == "So" or character in " ._-"


def write_handouts(out: Path, texts: Mapping[str, str]) -> list[Path]:
    """Make the folder hold these texts, by their files' names. Return the files that were moved."""
    folder = out / FOLDER
    folder.mkdir(exist_ok=True)
    wanted = {folded(name) for name in texts}
    unchanged = set()
    moved = []
    for path in sorted(folder.iterdir()):
        old = _read(path)
        seal = _SEAL.search(old)
        if seal and path.name in texts:
            if seal[1] == _hash(texts[path.name]):
                unchanged.add(path.name)
                continue
            if seal[1] == _hash(_SEAL.sub("", old)) and not path.is_symlink():
                continue
        if seal or folded(path.name) in wanted:
            moved.append(set_aside(path, out))
    for name, text in texts.items():
        if name not in unchanged:
            write_text(folder / name, f"{text}\n<!-- tetris-suite feedback {_hash(text)} -->\n")
    return moved


def set_aside(path: Path, out: Path) -> Path:
    """Move a file out of a report's way, overwriting nothing, and return where it now is."""
    folder = out / SET_ASIDE
    folder.mkdir(exist_ok=True)
    numbered = (folder / f"{path.stem}-{number}{path.suffix}" for number in count(1))
    return path.rename(next(place for place in numbered if not os.path.lexists(place)))


def _read(path: Path) -> str:
    if path.suffix != ".md" or not path.is_file():
        return ""
    return path.read_text("utf-8", errors="replace")


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
