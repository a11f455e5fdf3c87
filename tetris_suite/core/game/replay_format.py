"""The text of a replay, which is the settings, the seed and the timed inputs of a game or a round.

A replay starts with a header of `name=value` lines, which ends at `0 START`. Each later line is a
game time and an input, or a tally of the score so far, by which the replay can be verified. In a
round's replay each such line starts with its board's number. docs/reference/replays.md has the
whole format.

A replay is written while the game goes on, so a crash can cut it off anywhere. Only whole lines are
read, and what is there plays as far as it goes.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from tetris_suite.base.setting_types import spell
from tetris_suite.core.game.game import Action, Game, Input
from tetris_suite.core.game.garbage import GarbageAttack
from tetris_suite.core.game.rounds import DRAW
from tetris_suite.core.protocol.enums import Ending
from tetris_suite.core.rules.match_settings import SOLO, MatchSettings
from tetris_suite.core.rules.rule_sets import RULE_SETS
from tetris_suite.core.rules.scoring import modern_award
from tetris_suite.core.rules.settings import SECOND, SEED, Settings

SIGNATURE = "tetris-replay"
FORMAT = 3
LARGEST = 16 * 2**20
"""A recording stops before it has this many bytes, and a larger file is not read."""

_START = "0 START"
_LONGEST_HOURS = 100
"""An engine fills the largest file sooner than this."""
_MOST_GARBAGE = 50_000
"""No board gets more rows. Clearing that many lines takes more keys than the largest file holds."""
_WHOLE_ENDINGS = tuple(f"={ending}" for ending in Ending)
_ACTIONS = {action.value: action for action in Action}
_RESULT = re.compile(r"RESULT players=(?P<players>[0-9,]*) winner=(?P<winner>[0-9])")
_COUNT = re.compile("[0-9]{1,9}")

_NumberedLines = Iterable[tuple[int, str]]


class Header(NamedTuple):
    """A header has all that is needed to start one board's game again, and who played it."""

    settings: Settings
    seed: int
    date: str = ""
    player: str = ""
    chooser: str = ""
    match: MatchSettings = SOLO


class Tally(NamedTuple):
    """A tally is the engine's counts at one moment, against which a replay is verified."""

    score: int = 0
    rows: int = 0
    pieces: int = 0

    @classmethod
    def of(cls, game: Game) -> "Tally":
        """Take a game's counts as they stand."""
        return cls(score=game.score, rows=game.lines, pieces=game.pieces)


class Replay(NamedTuple):
    """A replay is one board's game."""

    header: Header
    inputs: list[tuple[int, Input]]
    """Each input comes after its game time."""
    length: int
    """This is the game time of the last whole line."""
    tally: Tally | None
    """This is the last tally."""
    tally_after: tuple[int, int]
    """The last tally was taken at this time, and after this many inputs."""
    ending: str | None
    """This is None if the replay is cut off."""
    version: int = FORMAT
    progress: Sequence[tuple[int, int]] = ()
    """This has the time and the number of pieces of each tally."""

    def new_game(self) -> Game:
        """Start the game again, under the rules as they were in this version of the format."""
        rules = RULE_SETS[self.header.settings.rules]
        if self.version == 1:
            rules = rules._replace(lock_timer_stops_in_air=False)
        if self.version <= 2 and rules.award is modern_award:
            rules = rules._replace(award=partial(modern_award, back_to_back_perfect=2000))
        return Game(self.header.settings, self.header.seed, self.header.match, rules)


class RoundHeader(NamedTuple):
    """A round's header says where its match stood, and has a header for each board."""

    number: int
    wins: Sequence[int]
    """Each board had won this many rounds before this one."""
    boards: Mapping[int, Header]
    """These boards had not forfeited. Their headers differ only in the names."""


class RoundReplay(NamedTuple):
    """A round's replay is a replay for each board, and the result."""

    header: RoundHeader
    boards: Mapping[int, Replay]
    """Only the boards whose games started are here."""
    winner: int | None
    """This is None if the round was not played out."""
    players: Sequence[int]
    """These boards had not forfeited by the end of the round."""


