"""Rooms and games in the extended protocol.

Here each case can have a new game, in a room of its own or after RESTART. And the engine's PONG
shows when it has read a word, so there is nothing to guess: at that moment the board, PIECE and
STATUS must all agree with the model.
"""

import secrets
from collections import defaultdict
from dataclasses import replace

from tetris_suite.core.protocol.dialect import COUNT_FIELDS
from tetris_suite.core.protocol.enums import ErrorCode, Phase, Role, Word
from tetris_suite.core.protocol.messages import PICKS
from tetris_suite.interop.check.case import (
    BrokenRuleError,
    InconclusiveError,
    NotOfferedError,
    SkipError,
    require,
)
from tetris_suite.interop.check.engine import blame, measure, planner, steering
from tetris_suite.interop.check.engine.extended_client import (
    DIFF,
    ExtendedClient,
    fields_of,
    verb_of,
    verbs_among,
)
from tetris_suite.interop.check.engine.facts import Facts, extended_facts
from tetris_suite.interop.check.engine.findings import EXTENDED_PICK, TOO_FAST, Findings
from tetris_suite.interop.check.engine.game import FollowedGame
from tetris_suite.interop.check.engine.geometry import (
    MOST_COLUMNS,
    PIECE_SIZE,
    Cells,
    KnownGrid,
    top,
)
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.target import SHORT_WAIT

MAIN = "main"
"""This is the room that every engine has."""
LONGEST_COUNTDOWN = 10

_ORDER = (DIFF, "CLEAR", "PIECE", "HELD", "NEXT", "OFFER", "STATUS")
_MOST_ROWS = 99
_HASTY_PERIOD_MS = 500


class CaseRoom:
    """A case's room has a new game, and our player in it. It is `main` if the engine has no other.

    `settings` are more fields for the player's HELLO.
    """

    def __init__(self, harness: EngineHarness, settings: str = "") -> None:
        if not harness.has_connected:
            harness.watch()
        if not harness.findings.has_marker:
            why = "It does not claim the extended protocol."
            raise NotOfferedError(why)
        harness.require_time()
        harness.leave()
        harness.target.ensure_running()
        self.links = harness.links
        self.findings = harness.findings
        self.name = f"check-{secrets.token_hex(4)}"
        player = self._connect_player(harness)
        if self._say_hello(player, Role.PLAYER, settings) == ErrorCode.FULL:
            self.name = MAIN
            player = self._take_main(settings)
        self.player = _welcomed(player)
        if not self.findings.welcome:
            self.findings.welcome = player.latest["WELCOME"]

    def connect(self, who: str) -> ExtendedClient:
        """Return a new client, which has sent nothing yet."""
        return ExtendedClient(self.links, who, self.findings)

    def hello(self, role: str, fields: str = "") -> tuple[ExtendedClient, str | None]:
        """Return a new client that has asked for this role, and the code of any ERROR it got."""
        client = self.connect(role)
        return client, self._say_hello(client, role, fields)

    def refusal(self, role: str, fields: str = "") -> str | None:
        """Ask for this role with a new client, and return the code of any ERROR that it gets."""
        return self._say_hello(self.connect(role), role, fields)

    def join(self, role: str, fields: str = "") -> ExtendedClient:
        """Return a new client that has this role. Fail the case if it is not welcomed."""
        client, error = self.hello(role, fields)
        if error == ErrorCode.SEAT_TAKEN and self.name == MAIN:
            self.links.wait(2 * SHORT_WAIT)  # The engine may not have seen us leave yet.
            client, error = self.hello(role, fields)
        if error == ErrorCode.FULL:
            raise SkipError("The engine has no room for another game.")
        return _welcomed(client)

    def _say_hello(self, client: ExtendedClient, role: str, fields: str) -> str | None:
        return client.hello(f"role={role} room={self.name} {fields}".strip())

    def _connect_player(self, harness: EngineHarness) -> ExtendedClient:
        try:
            return self.connect(Role.PLAYER)
        except BrokenRuleError:  # An engine may exit once everyone has left.
            if not harness.target.is_spawned:
                raise SkipError("The engine has stopped listening.") from None
            harness.target.restart()
            return self.connect(Role.PLAYER)

    def _take_main(self, fields: str) -> ExtendedClient:
        """Join `main` as its player, and restart its game unless that is new."""
        player = self.join(Role.PLAYER, fields)
        piece = player.piece()
        has_fallen = piece and top(piece) < player.number("WELCOME", "height") - 2
        if has_fallen or player.number("STATUS", "pieces"):
            player.do(Word.RESTART)
        return player


