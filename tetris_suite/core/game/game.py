"""One board's game, from its first piece to its last.

A game has no clock. Its owner calls `advance` with the game time, in whole microseconds, and with
any input. The game first plays out all that was due by then, each step at its own exact time, and
only then takes the input. `deadline` tells the owner when to call again if no input comes.

So it does not matter how often `advance` is called, or how late. The same settings, seed and timed
inputs always give the same game, and a replay needs to hold nothing else. That is why a chooser's
arrival and a rival's attack are inputs too.

Each piece goes through three steps. It *spawns*, which closes the chooser's offer for it and opens
the next. It *falls*, as `FallingPiece` decides. It *locks*, which scores it, clears lines or lets
garbage in, and sets the time of the next spawn.
"""

from enum import StrEnum
from typing import NamedTuple

from tetris_suite.core.game.dealing import Dig, Holes, dealer_for
from tetris_suite.core.game.garbage import GarbageAttack, GarbageQueue
from tetris_suite.core.game.key_count import STEERING, Fault, KeyCount
from tetris_suite.core.game.undo import Position, Turn, UndoHistory
from tetris_suite.core.protocol.enums import Duel, Ending
from tetris_suite.core.protocol.messages import MOVES, Result
from tetris_suite.core.rules.board import Board
from tetris_suite.core.rules.falling_piece import FallingPiece
from tetris_suite.core.rules.match_settings import SOLO, MatchSettings
from tetris_suite.core.rules.modes import MODES
from tetris_suite.core.rules.rule_sets import RULE_SETS, RuleSet
from tetris_suite.core.rules.scoring import Award, Landing, attack_of
from tetris_suite.core.rules.settings import SECOND, Settings
from tetris_suite.core.rules.shapes import Tetromino


class Action(StrEnum):
    """An action is an input to the game. The values are the words in replay files."""

    LEFT = "LEFT"
    RIGHT = "RIGHT"
    DOWN = "DOWN"
    ROTATE = "ROTATE"
    CCW = "CCW"
    FLIP = "FLIP"
    DROP = "DROP"
    HOLD = "HOLD"
    UNDO = "UNDO"
    ONE = "ONE"
    TWO = "TWO"
    THREE = "THREE"
    CHOOSER_IN = "CHOOSER-IN"
    CHOOSER_OUT = "CHOOSER-OUT"
    QUIT = "QUIT"
    STOP = "STOP"
    """The round is decided, so this board's game ends too."""
    PRACTICE = "PRACTICE"
    """Someone has taken over from a replay, so from here on the game is practice."""


class RepeatedMove(NamedTuple):
    """This move comes from a held key. `repeat` is as in the protocol's command."""

    move: Action
    repeat: int


Input = Action | RepeatedMove | GarbageAttack
_MOVES = frozenset(MOVES)
_PICKS = {Action.ONE: 0, Action.TWO: 1, Action.THREE: 2}
_LEVEL_TIME = 30 * SECOND
"""When boards play at once, the level rises this often, and not with the lines cleared."""
_PIECES_A_LEVEL = 30
"""When boards play at once, all must get the same pieces, however fast each one plays. So for
dealing, which can depend on the level, a level is this many pieces."""
_LINES_A_SPLIT = 10
_MAX_SPLITS = 100
"""A bot's game may never end, and its RESULT has to fit in a line."""


class ClearEvent(NamedTuple):
    """A clear event is a piece that cleared lines or scored a T-spin."""

    piece_number: int
    rows: tuple[int, ...]
    award: Award