class ReplayError(ValueError):
    """A text is not a replay that can be played. The message is to follow the file's name."""


def header_lines(header: Header) -> str:
    """Write the start of a replay of one board."""
    return _header_lines(header, {"player": header.player, "chooser": header.chooser})


def round_header_lines(header: RoundHeader) -> str:
    """Write the start of a round's replay."""
    common = header.boards[min(header.boards)]
    values = common.match.values()
    values["round"] = header.number
    values["wins"] = _with_commas(header.wins)
    for board, own in header.boards.items():
        values[f"player.{board}"] = own.player
        values[f"chooser.{board}"] = own.chooser
    return _header_lines(common, values)


def input_line(time: int, action: Input) -> str:
    """Write one input."""
    if isinstance(action, GarbageAttack):
        return f"{time} GARBAGE {action.rows}\n"
    return f"{time} {action}\n"


def tally_line(game: Game) -> str:
    """Write a game's counts, and its ending if it is over."""
    counts = f"score={game.score} rows={game.lines} pieces={game.pieces}"
    if game.ending:
        return f"{game.now} END {counts} reason={game.ending}\n"
    return f"{game.now} TALLY {counts}\n"


def result_line(winner: int, players: Iterable[int]) -> str:
    """Write the last line of a round's replay."""
    return f"RESULT players={_with_commas(players)} winner={winner}\n"


def _header_lines(header: Header, more: Mapping[str, object]) -> str:
    values = {**header.settings.values(), "seed": header.seed, "date": header.date, **more}
    lines = [f"{SIGNATURE} {FORMAT}"]
    lines += [f"{name}={spell(value)}" for name, value in values.items()]
    lines.append(_START)
    return "\n".join(lines) + "\n"


def _with_commas(numbers: Iterable[int]) -> str:
    return ",".join(str(number) for number in numbers)


def parse(text: str) -> Replay | RoundReplay:
    """Read a replay of any version. Raise ReplayError if it is damaged, or is no replay."""
    *lines, unended = [line.strip() for line in text.split("\n")]
    if _is_whole_last_line(unended):
        lines.append(unended)  # An editor has dropped the last line ending.
    version = _parse_signature(lines[0] if lines else unended)
    if _START not in lines:
        raise ReplayError("is cut off before its game starts")
    start = lines.index(_START)

    values = {}
    for line in lines[1:start]:
        name, _, value = line.partition("=")
        if name:
            values[name] = value
    header: Header | RoundHeader
    try:
        if "boards" in values:
            header = _parse_round_header(values)
        else:
            header = _parse_header(values)
    except ValueError as error:
        raise ReplayError(f"is damaged in its header: {error}") from None

    body = enumerate(lines[start + 1 :], start=start + 2)  # People count lines from 1.
    if isinstance(header, RoundHeader):
        return _parse_round(header, body, version)
    return _parse_board(header, body, version)


def _is_whole_last_line(line: str) -> bool:
    if " END " in line:
        return line.endswith(_WHOLE_ENDINGS)
    return _RESULT.fullmatch(line) is not None


def _parse_signature(line: str) -> int:
    signature, _, version = line.partition(" ")
    if signature != SIGNATURE or not (version.isascii() and version.isdigit()):
        raise ReplayError("is not a Tetris replay")
    known_versions = [str(number) for number in range(1, FORMAT + 1)]
    if version not in known_versions:
        raise ReplayError(
            f"is from a newer version (replay format {version[:9]}; this reads up to {FORMAT}). "
            "Upgrade to play it"
        )
    return int(version)


def _parse_header(values: dict[str, str]) -> Header:
    """Take the header's own values out of `values`. All that is left must be settings."""
    date = values.pop("date", "")
    player = values.pop("player", "")
    chooser = values.pop("chooser", "")
    if "seed" not in values:
        raise ValueError("it has no seed")
    seed = SEED.kind.parse(values.pop("seed"))
    assert isinstance(seed, int)
    return Header(Settings.of(values), seed, date=date, player=player, chooser=chooser)


