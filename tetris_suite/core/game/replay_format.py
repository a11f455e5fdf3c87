"""The text of a replay: the settings, seed and timed inputs of a game or a round.

docs/files.md has the format.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from tetris_suite.base.setting_types import spell
from tetris_suite.core.game.game import Action, Game, Input
from tetris_suite.core.game.garbage import Garbage
from tetris_suite.core.protocol.enums import Ending
from tetris_suite.core.rules.match_settings import SOLO, MatchSettings
from tetris_suite.core.rules.rule_sets import RULE_SETS
from tetris_suite.core.rules.scoring import modern_award
from tetris_suite.core.rules.settings import SECOND, SEED, Settings

SIGNATURE = "tetris-replay"
FORMAT = 3
LARGEST = 16 * 2**20
"""In bytes. A recording stops before this, and a larger file is not read."""
_LONGEST_HOURS = 100
"""An engine fills the largest file sooner than this."""
_WHOLE_ENDINGS = tuple(f"={ending}" for ending in Ending)
_ACTIONS = {action.value: action for action in Action}
_MOST_GARBAGE = 50_000
"""Rows for one board. Clearing that many lines takes more keys than the largest file holds."""
_RESULT = re.compile(r"RESULT players=([0-9,]*) winner=([0-9])")


class Header(NamedTuple):
    settings: Settings
    seed: int
    date: str = ""
    player: str = ""
    chooser: str = ""
    match: MatchSettings = SOLO


class Tally(NamedTuple):
    """The engine's counts at one moment, against which a replay is verified."""

    score: int = 0
    rows: int = 0
    pieces: int = 0

    @classmethod
    def of(cls, game: Game) -> "Tally":
        return cls(game.score, game.lines, game.pieces)


class Replay(NamedTuple):
    """One board's game."""

    header: Header
    inputs: list[tuple[int, Input]]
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
        if self.version <= 2 and rules.award is modern_award:
            rules = rules._replace(award=partial(modern_award, back_to_back_perfect=2000))
        return Game(self.header.settings, self.header.seed, self.header.match, rules)


class RoundHeader(NamedTuple):
    number: int
    wins: Sequence[int]
    """Of each board, before this round."""
    boards: Mapping[int, Header]
    """Those that had not forfeited. They differ only in their names."""


class RoundReplay(NamedTuple):
    header: RoundHeader
    boards: Mapping[int, Replay]
    """Those whose games started."""
    winner: int | None
    """None if the round was not played out."""
    players: Sequence[int]
    """The boards that had not forfeited by its end."""


class ReplayError(ValueError):
    """The message completes "FILE ..."."""


def header_lines(header: Header) -> str:
    return _header_lines(header, {"player": header.player, "chooser": header.chooser})


def round_header_lines(header: RoundHeader) -> str:
    """Each later line is one of a board's own, after that board's number and a blank."""
    common = header.boards[min(header.boards)]
    facts = {**common.match.values(), "round": header.number, "wins": _list(header.wins)}
    for board, own in header.boards.items():
        facts |= {f"player.{board}": own.player, f"chooser.{board}": own.chooser}
    return _header_lines(common, facts)


def _header_lines(header: Header, facts: Mapping[str, object]) -> str:
    values = {**header.settings.values(), "seed": header.seed, "date": header.date, **facts}
    lines = [f"{name}={spell(value)}\n" for name, value in values.items()]
    return f"{SIGNATURE} {FORMAT}\n{''.join(lines)}0 START\n"


def result_line(winner: int, players: Iterable[int]) -> str:
    return f"RESULT players={_list(players)} winner={winner}\n"


def _list(numbers: Iterable[int]) -> str:
    return ",".join(map(str, numbers))


def input_line(time: int, action: Input) -> str:
    return (
        f"{time} GARBAGE {action.rows}\n" if isinstance(action, Garbage) else f"{time} {action}\n"
    )


def tally_line(game: Game) -> str:
    counts = " ".join(f"{name}={value}" for name, value in Tally.of(game)._asdict().items())
    if game.ending:
        return f"{game.now} END {counts} reason={game.ending}\n"
    return f"{game.now} TALLY {counts}\n"