class Game:
    """A game is one board's state. `rules` replaces the settings' rule set, for a stored replay."""

    def __init__(
        self,
        settings: Settings,
        seed: int,
        match: MatchSettings = SOLO,
        rules: RuleSet | None = None,
    ) -> None:
        self.settings = settings
        self.rules = rules or RULE_SETS[settings.rules]
        self.now = 0
        self.board = Board.empty(settings.width, settings.height, self.rules.hidden_rows)
        self.piece_number = 0
        """This many pieces have been dealt. `pieces` counts those that have locked."""
        self.score = 0
        self.lines = 0
        self.pieces = 0
        self.steps = 0
        """Time has caused this many falls, locks and spawns, which measures the work done."""
        self.held: str | None = None
        self.may_hold = self.rules.hold
        self.pick: int | None = None
        """This is the index in `offer` of the shape that the chooser has picked."""
        self.chooser_active = False
        self.last_landing: Landing | None = None
        self.last_clear: ClearEvent | None = None
        self.result = Result()
        self.ending: Ending | None = None
        """Once the game is over, this says why."""
        self.is_played_on = False
        """Someone took this game over from a replay."""
        self.level = settings.level
        delay = round(match.garbage_delay * SECOND)
        self.garbage = GarbageQueue(delay, Holes(settings.width, seed))
        self.garbage_rows = 0
        """This many of the bottom rows are garbage."""
        self._key_count = KeyCount()
        self._dig: Dig | None = None
        if settings.rows_to_dig:
            self._dig = Dig(settings.rows_to_dig, settings, seed)
            self._raise_stack(self._dig.more_holes(on_board=0))

        self._mode = MODES[settings.mode]
        self._time_up_at = self._mode.seconds * SECOND if self._mode.seconds else None
        self._sends_garbage = match.is_simultaneous and self._mode.is_endless
        self._level_rises_at = _LEVEL_TIME if match.is_simultaneous else None
        self._dealer = dealer_for(settings, seed)
        self._open_offer(self.level)
        self._settled: tuple[str, ...] = ()
        """These shapes come before the one on offer: those taken back, or a live duel's next."""
        self._is_live_duel = match.duel == Duel.LIVE
        if self._is_live_duel:
            self._settled = (self._close_offer(),)
        self._award = Award()
        self._history: UndoHistory | None = None
        """Only practice has a history."""
        if self._mode.is_practice:
            self._history = UndoHistory(Turn(self._position()))
        self._falling: FallingPiece | None = None
        self._spawns_at = 0
        self._least_time_a_piece = round(SECOND / settings.max_pps) if settings.max_pps else 0
        self._earliest_spawn = 0
        self._spawn_next()
        self.deadline = self._next_due()
        """The time at which something next happens without an input."""

    @property
    def period(self) -> int:
        """The game time in which a piece now falls one row."""
        return self.settings.period(self.level)

    @property
    def is_practice(self) -> bool:
        return self._mode.is_practice

    @property
    def left_to_dig(self) -> int | None:
        """The rows of garbage that are still to be cleared, in a game that digs."""
        return self._dig.left if self._dig else None

    @property
    def keys(self) -> int:
        """The number of key presses so far. A held key is one."""
        return self._key_count.keys

    @property
    def faults(self) -> int:
        """The number of pieces that took more key presses than they needed."""
        return self._key_count.faults

    @property
    def last_fault(self) -> Fault | None:
        """What was wasted on the last piece that locked, if anything was."""
        return self._key_count.last_fault

    @property
    def piece(self) -> Tetromino | None:
        """The falling piece. There is none between pieces, or once the game is over."""
        return self._falling.piece if self._falling else None

    @property
    def offer(self) -> tuple[str, ...]:
        """The three shapes from which the chooser picks."""
        return self._deal.offer

    @property
    def preview(self) -> tuple[str, ...]:
        """The next shapes, as far as they are settled and the settings show them."""
        count = self.settings.preview
        if self._is_live_duel:
            return self._settled[:count]
        if self.pick is not None:
            dealt: tuple[str, ...] = (self.offer[self.pick],)
        elif self.chooser_active:
            dealt = ()
        else:
            dealt = self._upcoming
        return (self._settled[:count] + dealt)[:count]

    def advance(self, now: int, action: Input | None = None) -> None:
        """Let all that is due by `now` happen, and then the action."""
        if self.deadline is not None and self.deadline <= now:
            self._run_until(now)
        if self.ending:
            return
        self.now = now
        if action:
            self._act(action)
            self.deadline = self._next_due()
            if self.deadline == now:
                self._run_until(now)

    def _next_due(self) -> int | None:
        if self.ending:
            return None
        due = self._falling.deadline if self._falling else self._spawns_at
        if due < self.now:
            due = self.now
        if self._level_rises_at and self._level_rises_at < due:
            due = self._level_rises_at
        if self._time_up_at and self._time_up_at < due:
            due = self._time_up_at
        return due

    def _run_until(self, now: int) -> None:
        while (due := self.deadline) is not None and due <= now:
            self.now = due
            self.steps += 1
            if due == self._time_up_at:
                self._end(Ending.TIME_UP)
            elif due == self._level_rises_at:
                self._raise_level()
            elif self._falling is None:
                self._spawn_next()
            elif self._falling.resting:
                self._lock(self._falling, by_player=False)
            else:
                self._falling.pull(due)
            self.deadline = self._next_due()

    def _raise_level(self) -> None:
        self.level += 1
        self._level_rises_at = self.now + _LEVEL_TIME
        if self._falling:
            self._falling.speed_up(self.period, self.now)

    def _act(self, action: Input) -> None:
        if isinstance(action, GarbageAttack):
            self.garbage.receive(self.now, action.rows)
        elif action in _MOVES:
            self._key_count.press(action)
            self._move(action)
        elif isinstance(action, RepeatedMove):
            self._key_count.repeat(action.move, was_last_a_repeat=action.repeat > 1)
            self._move(action.move)
        elif action in _PICKS:
            if self.pick is None:
                self.pick = _PICKS[action]
                # If the next piece was waiting for this pick, it need wait no longer.
                self._spawns_at = self._earliest_spawn
        elif action is Action.CHOOSER_IN:
            self.chooser_active = True
        elif action is Action.CHOOSER_OUT:
            self.chooser_active = False
            self._spawns_at = self._earliest_spawn
        elif action is Action.UNDO:
            self._undo()
        elif action is Action.PRACTICE:
            self._turn_into_practice()
        elif action is Action.QUIT:
            self._end(Ending.QUIT)
        elif action is Action.STOP:
            self._end(Ending.STOPPED)

    def _move(self, action: Action) -> None:
        falling = self._falling
        if falling is None:
            return
        if action in STEERING:
            falling.move(action, self.settings.kicks, self.now)
        elif action is Action.DROP:
            self.score += falling.drop(self.now) * self.rules.hard_drop_points
            self._lock(falling, by_player=True)
        elif action is Action.HOLD:
            if self.may_hold:
                self._hold(falling.piece.shape)
        elif falling.move(action, self.settings.kicks, self.now):
            self.score += self.rules.soft_drop_points

    def _hold(self, shape: str) -> None:
        released = self.held
        self.held = shape
        self.may_hold = False
        if released:
            self._spawn(released)
        else:
            self._schedule_spawn(by_player=True)

    def _lock(self, falling: FallingPiece, by_player: bool) -> None:
        board, cleared = self.board.locked(falling.piece)
        landing = Landing(
            before=self.board,
            after=board,
            piece=falling.piece,
            lines=len(cleared),
            level=self.level,
            kick=falling.kick,
        )
        self.last_landing = landing
        self.board = board
        self.may_hold = self.rules.hold
        self._count(landing, cleared)

        has_goal_lines = self._mode.goal_lines and self.lines >= self._mode.goal_lines
        if has_goal_lines or self.left_to_dig == 0:
            self._end(Ending.FINISHED)
            return
        if self.rules.tops_out(landing) or self._let_in_garbage(landing):
            self._top_out(Ending.TOP_OUT)
        if self._history:
            self._history.begin_turn(self._position())
        if not self.ending:
            self._schedule_spawn(by_player)

    def _top_out(self, reason: Ending) -> None:
        """End the game, as the stack is too high. Practice goes on, with an empty board."""
        if self.is_practice:
            self.board = self.board.with_cells({})
            self.garbage_rows = 0
        else:
            self._end(reason)

    def _count(self, landing: Landing, cleared: tuple[int, ...]) -> None:
        """Add a locked piece to the score, the lines, the level and the attacks."""
        award = self.rules.award(landing, self._award)
        self._award = award
        points = round(award.points * self.settings.shapes[landing.piece.shape].score_factor)
        self.score += points
        self.lines += len(cleared)
        self.pieces += 1
        if not self._level_rises_at:
            self.level = self.settings.level + self.lines // self.settings.rows_per_level
        self._key_count.judge(
            landing.before, landing.piece, kicks=self.settings.kicks, is_spin=bool(award.spin)
        )
        if cleared:
            garbage_cleared = len([y for y in cleared if y < self.garbage_rows])
            self.garbage_rows -= garbage_cleared
            if self._dig:
                self._dig.left -= garbage_cleared
            if self._sends_garbage:
                self.garbage.send(self.now, attack_of(len(cleared), award))
        if cleared or award.spin:
            self.last_clear = ClearEvent(self.piece_number, cleared, award._replace(points=points))
            progress = self._dig.rows - self._dig.left if self._dig else self.lines
            self.result = with_clear(self.result, len(cleared), award, progress, self.now)

    def _let_in_garbage(self, landing: Landing) -> bool:
        """Raise the stack by the garbage that is due. Return whether that tops the board out."""
        # Garbage waits for a piece that clears no line, unless there is nothing left to dig.
        if self._dig and not (landing.lines and self.garbage_rows):
            holes = self._dig.more_holes(on_board=self.garbage_rows)
        elif not landing.lines:
            holes = self.garbage.take(self.now)
        else:
            holes = []
        if not holes:
            return False
        overflows = self._raise_stack(holes)
        return overflows or self.rules.tops_out(landing._replace(after=self.board))

    def _raise_stack(self, holes: list[int]) -> bool:
        """Push in a row for each hole. Return whether any cell was pushed off the board."""
        self.board, overflows = self.board.raised(holes)
        self.garbage_rows += len(holes)
        return overflows

    def _schedule_spawn(self, by_player: bool) -> None:
        self._falling = None
        spawns_at = self.now
        is_pick_awaited = self.chooser_active and self.pick is None and not self._settled
        if by_player and is_pick_awaited:
            # A hard drop or a hold must not cut short the chooser's time to pick.
            spawns_at += self.period
        self._spawns_at = max(spawns_at, self._earliest_spawn)

    def _spawn_next(self) -> None:
        self.piece_number += 1
        self._earliest_spawn = self.now + self._least_time_a_piece
        if self._is_live_duel or not self._settled:
            self._settled += (self._close_offer(),)
        shape = self._settled[0]
        self._settled = self._settled[1:]
        if self._history:
            self._history.note_dealt(shape)
        self._spawn(shape)

    def _close_offer(self) -> str:
        """Return the shape that the offer has come to, and open the next offer."""
        if self.pick is None:
            shape = self._deal.fallback
        else:
            shape = self.offer[self.pick]
        self._dealer.take(shape)
        if self._level_rises_at:
            level = self.settings.level + self.piece_number // _PIECES_A_LEVEL
        else:
            level = self.level
        self._open_offer(level)
        return shape

    def _open_offer(self, level: int) -> None:
        self._deal = self._dealer.deal(level)
        self._upcoming = tuple(self._dealer.upcoming())
        self.pick = None

    def _spawn(self, shape: str) -> None:
        piece = self.rules.spawn(self.board, shape)
        if piece is None:
            self._top_out(Ending.BLOCKED)
            if not self.ending:
                self._spawn(shape)
            return
        self._key_count.start_piece(piece)
        self._let_fall(piece)

    def _let_fall(self, piece: Tetromino) -> None:
        self._falling = FallingPiece(
            self.board,
            piece,
            now=self.now,
            period=self.period if self.settings.gravity else None,
            lock_delay=self.settings.time_to_lock(self.level),
            rules=self.rules,
        )

    def _end(self, reason: Ending) -> None:
        self.ending = reason
        self._falling = None

    # Practice

    def _position(self) -> Position:
        return Position(
            board=self.board,
            score=self.score,
            lines=self.lines,
            pieces=self.pieces,
            level=self.level,
            held=self.held,
            may_hold=self.may_hold,
            garbage_rows=self.garbage_rows,
            award=self._award,
            result=self.result,
            keys=self.keys,
            faults=self.faults,
        )

    def _undo(self) -> None:
        """Take back the last piece that locked, if this is practice and there is one."""
        turn = self._history.take_back() if self._history else None
        if turn is None:
            return
        start = turn.start
        self.board = start.board
        self.score = start.score
        self.lines = start.lines
        self.pieces = start.pieces
        self.level = start.level
        self.held = start.held
        self.may_hold = start.may_hold
        self.garbage_rows = start.garbage_rows
        self._award = start.award
        self.result = start.result
        self._key_count.go_back(start.keys, start.faults)
        self._settled = turn.dealt + self._settled
        self._spawn_next()

    def _turn_into_practice(self) -> None:
        """Keep the position and the coming pieces, and drop the clock, the goal and the rivals."""
        self.is_played_on = True
        self.settings = self.settings.as_practice()
        self._mode = MODES[self.settings.mode]
        self._time_up_at = None
        self._level_rises_at = None
        self._least_time_a_piece = 0
        self._dig = None
        self._sends_garbage = False
        self.garbage.drop_waiting()
        self._is_live_duel = False
        self.chooser_active = False
        self._spawns_at = self._earliest_spawn = self.now
        self._key_count.go_back(self.keys, faults=0)  # They were not this player's.
        piece = self.piece
        if not self._history:
            self._history = UndoHistory(Turn(self._position(), (piece.shape,) if piece else ()))
        if piece:
            self._let_fall(piece)


def is_move(action: Input) -> bool:
    """Tell whether this input is one of the player's moves, from a press or from a held key."""
    return action in _MOVES or isinstance(action, RepeatedMove)


def with_clear(result: Result, cleared: int, award: Award, total_lines: int, now: int) -> Result:
    """Add a clear or a T-spin to a game's counts, with a split if it passes another ten lines."""
    clears = list(result.clears)
    if cleared:
        clears[cleared - 1] += 1
    spins = result.spins
    if award.spin:
        spins += 1
    splits = result.splits
    if len(splits) < min(total_lines // _LINES_A_SPLIT, _MAX_SPLITS):
        splits = (*splits, now // 1000)
    return Result(clears=tuple(clears), spins=spins, splits=splits)
