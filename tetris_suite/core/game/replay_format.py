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
from itertools import starmap
from typing import NamedTuple

from tetris_suite.base.setting_types import Number, spell
from tetris_suite.core.game.game import Action, Game, Input, RepeatedMove, is_move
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
_REPEATS = {"repeat=1": 1, "repeat=2": 2}
_NAME = re.compile(r"^(?:player|chooser)(?:\.[0-9])?=(.+)$", re.MULTILINE)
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
    rules_of: int = FORMAT
    """The game is played by the rules as they were in this version of the format."""


class Tally(NamedTuple):
    """A tally is the engine's counts at one moment, against which a replay is verified."""

    score: int = 0
    rows: int = 0
    pieces: int = 0

    @classmethod
    def of(cls, game: Game) -> "Tally":
        """Take a game's counts as they stand."""
        return cls(score=game.score, rows=game.lines, pieces=game.pieces)


class RecordedTally(NamedTuple):
    """A recorded tally was taken at this time, and after this many inputs."""

    time: int
    inputs: int
    tally: Tally


class Replay(NamedTuple):
    """A replay is one board's game."""

    header: Header
    inputs: list[tuple[int, Input]]
    """Each input comes after its game time."""
    length: int
    """This is the game time of the last whole line."""
    tallies: Sequence[RecordedTally]
    ending: str | None
    """This is None if the replay is cut off."""

    @property
    def tally(self) -> Tally | None:
        """The last tally."""
        return self.tallies[-1].tally if self.tallies else None

    def cut(self, time: int, inputs: int) -> "Replay":
        """Return the replay as if it had been cut off at this time, after this many inputs."""
        tallies = self.tallies[:-1] if self.ending else self.tallies
        tallies = [each for each in tallies if each.time <= time and each.inputs <= inputs]
        return Replay(self.header, self.inputs[:inputs], length=time, tallies=tallies, ending=None)

    def new_game(self) -> Game:
        """Start the game again, under the rules by which it was played."""
        rules = RULE_SETS[self.header.settings.rules]
        if self.header.rules_of == 1:
            rules = rules._replace(lock_timer_stops_in_air=False)
        if self.header.rules_of <= 2 and rules.award is modern_award:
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


class DamagedLineError(ReplayError):
    """A line of the game cannot be read. The lines before it can."""

    def __init__(self, line_number: int) -> None:
        super().__init__(f"is damaged at line {line_number}")
        self.line_number = line_number


def header_lines(header: Header) -> str:
    """Write the start of a replay of one board."""
    values: dict[str, object] = {"player": header.player, "chooser": header.chooser}
    # Only a game that was played on from another replay has either of these.
    if header.match.boards > 1:
        values |= header.match.values()
    if header.rules_of != FORMAT:
        values["rules-of"] = header.rules_of
    return _header_lines(header, values)


def unfinished_lines(replay: Replay) -> str:
    """Write all of a replay that has no ending, so that more lines can follow."""
    lines = [header_lines(replay.header)]
    written = 0
    for time, inputs, tally in replay.tallies:
        lines += starmap(input_line, replay.inputs[written:inputs])
        lines.append(f"{time} TALLY {_counts(tally)}\n")
        written = inputs
    lines += starmap(input_line, replay.inputs[written:])
    return "".join(lines)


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
    if isinstance(action, RepeatedMove):
        return f"{time} {action.move} repeat={action.repeat}\n"
    return f"{time} {action}\n"


def tally_line(game: Game) -> str:
    """Write a game's counts, and its ending if it is over."""
    counts = _counts(Tally.of(game))
    if game.ending:
        return f"{game.now} END {counts} reason={game.ending}\n"
    return f"{game.now} TALLY {counts}\n"


def result_line(winner: int, players: Iterable[int]) -> str:
    """Write the last line of a round's replay."""
    return f"RESULT players={_with_commas(players)} winner={winner}\n"


def _header_lines(header: Header, more: Mapping[str, object]) -> str:
    values = header.settings.values_in_force() | {"seed": header.seed, "date": header.date, **more}
    lines = [f"{SIGNATURE} {FORMAT}"]
    lines += [f"{name}={spell(value)}" for name, value in values.items()]
    lines.append(_START)
    return "\n".join(lines) + "\n"