class SeatedRoom(CaseRoom):
    """In a seated room we have both seats, and the first piece is falling."""

    def __init__(
        self, harness: EngineHarness, chooser_fields: str = "", player_fields: str = ""
    ) -> None:
        super().__init__(harness, player_fields)
        self.chooser = self.join(Role.CHOOSER, chooser_fields)
        counts_down = self.player.fields("STATUS").get("countdown")
        seconds = LONGEST_COUNTDOWN if counts_down else SHORT_WAIT
        if not self.player.shows("STATUS", seconds, phase=Phase.PLAYING):
            self.player.do()
        self.chooser.do()

    def drop(self) -> None:
        """Hard drop the piece. The chooser picks first, or the next piece would wait for it."""
        self.chooser.do(Word.ONE)
        self.player.do(Word.DROP)

    def first_piece(self) -> Cells:
        """Return the cells of the piece, for a case that needs the first to be still falling."""
        player = self.player
        has_locked = player.number("STATUS", "pieces") > 0
        if has_locked and player.number("STATUS", "period") < _HASTY_PERIOD_MS:
            raise InconclusiveError("the piece fell too fast")
        require(len(player.piece()) == PIECE_SIZE, "PIECE does not name four cells.")
        return player.piece()


def _welcomed(client: ExtendedClient) -> ExtendedClient:
    """Return the client once it has been sent the whole state. Fail the case without WELCOME."""
    answer = "ERROR, not WELCOME" if "ERROR" in client.latest else "no WELCOME"
    require("WELCOME" in client.latest, f"HELLO for the {client.link.who} got {answer}.")
    client.do()
    return client