def parse(text: str) -> Replay | RoundReplay:
    *lines, unended = map(str.strip, text.split("\n"))
    if (" END " in unended and unended.endswith(_WHOLE_ENDINGS)) or _RESULT.fullmatch(unended):
        lines.append(unended)  # An editor dropped the last newline.
    version = _parse_signature(lines[0] if lines else unended)
    try:
        start = lines.index("0 START")
    except ValueError:
        raise ReplayError("is cut off before its game starts") from None
    body = enumerate(lines[start + 1 :], start + 2)
    pairs = (line.partition("=") for line in lines[1:start])
    values = {name: value for name, _, value in pairs if name}
    try:
        header = _parse_round_header(values) if "boards" in values else _parse_header(values)
    except ValueError as error:
        raise ReplayError(f"is damaged in its header: {error}") from None
    if isinstance(header, RoundHeader):
        return _parse_round(header, body, version)
    return _parse_body(header, body, version)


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


def _parse_header(values: dict[str, str]) -> Header:
    date, player, chooser = (values.pop(name, "") for name in ("date", "player", "chooser"))
    if "seed" not in values:
        raise ValueError("it has no seed")
    seed = SEED.kind.parse(values.pop("seed"))
    assert isinstance(seed, int)
    return Header(Settings.of(values), seed, date, player, chooser)


def _parse_round_header(values: dict[str, str]) -> RoundHeader:
    match = SOLO.updated(values)
    for name in match.values():
        values.pop(name, None)
    names = {
        board: (values.pop(f"player.{board}"), values.pop(f"chooser.{board}", ""))
        for board in range(1, match.boards + 1)
        if f"player.{board}" in values
    }
    counts = [values.pop("round", ""), *values.pop("wins", "").split(",")]
    if len(counts) != 1 + match.boards or not all(re.fullmatch("[0-9]{1,9}", n) for n in counts):
        raise ValueError("it needs a round, and wins for each board")
    if len(names) < 2:
        raise ValueError("it names fewer than two players")
    common = _parse_header(values)._replace(match=match)
    boards = {b: common._replace(player=p, chooser=c) for b, (p, c) in names.items()}
    return RoundHeader(int(counts[0]), [*map(int, counts[1:])], boards)


def _parse_round(
    header: RoundHeader, lines: Iterable[tuple[int, str]], version: int
) -> RoundReplay:
    own: dict[str, list[tuple[int, str]]] = {str(board): [] for board in header.boards}
    winner, players = None, [*own]
    for number, line in lines:
        if not line:
            continue
        board, _, rest = line.partition(" ")
        result = None if board in own else _RESULT.fullmatch(line)
        if winner is None and board in own:
            own[board].append((number, rest))
        elif winner is None and result and {result[2], *result[1].split(",")} <= {*own, "0", ""}:
            winner, players = int(result[2]), result[1].split(",")
        else:
            raise ReplayError(f"is damaged at line {number}")
    boards = {int(b): _parse_body(header.boards[int(b)], own[b], version) for b in own if own[b]}
    if not boards:
        raise ReplayError("is cut off before its game starts")
    return RoundReplay(header, boards, winner, [int(board) for board in own if board in players])


def _parse_body(header: Header, lines: Iterable[tuple[int, str]], version: int) -> Replay:
    inputs: list[tuple[int, Input]] = []
    garbage = 0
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
            elif word == "GARBAGE":
                (rows,) = map(int, fields)
                if not (header.match.is_simultaneous and 0 < rows <= _MOST_GARBAGE - garbage):
                    raise ValueError
                garbage += rows
                inputs.append((time, Garbage(rows)))
            else:
                inputs.append((time, _ACTIONS[word]))
        except (ValueError, KeyError):
            raise ReplayError(f"is damaged at line {number}") from None
    if latest > _LONGEST_HOURS * 3600 * SECOND:
        raise ReplayError(f"is longer than a replay can be ({_LONGEST_HOURS} hours)")
    return Replay(header, inputs, latest, tally, tally_after, ending, version, progress)
