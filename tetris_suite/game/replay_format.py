"""The text of a replay: a game's settings, seed and timed inputs. See docs/files.md."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tetris_suite.base.setting_types import spell
from tetris_suite.game.game import Action, Game
from tetris_suite.protocol.enums import Ending
from tetris_suite.rules.rule_sets import RULE_SETS
from tetris_suite.rules.settings import SECOND, SEED, Settings

SIGNATURE = "tetris-replay"
FORMAT = 2
LARGEST = 16 * 2**20
"""In bytes. A recording stops before this, and a larger file is not read."""
_LONGEST_HOURS = 100
"""An engine fills the largest file sooner than this."""
_WHOLE_ENDINGS = tuple(f"={ending}" for ending in Ending)
_ACTIONS = {action.value: action for action in Action}


class Header(NamedTuple):
    settings: Settings
    seed: int
    date: str = ""
    player: str = ""
    chooser: str = ""


class Tally(NamedTuple):
    """The engine's counts at one moment, against which a replay is verified."""

    score: int = 0
    rows: int = 0
    pieces: int = 0

    @classmethod
    def of(cls, game: Game) -> "Tally":
        return cls(game.score, game.lines, game.pieces)


class Replay(NamedTuple):
    header: Header
    inputs: list[tuple[int, Action]]
    length: int
    """The time of the last whole line."""
    tally: Tally | None
    """What the engine had counted at its last note of it."""
    tally_after: tuple[int, int]
    """When that was: the time, and how many inputs came before."""
    ending: str | None
    """None if the replay is cut off."""
    version: int = FORMAT
    progress: Sequence[tuple[int, int]] = ()
    """The time and the pieces of each tally."""

    def new_game(self) -> Game:
        """Under the rules as they were when this format was written."""
        rules = RULE_SETS[self.header.settings.rules]
        if self.version == 1:
            rules = rules._replace(lock_timer_stops_in_air=False)
        return Game(self.header.settings, self.header.seed, rules)


class ReplayError(ValueError):
    """The message completes "FILE ..."."""


def header_lines(header: Header) -> str:
    facts = header._asdict()
    values = {**facts.pop("settings").values(), **facts}
    lines = [f"{name}={spell(value)}\n" for name, value in values.items()]
    return f"{SIGNATURE} {FORMAT}\n{''.join(lines)}0 START\n"


def input_line(time: int, action: Action) -> str:
    return f"{time} {action}\n"


def tally_line(game: Game) -> str:
    counts = " ".join(f"{name}={value}" for name, value in Tally.of(game)._asdict().items())
    if game.ending:
        return f"{game.now} END {counts} reason={game.ending}\n"
    return f"{game.now} TALLY {counts}\n"


def parse(text: str) -> Replay:
    *lines, unended = map(str.strip, text.split("\n"))
    if " END " in unended and unended.endswith(_WHOLE_ENDINGS):
        lines.append(unended)  # An editor dropped the last newline.
    version = _parse_signature(lines[0] if lines else unended)
    try:
        start = lines.index("0 START")
    except ValueError:
        raise ReplayError("is cut off before its game starts") from None
    body = enumerate(lines[start + 1 :], start + 2)
    return _parse_body(_parse_header(lines[1:start]), body, version)


def _parse_signature(line: str) -> int:
    signature, _, version = line.partition(" ")
    if signature != SIGNATURE or not (version.isascii() and version.isdigit()):
        raise ReplayError("is not a Tetris replay")
    if version not in map(str, range(1, FORMAT + 1)):
        raise ReplayError(
            f"is from a newer version (replay format {version[:9]}; this reads up to {FORMAT}). "
            "Upgrade to play it"
        )
    return int(version)


def _parse_header(lines: list[str]) -> Header:
    values = {name: value for name, _, value in (line.partition("=") for line in lines) if name}
    facts = [values.pop(name, "") for name in ("date", "player", "chooser")]
    if "seed" not in values:
        raise ReplayError("is damaged in its header: it has no seed")
    try:
        seed = SEED.kind.parse(values.pop("seed"))
        assert isinstance(seed, int)
        return Header(Settings.of(values), seed, *facts)
    except ValueError as error:
        raise ReplayError(f"is damaged in its header: {error}") from None


def _parse_body(header: Header, lines: Iterable[tuple[int, str]], version: int) -> Replay:
    inputs: list[tuple[int, Action]] = []
    progress: list[tuple[int, int]] = []
    latest, tally, tally_after, ending = 0, None, (0, 0), None
    for number, line in lines:
        if not line:
            continue
        try:
            stamp, word, *fields = line.split()
            time = int(stamp)
            if ending or time < latest:
                raise ValueError
            latest = time
            if word in ("TALLY", "END"):
                values = dict(field.split("=") for field in fields)
                tally = Tally(*(int(values[name]) for name in Tally._fields))
                tally_after = time, len(inputs)
                progress.append((time, tally.pieces))
                ending = values["reason"] if word == "END" else None
            else:
                inputs.append((time, _ACTIONS[word]))
        except (ValueError, KeyError):
            raise ReplayError(f"is damaged at line {number}") from None
    if latest > _LONGEST_HOURS * 3600 * SECOND:
        raise ReplayError(f"is longer than a replay can be ({_LONGEST_HOURS} hours)")
    return Replay(header, inputs, latest, tally, tally_after, ending, version, progress)