def _parse_round_header(values: dict[str, str]) -> RoundHeader:
    match = SOLO.updated(values)
    for name in match.values():
        values.pop(name, None)
    players = {}
    choosers = {}
    for board in range(1, match.boards + 1):
        if f"player.{board}" in values:
            players[board] = values.pop(f"player.{board}")
            choosers[board] = values.pop(f"chooser.{board}", "")
    number = values.pop("round", "")
    wins = values.pop("wins", "").split(",")
    if len(wins) != match.boards or not all(_COUNT.fullmatch(count) for count in [number, *wins]):
        raise ValueError("it needs a round, and wins for each board")
    if len(players) < 2:
        raise ValueError("it names fewer than two players")

    common = _parse_header(values)._replace(match=match)
    boards = {}
    for board, player in players.items():
        boards[board] = common._replace(player=player, chooser=choosers[board])
    return RoundHeader(int(number), wins=[int(count) for count in wins], boards=boards)


def _parse_round(header: RoundHeader, lines: _NumberedLines, version: int) -> RoundReplay:
    """Sort the lines by board, and read each board's as a replay of its own."""
    lines_of: dict[str, list[tuple[int, str]]] = {str(board): [] for board in header.boards}
    winner = None
    players = list(header.boards)
    for number, line in lines:
        if not line:
            continue
        if winner is not None:
            raise _damage_at(number)  # Nothing may follow the result.
        board, _, rest = line.partition(" ")
        if board in lines_of:
            lines_of[board].append((number, rest))
            continue
        result = _RESULT.fullmatch(line)
        if not result:
            raise _damage_at(number)
        listed = result["players"].split(",")
        if not {result["winner"], *listed} <= {*lines_of, str(DRAW), ""}:
            raise _damage_at(number)
        winner = int(result["winner"])
        players = [board for board in header.boards if str(board) in listed]

    replays = {}
    for board_number, own_header in header.boards.items():
        own_lines = lines_of[str(board_number)]
        if own_lines:
            replays[board_number] = _parse_board(own_header, own_lines, version)
    if not replays:
        raise ReplayError("is cut off before its game starts")
    return RoundReplay(header, boards=replays, winner=winner, players=players)


def _parse_board(header: Header, lines: _NumberedLines, version: int) -> Replay:
    inputs: list[tuple[int, Input]] = []
    progress = []
    length = 0
    tally = None
    tally_after = (0, 0)
    ending = None
    garbage_allowed = _MOST_GARBAGE if header.match.is_simultaneous else 0
    for number, line in lines:
        if not line:
            continue
        try:
            stamp, word, *fields = line.split()
            time = int(stamp)
            if ending or time < length:
                raise ValueError("it is out of order")
            length = time
            if word in ("TALLY", "END"):
                values = dict(field.split("=") for field in fields)
                tally = Tally(int(values["score"]), int(values["rows"]), int(values["pieces"]))
                tally_after = (time, len(inputs))
                progress.append((time, tally.pieces))
                if word == "END":
                    ending = values["reason"]
            elif word == "GARBAGE":
                (rows,) = [int(field) for field in fields]
                if not 0 < rows <= garbage_allowed:
                    raise ValueError("no game has that garbage")
                garbage_allowed -= rows
                inputs.append((time, GarbageAttack(rows)))
            else:
                inputs.append((time, _ACTIONS[word]))
        except (ValueError, KeyError):
            raise _damage_at(number) from None
    if length > _LONGEST_HOURS * 3600 * SECOND:
        raise ReplayError(f"is longer than a replay can be ({_LONGEST_HOURS} hours)")
    return Replay(
        header=header,
        inputs=inputs,
        length=length,
        tally=tally,
        tally_after=tally_after,
        ending=ending,
        version=version,
        progress=progress,
    )


def _damage_at(line_number: int) -> ReplayError:
    return ReplayError(f"is damaged at line {line_number}")