def _counts(tally: Tally) -> str:
    return f"score={tally.score} rows={tally.rows} pieces={tally.pieces}"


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
        if "boards" in values and "player" not in values:
            header = _parse_round_header(values, version)
        else:
            header = _parse_header(values, version)
    except ValueError as error:
        raise ReplayError(f"is damaged in its header: {error}") from None

    body = enumerate(lines[start + 1 :], start=start + 2)  # People count lines from 1.
    if isinstance(header, RoundHeader):
        return _parse_round(header, body)
    return _parse_board(header, body)


def names_in(text: str) -> list[str]:
    """List the players and choosers whom a replay's header names, without reading its game."""
    header, _, _ = text.partition(f"\n{_START}\n")
    return _NAME.findall(header)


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


def _parse_header(values: dict[str, str], version: int) -> Header:
    """Take the header's own values out of `values`. All that is left must be settings."""
    date = values.pop("date", "")
    player = values.pop("player", "")
    chooser = values.pop("chooser", "")
    if "seed" not in values:
        raise ValueError("it has no seed")
    seed = SEED.kind.parse(values.pop("seed"))
    assert isinstance(seed, int)
    match = SOLO.updated(values)
    for name in match.values():
        values.pop(name, None)
    rules_of = Number(1, FORMAT, whole=True).parse(values.pop("rules-of", version))
    return Header(
        Settings.of(values),
        seed,
        date=date,
        player=player,
        chooser=chooser,
        match=match,
        rules_of=int(rules_of),
    )


def _parse_round_header(values: dict[str, str], version: int) -> RoundHeader:
    match = SOLO.updated(values)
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

    common = _parse_header(values, version)
    boards = {}
    for board, player in players.items():
        boards[board] = common._replace(player=player, chooser=choosers[board])
    return RoundHeader(int(number), wins=[int(count) for count in wins], boards=boards)


def _parse_round(header: RoundHeader, lines: _NumberedLines) -> RoundReplay:
    """Sort the lines by board, and read each board's as a replay of its own."""
    lines_of: dict[str, list[tuple[int, str]]] = {str(board): [] for board in header.boards}
    winner = None
    players = list(header.boards)
    for number, line in lines:
        if not line:
            continue
        if winner is not None:
            raise DamagedLineError(number)  # Nothing may follow the result.
        board, _, rest = line.partition(" ")
        if board in lines_of:
            lines_of[board].append((number, rest))
            continue
        result = _RESULT.fullmatch(line)
        if not result:
            raise DamagedLineError(number)
        listed = result["players"].split(",")
        if not {result["winner"], *listed} <= {*lines_of, str(DRAW), ""}:
            raise DamagedLineError(number)
        winner = int(result["winner"])
        players = [board for board in header.boards if str(board) in listed]

    replays = {}
    for board_number, own_header in header.boards.items():
        own_lines = lines_of[str(board_number)]
        if own_lines:
            replays[board_number] = _parse_board(own_header, own_lines)
    if not replays:
        raise ReplayError("is cut off before its game starts")
    return RoundReplay(header, boards=replays, winner=winner, players=players)


def _parse_board(header: Header, lines: _NumberedLines) -> Replay:
    inputs: list[tuple[int, Input]] = []
    tallies = []
    length = 0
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
                tallies.append(RecordedTally(time, len(inputs), tally))
                if word == "END":
                    ending = values["reason"]
            elif word == "GARBAGE":
                (rows,) = [int(field) for field in fields]
                if not 0 < rows <= garbage_allowed:
                    raise ValueError("no game has that garbage")
                garbage_allowed -= rows
                inputs.append((time, GarbageAttack(rows)))
            elif fields:
                (mark,) = fields
                if not is_move(_ACTIONS[word]):
                    raise ValueError("only a move repeats")
                inputs.append((time, RepeatedMove(_ACTIONS[word], _REPEATS[mark])))
            else:
                inputs.append((time, _ACTIONS[word]))
        except (ValueError, KeyError):
            raise DamagedLineError(number) from None
    if length > _LONGEST_HOURS * 3600 * SECOND:
        raise ReplayError(f"is longer than a replay can be ({_LONGEST_HOURS} hours)")
    return Replay(header, inputs, length=length, tallies=tallies, ending=ending)