class ExtendedGame(FollowedGame):
    """An extended game waits for each word to be read, and then compares the lines as well.

    The spectator is there for the offers, which a player is not sent.
    """

    def __init__(self, room: CaseRoom, spectator: ExtendedClient) -> None:
        self._client = room.player
        self._spectator = spectator
        super().__init__(room.links, room.player.link, _stated_findings(room), self._facts_now)

    def _facts_now(self) -> Facts:
        return extended_facts(self._spectator) | extended_facts(self._client)

    def send(self, word: str) -> None:
        self.model.words.append(word)
        # If gravity locks this piece first, DROP must not land the next one.
        line = f"{word} n={self.piece_number}" if word == Word.DROP else word
        try:
            answer = self._client.do(line)
        except BrokenRuleError as silence:
            self.give_up(blame.for_word(self.model, word, "got no answer"), silence)
        self.catch_up()
        if not self._has_read_every_word():
            self.give_up(blame.for_word(self.model, word, "did nothing"))
        if word == Word.DROP:
            self._compare_order(answer)
        self._client.read()
        # After the PONG, only part of the next change may have arrived.
        if self.piece and verb_of(self._client.lines[-1]) == "PONG":
            self._compare_piece()
            self._compare_status()

    def place(self, chooser: ExtendedClient | None = None, wanted: set[int] | None = None) -> None:
        """Play one piece, with a pick if a chooser is given. `wanted` is for `planner.tidy`."""
        steering.take(self)
        number = self.piece_number
        measure.later_period(self)
        self._spectator.do()
        if chooser:
            self._pick(chooser, number)
        self.rotation_word = Word.CCW if number % 2 else Word.ROTATE
        steering.try_rotations(self)
        steering.aim(self, planner.tidy(self, wanted))
        self._client.do()
        self._spectator.do()
        self.catch_up()
        self.taken_piece()
        self.send(Word.DROP)
        steering.take(self)
        if self.piece_number == number + 1:
            self._compare_clear(number)

    def _pick(self, chooser: ExtendedClient, number: int) -> None:
        turn = self.judge.turns[number - 1]
        if turn.pick:
            return
        word = PICKS[number % len(PICKS)]
        turn.note_pick(word, kind=EXTENDED_PICK, facts=self._facts_now(), is_read=True)
        chooser.do(f"{word} offer={number}")
        if chooser.number("PIECE", "n") != number:
            turn.leave_unjudged()  # The pick may have come too late.

    def _has_read_every_word(self) -> bool:
        board = self.player.stream.cells
        if self.model.see(board, all_read=True):
            return True
        return self.model.see(board, all_read=True, thorough=True)

    def _compare_order(self, lines: list[str]) -> None:
        verbs = verbs_among(lines, _ORDER)
        if verbs.count(DIFF) == 1:  # With one diff, the lines are all of one change.
            is_in_order = verbs == sorted(verbs, key=_ORDER.index)
            self._check("ext-order", is_in_order, f"It sent {verbs}.")

    def _compare_piece(self) -> None:
        client = self._client
        said = client.last("PIECE", "shape"), client.number("PIECE", "n"), client.piece()
        due = self.judge.turns[-1].shape, self.piece_number, self.piece
        what = f"PIECE is not piece {self.piece_number} as the diffs drew it."
        self._check("ext-piece", said == due, what)

    def _compare_status(self) -> None:
        pieces = self._client.number("STATUS", "pieces")
        period = self._client.number("STATUS", "period")
        what = f"pieces={pieces} during piece {self.piece_number}."
        self._check("ext-status", pieces == self.piece_number - 1, what)
        facts = extended_facts(self._client)
        missing = [name for name in COUNT_FIELDS if name not in facts]
        self._check("ext-status", not missing, f"STATUS has no whole number for {missing}.")
        if self.judge.judges_counts:
            due = 1000 * self.period
            what = f"period={period} after {self.judge.lines} lines, not {due:.0f}."
            self._check("ext-status", abs(period - due) <= 1, what)

    def _compare_clear(self, number: int) -> None:
        """Compare the CLEAR for the piece with this number, which is the last that has locked."""
        clears = [fields_of(line) for line in self._client.lines if line.startswith("CLEAR ")]
        said = [clear for clear in clears if clear.get("n") == str(number) and clear.get("rows")]
        rows = [str(row + 1) for row in self.judge.last_rows]
        if not rows:
            if said:
                fault = self.fault(f"Piece {number} should have had no CLEAR.")
                self.findings.record("ext-clear", fault)
            return
        points = self.judge.last_points
        is_right = len(said) == 1 and sorted(said[0]["rows"].split(",")) == sorted(rows)
        if is_right and self.judge.judges_counts:
            is_right = said[0].get("points") == str(points)
        due = f"CLEAR n={number} rows={','.join(rows)} points={points}"
        self._check("ext-clear", is_right, f"Piece {number} should have had {due}.")

    def _check(self, case: str, holds: bool, otherwise: str) -> None:
        """Count one more test of this case's rule, and fail the case unless the rule holds."""
        self.findings.seen.extended_checks[case] += 1
        if not holds:
            self.findings.record(case, self.fault(otherwise))


def _stated_findings(room: CaseRoom) -> Findings:
    """Return findings with the grid and the period that the engine states, and no dialect.

    A dialect is for the quiz protocol alone. The evidence is still shared with all other games.
    """
    width = room.player.number("WELCOME", "width")
    height = room.player.number("WELCOME", "height")
    fits = 0 < width <= MOST_COLUMNS and 0 < height <= _MOST_ROWS
    require(fits, f"WELCOME has a grid of {width} by {height}, which no diff can describe.")
    period = room.player.number("STATUS", "period") / 1000
    if period < measure.SHORTEST_PERIOD:
        raise SkipError(TOO_FAST)
    return replace(
        room.findings,
        eol="lf",
        pace=0,
        reads_joined_lines=True,
        answer_times=defaultdict(list),
        period=period,
        grid=KnownGrid(floor=0, width=width, ceiling=height - 1, furthest=width - 1),
        glyphs=defaultdict(set),
        glyphs_kept=defaultdict(set),
        spawns=defaultdict(set),
    )
