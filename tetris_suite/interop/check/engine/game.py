"""One game, followed as its player: we send words, and the model judges each board that comes back.

All waiting goes through `FollowedGame.wait`, which shows every new board to the model and every new
piece to the judge of facts. A case that only steers is therefore checking all the rules as it goes.

A board that the model refuses is not yet a fault, for three innocent things look the same:

- Half a diff. An engine may write a diff in parts, so we wait for the rest.
- A stall. If the engine or the checker was not run for a while, a whole piece may have come and
  gone unseen. We then start a new model from the board as it is, and judge nothing.
- The end of the game. Near the top, an engine may stop or wipe its board as it likes.

What is left is blamed on a case, and the game is given up. A fault that a busy machine could still
have faked has to be seen twice before it counts.

If no board comes at all, one of the `suspects` is blamed.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from statistics import median
from typing import NoReturn

from tetris_suite.core.protocol.dialect import LINE_ENDINGS
from tetris_suite.core.protocol.enums import Role, Word
from tetris_suite.core.rules.shapes import outline, shape_of
from tetris_suite.interop.check.case import BlockedError, BrokenRuleError, InconclusiveError
from tetris_suite.interop.check.engine import blame
from tetris_suite.interop.check.engine.blame import Blame
from tetris_suite.interop.check.engine.console import Sampler
from tetris_suite.interop.check.engine.facts import (
    GAME_OVER,
    MOVES_TO_SETTLE,
    FactJudge,
    Facts,
    PieceTurn,
)
from tetris_suite.interop.check.engine.findings import (
    LINES_A_LEVEL,
    QUIZ_WIDTH,
    SPEEDUP,
    Findings,
)
from tetris_suite.interop.check.engine.geometry import (
    NO_CELLS,
    PIECE_SIZE,
    SIDEWAYS,
    STEPS,
    Cells,
    airborne,
    bottom,
    fallen,
    left,
    stepped,
    top,
)
from tetris_suite.interop.check.engine.handshake import Patience, malformed
from tetris_suite.interop.check.engine.model import Model
from tetris_suite.interop.check.engine.suspects import Suspect, Suspects
from tetris_suite.interop.check.engine.target import (
    SHORT_WAIT,
    TIMEOUT,
    CrashError,
    GameLink,
    GameLinks,
)
from tetris_suite.interop.check.evidence import side_by_side
from tetris_suite.interop.check.logged_socket import Condition, changes, never

# Times in seconds
_REST_OF_DIFF = 0.03
_SAFE_PACE = 0.03
_SURELY_READ = 0.5
_SHORTEST_STANDSTILL = 2

# Times in periods
_STANDSTILL = 2.2
_SHORTEST_TURN = 1.5
_LONGEST_UNSEEN = 8

_RECENT_ANSWERS = 9
_MOST_LEVELS = 99
_FALLS_WITH_MOVES = 10
_OFF_THE_GRID = ("left-wall", "right-wall", "rotate-at-wall", "floor")


class GameLostError(InconclusiveError):
    """The game is over, or cannot be followed any further."""


class FollowedGame:
    """A followed game is one whose player we are, and whose every board the model has allowed."""

    def __init__(
        self,
        links: GameLinks,
        player: GameLink,
        findings: Findings,
        read_facts: Callable[[], Facts],
    ) -> None:
        self.links = links
        self.player = player
        self.findings = findings
        self.grid = findings.grid
        self.read_facts = read_facts
        self.rotation_word: str = Word.ROTATE
        self.watchers: list[GameLink] = []
        """A watcher is another link, whose board has been seen to follow the player's."""
        self.taken_turn: PieceTurn | None = None
        """The piece that is being steered has this turn."""
        self.is_used_up = False
        self._is_probing = False
        self._sent_at = 0.0
        self._stalled_at = 0.0
        self._was_hasty = False
        self._suspects = Suspects()
        self._last_pick: tuple[GameLink, str] | None = None
        self._sampler = Sampler(player.stream, findings)
        self._follow_afresh()

    # The game as it stands

    @property
    def piece(self) -> Cells:
        return self.model.state.piece

    @property
    def stack(self) -> Cells:
        return self.model.state.stack

    @property
    def turn(self) -> PieceTurn | None:
        """Return the turn of the latest piece, once one has come."""
        return self.judge.turns[-1] if self.judge.turns else None

    @property
    def piece_number(self) -> int:
        """Return the number of the latest piece, counting from 1."""
        return len(self.judge.turns)

    @property
    def period(self) -> float:
        """Return the period that is due at this level. Until it is timed, we take the quiz's."""
        levels_gained = min(self.judge.lines // LINES_A_LEVEL, _MOST_LEVELS)
        return (self.findings.period or 1) / SPEEDUP**levels_gained

    @property
    def landing_place(self) -> Cells:
        """Return where the piece lands if it falls straight down."""
        return self.grid.dropped(self.piece, self.stack)

    @property
    def clearance(self) -> int:
        """Return the number of rows that the piece can fall."""
        if not self.piece:
            return 0
        return bottom(self.piece) - bottom(self.landing_place)

    @property
    def has_taken_piece(self) -> bool:
        """Return whether the piece that is being steered has yet to lock."""
        return self.turn is self.taken_turn and bool(self.piece)

    def taken_piece(self) -> Cells:
        """Return the piece that is being steered. If it has locked, the attempt is inconclusive."""
        if not self.has_taken_piece:
            raise InconclusiveError("the piece was locked too soon")
        return self.piece

    def now(self) -> float:
        """Return the time in seconds, on the clock by which we wait."""
        return self.links.now()

    # Sending words

    def encode(self, word: str) -> bytes:
        """Return a word with the line ending that this engine needs."""
        return word.encode() + LINE_ENDINGS[self.findings.eol or "lf"]

    def send(self, word: str) -> None:
        """Send a word as the player, and do not wait for its answer."""
        self._await_pace()
        # An engine that takes each read for one word may get this one and the last in one read.
        is_soon = bool(self.model.unread) and self.now() < self._sent_at + TIMEOUT
        self._was_hasty = is_soon and not self.findings.reads_joined_lines
        if self.piece:
            case, where = blame.case_of_word(self.model, word)
            self.suspect(case, f"After {word} {where}", is_move=True)
        self.model.words.append(word)
        self.player.send(self.encode(word))
        self._sent_at = self.now()

    def send_pick(self, chooser: GameLink, word: str) -> None:
        """Send a word as the chooser."""
        self.suspect("chooser-words", f"After the chooser's {word}")
        chooser.send(self.encode(word))
        chooser.has_picked = True
        self._last_pick = chooser, word

    def judge_last_pick(self) -> None:
        """Fail `chooser-words` if the engine has crashed, or dropped the chooser, since a pick."""
        if not self._last_pick:
            return
        chooser, word = self._last_pick
        self._last_pick = None
        if chooser.closed or self._has_crashed():
            what = f"After the chooser's {word}, it stopped listening to the chooser."
            self.give_up(Blame(["chooser-words"], what, NO_CELLS), self.fault(what), times=2)

    def send_odd(self, link: GameLink, data: bytes, may_be: Sequence[str] = ()) -> None:
        """Send bytes on any link, which the engine `may_be` taking for these words."""
        self.model.words += may_be
        self.model.make_optional()
        link.send(data)
        self._sent_at = self.now()

    def suspect(self, case: str, what: str, is_move: bool = False) -> None:
        """Note something that will fail this case, if the engine never obeys us after it."""
        self._suspects.add(Suspect(case, what, self.piece_number, is_move=is_move))

    def send_optional(self, word: str) -> None:
        """Send a word that the engine may ignore, as it may any other that it has yet to read."""
        self.send(word)
        self.model.make_optional()

    def press(self, word: str) -> bool:
        """Send a word to the piece that is being steered, and return whether it moved that way."""
        self._await_pace()
        before = self.taken_piece()
        must_move = self.model.must_move(word)
        self.send(word)
        patience = Patience(self.links, since=self._sent_at)
        seconds = TIMEOUT if must_move else self._usual_answer_time()
        self.wait(seconds, lambda: self._has_obeyed(word, before) or patience.is_over(self.piece))
        has_moved = self._has_obeyed(word, before)
        if must_move and not has_moved:
            self._judge_silence(word)
        self.taken_piece()
        seconds = self.now() - self._sent_at
        if has_moved and (word != Word.DOWN or seconds < self.period / 4):
            self._suspects.note_answer()
        if has_moved and word in STEPS:
            self.findings.answer_times[word].append(seconds)
            if word in SIDEWAYS:
                self._judge_sideways(word, before, seconds)
        return has_moved

    def _await_pace(self) -> None:
        self.wait(self._sent_at + self.findings.pace - self.now())

    def _usual_answer_time(self) -> float:
        """Return how long to wait for the answer to a word that need not have one."""
        recent = self.findings.answer_times[Word.LEFT][-_RECENT_ANSWERS:]
        usual = median(recent) if recent else 0
        return min(max(_SAFE_PACE, 2 * usual), SHORT_WAIT)

    def _has_obeyed(self, word: str, before: Cells) -> bool:
        """Return whether the piece has changed in a way that may be the answer to this word."""
        if not self.has_taken_piece:
            return True
        if self.piece == before:
            return False
        if outline(self.piece) != outline(before):
            return True
        if word == Word.DOWN:
            return bottom(self.piece) < bottom(before)
        return left(self.piece) != left(before)

    def _judge_sideways(self, word: str, before: Cells, seconds: float) -> None:
        """Fail a sideways word that also moves the piece down.

        The model lets gravity come with any move, but it cannot come with every one. Only a move
        without a fall clears the word. A slow answer does not, or a busy machine would hide this.
        """
        seen = self.findings.seen
        if bottom(self.piece) == bottom(before):
            seen.prompt_falls[word] = 0
            seen.slow_falls[word] = 0
        elif seconds < self.period / 4:
            seen.prompt_falls[word] += 1
        else:
            seen.slow_falls[word] += 1
        # An engine that answers only at its ticks falls with every move too, but mostly slowly.
        if seen.prompt_falls[word] >= max(_FALLS_WITH_MOVES, seen.slow_falls[word]):
            what = f"{word} also moved the piece down, {_FALLS_WITH_MOVES} times in a row."
            fault = self.fault(what, expected=self.stack | stepped(before, word))
            self.findings.record(f"move-{word.lower()}", fault)

    def _judge_silence(self, word: str) -> None:
        """Judge a word that had room to move the piece, but has not moved it."""
        has_broken_down = self.links.breakdown() is not None
        if not has_broken_down and self.model.see(self.player.stream.cells, all_read=True):
            return  # The piece may have fallen first, to where the word had no room.
        longest_rest = max(_STANDSTILL * self.period, _SHORTEST_STANDSTILL)
        if self.findings.period and self.now() > self._seen_at + longest_rest:
            # Gravity has stopped too, so this word is not to blame.
            if not self.wait(TIMEOUT, changes(lambda: self._board)):
                self.give_up(self.blame_for_stop("The game stood still."))
            raise InconclusiveError("the engine stalled")
        blamed = blame.for_word(self.model, word, "did nothing")
        if suspect := self._suspect_for_silence(word):
            blamed = Blame([suspect.case], f"{suspect.what}, {word} did nothing.", blamed.expected)
        elif word == Word.LEFT and self.findings.answer_times[word] and left(self.piece) == 1:
            blamed = Blame(["left-wall"], "LEFT did not go on to column A.", blamed.expected)
        elif word != Word.DOWN and self.findings.answer_times[word]:
            # The word has worked before, so the engine may limit the moves in a period.
            blamed = blamed._replace(cases=["move-rate", *blamed.cases])
        if self._is_probing or has_broken_down or self._is_proven(blamed, times=2):
            self.give_up(blamed)
        if suspect or "joined-lines" in self.findings.faults:
            self.is_used_up = True  # Every later word may be lost as well, or one behind.
            raise GameLostError(f"{word} did nothing")
        self.model.make_optional()

    def _suspect_for_silence(self, word: str) -> Suspect | None:
        """Return what has made the engine stop obeying, if that is more than this one word."""
        suspect = self._suspects.likeliest()
        # The sideways words have worked before any other client came.
        if suspect and (self.links.breakdown() or (word in SIDEWAYS and not suspect.is_move)):
            return suspect
        return None

    def blame_for_stop(self, what: str) -> Blame:
        """Return the blame for a game that has ended or stopped: on our last acts, or on itself."""
        # A landed piece gets words that need no answer, and a last piece may be shown at the end.
        is_new = self.turn and self.turn.moves == 1 and self.piece_number > 1
        if not self.clearance or (is_new and not self._has_crashed()):
            return blame.for_standstill(self.model, self.findings, what)
        if suspect := self._suspects.likeliest(from_piece=self.piece_number):
            return Blame([suspect.case], f"{suspect.what}, {what.lower()}", self.stack | self.piece)
        expected = self.stack | fallen(self.piece)
        return Blame(["gravity"], f"The piece was in the air. {what}", expected)

    # Faults

    def fault(self, what: str, expected: Cells | None = None) -> BrokenRuleError:
        """Return an error with the last bytes, and the board beside any that was expected."""
        if expected is None:
            return BrokenRuleError(what, traffic=self.links.traffic())
        board = self.player.stream.board
        glyph = self.turn.glyph if self.turn else "#"
        picture = {cell: board.get(cell, glyph) for cell in expected}
        boards = side_by_side(picture, board, self.grid.width or QUIZ_WIDTH)
        return BrokenRuleError(what, boards=boards, traffic=self.links.traffic(Role.PLAYER))

    def unlike_board(self, link: GameLink, what: str) -> BrokenRuleError:
        """Return an error that shows another link's board beside the player's."""
        width = self.grid.width or QUIZ_WIDTH
        boards = side_by_side(self.player.stream.board, link.stream.board, width)
        traffic = self.links.traffic(Role.PLAYER, link.who)
        return BrokenRuleError(what, boards=boards, traffic=traffic)

    @contextmanager
    def probing(self) -> Iterator[None]:
        """Raise each fault in this block, for a case that sends what an engine need not take."""
        self._is_probing = True
        try:
            yield
        finally:
            self._is_probing = False

    def give_up(
        self, blamed: Blame, fault: BrokenRuleError | None = None, times: int = 1
    ) -> NoReturn:
        """End this game, and fail the blamed cases if their fault has now been seen `times`."""
        self.is_used_up = True
        has_crashed_in_air = self.clearance and self._suspects.likeliest() and self._has_crashed()
        if self.findings.may_end(self.stack | self.landing_place) and not has_crashed_in_air:
            self.judge_crash_at_top()
            raise GameLostError("the stack reached the top")
        fault = fault or self.fault(blamed.what, blamed.expected)
        if self._is_probing:
            raise fault
        fault = self.links.with_breakdown(fault)
        if not fault.certain and not self._is_proven(blamed, times):
            raise GameLostError(blamed.what.lower().rstrip("."))
        for case in blamed.cases:
            self.findings.record(case, fault)
        raise BlockedError(blamed.cases[0])

    def judge_crash_at_top(self) -> None:
        """Fail `game-over` if what has ended this game is a crash."""
        breakdown = self.links.breakdown()
        if breakdown and breakdown.is_crash:
            fault = CrashError(self.fault("The stack had reached the top."), breakdown)
            self.findings.record("game-over", fault)

    def _has_crashed(self) -> bool:
        breakdown = self.links.breakdown()
        return breakdown is not None and breakdown.is_crash

    def _is_proven(self, blamed: Blame, times: int) -> bool:
        """Note one more sighting of a fault, and return whether that is enough."""
        if times > 1 and self._was_hasty:  # Our own haste may be the cause, so we slow down.
            self.findings.pace = _SAFE_PACE
            if "joined-lines" in self.findings.faults:
                return False
            times *= 2
        doubts = self.findings.doubts[blamed.cases[0]]
        doubts.append(blamed.what)
        return len(doubts) >= times

    # Following the board

    def wait(self, seconds: float, until: Condition = never) -> bool:
        """Follow the game until the condition holds, and return whether it does."""

        def holds() -> bool:
            self._follow()
            return bool(until())

        return self.links.wait(seconds, holds)

    def catch_up(self) -> None:
        """Follow whatever has arrived already."""
        self.wait(0)

    def _follow_afresh(self) -> None:
        """Start a new model and a new judge, from the stack that is on the board."""
        stream = self.player.stream
        stack = stream.cells - airborne(stream.cells)
        self.model = Model(stack, self.grid)
        glyphs = {cell: stream.board[cell] for cell in stack}
        self.judge = FactJudge(self.findings, glyphs, self.fault)
        self._board: Cells | None = None  # The last that the model allowed.
        self._seen_at = self.player.read_at
        self._facts: Facts = {}

    def _follow(self) -> None:
        if self.is_used_up:
            raise GameLostError("the game was over")
        stream = self.player.stream
        is_new_board = stream.cells is not self._board and stream.cells != self._board
        if is_new_board or stream.is_malformed:
            self._await_allowed_board()
            self._note_move()
        self._facts = self.read_facts()
        if self.player.closed:
            self._judge_end("It closed the connection.")
        if GAME_OVER in self._facts:
            self._judge_end("It said that the game was over.")

    def _judge_end(self, what: str) -> NoReturn:
        # An engine may hang up at two of our words in one read.
        follows_haste = self._was_hasty and self.now() < self._sent_at + SHORT_WAIT
        times = 2 if follows_haste else 1
        self.give_up(self.blame_for_stop(what), times=times)

    def _await_allowed_board(self) -> None:
        """Return once the model has allowed the board, and raise if it never does."""
        stream = self.player.stream
        if self._may_be_half_a_fall():
            self.links.wait(SHORT_WAIT, changes(lambda: stream.cells))
        self._board = None
        looked_at: set[tuple[Cells, bool]] = set()

        def is_allowed(thorough: bool = False) -> bool:
            if (stream.cells, thorough) not in looked_at and not stream.is_malformed:
                looked_at.add((stream.cells, thorough))
                self._show_to_model(thorough)
            return self._board is stream.cells

        if self.links.wait(_REST_OF_DIFF, is_allowed) or is_allowed(thorough=True):
            return
        # An engine that was not being run may catch up in several writes.
        if self.player.read_at < self._stalled_at + SHORT_WAIT:
            self._recover_from_stall()
        blamed = blame.for_board(self.model, self.findings, stream.cells)
        # A piece that has left the grid has cells that no record can name.
        if stream.is_malformed and blamed.cases[-1] not in _OFF_THE_GRID:
            self.is_used_up = True
            raise self.findings.fail("record-form", malformed(self.links, stream))
        fault = self.fault(blamed.what, blamed.expected)
        for _ in range(2):  # The rest of a diff may be late, twice.
            self.links.wait(TIMEOUT, changes(lambda: (stream.cells, self.player.closed)))
            if self.links.wait(_REST_OF_DIFF, lambda: is_allowed(thorough=True)):
                return
        self.give_up(blamed, fault, times=self._sightings_needed())

    def _show_to_model(self, thorough: bool) -> None:
        board = self.player.stream.cells
        arrived_at = self.player.read_at
        self.grid.widen_to(board)
        if self._may_have_missed_piece(arrived_at):
            self._stalled_at = self.now()
        all_read = arrived_at > self._sent_at + _SURELY_READ and not thorough
        if self.model.see(board, thorough=thorough, all_read=all_read):
            self._board = board
            self._seen_at = arrived_at

    def _may_be_half_a_fall(self) -> bool:
        """Return whether a piece that is coming in from above the grid has the wrong glyph.

        As an S comes in, half a diff can look like an O, and the model would allow that.
        """
        if self.piece or not self._board:
            return False
        stream = self.player.stream
        part = self._board - self.stack
        new = stream.cells - self.stack
        shape = shape_of(new)
        if not part or not part < new or not shape:
            return False
        return stream.board[min(new)] not in self.findings.glyphs.get(shape, ())

    def _may_have_missed_piece(self, now: float) -> bool:
        """Return whether a piece could have spawned and locked since the last board."""
        periods_unseen = (now - self._seen_at) / self.period
        if periods_unseen <= _SHORTEST_TURN:
            return False
        rows_to_fall = self.grid.ceiling - top(self.stack | self.landing_place) - (PIECE_SIZE - 1)
        return periods_unseen > min(rows_to_fall, _LONGEST_UNSEEN)

    def _recover_from_stall(self) -> NoReturn:
        had_stack = bool(self.stack)
        self._follow_afresh()
        is_new_game = had_stack and not self.stack  # We would judge it by the last one's score.
        is_allowed = self.model.see(self.player.stream.cells)
        self.is_used_up = not is_allowed or not self.piece or is_new_game
        self._note_move()
        raise GameLostError("the game went on unseen")

    def _sightings_needed(self) -> int:
        """Return how often a board like this one has to be seen before it counts as a fault."""
        if not self.findings.period:  # Nobody can say how much a stall may have hidden.
            return 2
        if self.piece_number == 1 and self.judge.turns[0].moves == 1:
            return 2  # The game's first board may have been half a diff of another shape.
        return 1

    def _note_move(self) -> None:
        """Tell the judge of facts about a board that the model has allowed."""
        if self.model.state.pieces_spawned > self.piece_number:
            self._note_spawn()
        if not self.piece:
            return
        turn = self.judge.turns[-1]
        turn.note_move(self.read_facts())
        if turn.moves == MOVES_TO_SETTLE:
            self.judge.judge_glyphs(self.piece, self.player.stream.board)
            if self.stack:  # Until a piece has landed, nobody knows the floor.
                self._sampler.take()

    def _note_spawn(self) -> None:
        locked = self.model.state.locked
        last_turn = self.turn
        if last_turn:
            last_turn.at_end = self._facts
            if self.grid.floor is None:
                self.grid.floor = bottom(self.stack | locked)
        glyph = self.player.stream.board[min(self.piece)]
        turn = PieceTurn(shape=shape_of(self.piece) or "", glyph=glyph)
        self.judge.begin_turn(turn, locked)
        # A word that was meant for the last piece may have moved this one already.
        if last_turn and all(word == Word.DOWN for word in self.model.unread):
            self.findings.spawns[turn.shape].add(self.piece)
