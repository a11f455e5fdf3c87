"""A match plays rounds on several boards, and passes attacks between them, until one has won.

In each round, every board plays a game with the same seed. The round ends when `winner_of` names a
winner, and the match ends when a board has won enough rounds, or all the others have forfeited.

A board is a *contender* until it forfeits. A contender is *standing* until its game in the present
round ends. A match knows only these boards, and nothing of the clients who sit at them.
"""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from tetris_suite.core.game.game import Action, Game
from tetris_suite.core.game.garbage import GarbageAttack
from tetris_suite.core.game.journals import BoardResult, OpenRound, RoundJournal, RoundResult
from tetris_suite.core.game.person import Participants
from tetris_suite.core.game.replay_format import Header, RoundHeader
from tetris_suite.core.game.rounds import DRAW, places_in, winner_of
from tetris_suite.core.game.stage import Stage
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Duel, Ending, Outcome, Phase, Wait
from tetris_suite.core.rules.settings import SECOND
from tetris_suite.server.room.config import RoomConfig
from tetris_suite.server.room.match_clock import MatchClock
from tetris_suite.server.room.pauses import Pauses
from tetris_suite.server.room.playfield import Playfield
from tetris_suite.server.room.saved import SavedMatch

log = logging.getLogger(__name__)

_MILLISECOND = SECOND // 1000


@dataclass
class _RoundState:
    """This state starts afresh with each round."""

    seed: int
    entrants: list[int]
    """The boards that were contenders when the round began."""
    games: dict[int, Game] = field(default_factory=dict)
    """The games that have started, by board."""
    turn: int = 1
    """In a duel in turns, the board that is playing."""
    attacks_delivered: dict[int, int] = field(default_factory=dict)
    last_target: dict[int, int] = field(default_factory=dict)
    journal: RoundJournal | None = None


class MatchInPlay:
    """Call `step` on a match after any input, and at `deadline`, until it returns False.

    A match that is given a `saved` one goes on with that, from the start of its round.
    """

    def __init__(
        self,
        *,
        room_name: str,
        config: RoomConfig,
        playfields: Mapping[int, Playfield],
        pauses: Pauses,
        participants_at: Callable[[int], Participants],
        open_round: OpenRound | None,
        now: int,
        saved: SavedMatch | None = None,
    ) -> None:
        self.id = config.new_match_id()
        self.contenders = list(playfields)
        self.clock = MatchClock(playfields, pauses, config.match.countdown_time)
        self.summary = _first_summary([participants_at(board) for board in playfields])
        self.deadline: int | None = None
        self.is_over = False
        self.no_shows: list[int] = []
        """The boards whose players stayed away from the start. The caller then abandons it."""
        self._room_name = room_name
        self._config = config
        self._playfields = playfields
        self._pauses = pauses
        self._participants_at = participants_at
        self._open_round = open_round
        self._is_in_turns = config.match.duel == Duel.TURNS
        self._now = now
        self._clock_due: int | None = None
        self._events: list[m.EngineMessage] = []
        if saved:
            self.id = saved.id
            self.summary = saved.summary
            self.contenders = saved.contenders.copy()
        self._prepare_round()
        if saved:
            self._round.entrants = saved.entrants.copy()  # A forfeit is stored with its round.

    # Where the match stands

    @property
    def phase(self) -> Phase:
        if self.is_over:
            return Phase.OVER
        return Phase.PAUSED if self.clock.pause else Phase.PLAYING

    @property
    def entrants(self) -> list[int]:
        """These boards were contenders when the present round began."""
        return self._round.entrants

    @property
    def has_result(self) -> bool:
        """A round has been decided."""
        return self.summary.winner is not None

    @property
    def has_started(self) -> bool:
        """The first countdown has ended."""
        return bool(self._round.games) or self.has_result

    def is_standing(self, board: int) -> bool:
        """Say whether this board's player is still needed in the present round."""
        if board not in self.contenders:
            return False
        if self._is_in_turns:  # The player who is not moving pieces is picking them.
            return True
        game = self._round.games.get(board)
        return game is None or not game.ending

    def stage(self, board: int) -> Stage:
        """Return where this board stands, as its STATUS is to tell it."""
        if self.is_over:
            place = self.summary.places[board - 1] if self.summary.places else None
            return Stage(Phase.OVER, reason=self._final_reason(board), place=place)
        pauses = self._pauses.pauses_left.get(board)
        if not self.is_standing(board):
            return self._stage_when_out(board)._replace(pauses=pauses)

        seconds = self.clock.seconds_left(self._now)
        if pause := self.clock.pause:
            return Stage(
                Phase.PAUSED,
                reason=pause.reason,
                countdown=seconds,
                paused_by=pause.board,
                pauses=pauses,
            )
        if self._is_in_turns and self._round.games and board != self._round.turn:
            return Stage(Phase.WAITING, wait=Wait.TURN, countdown=seconds, pauses=pauses)
        if self.clock.countdown_ends_at is not None:
            wait = Wait.RESUME if board in self._round.games else Wait.COUNTDOWN
            return Stage(Phase.WAITING, wait=wait, countdown=seconds, pauses=pauses)
        return Stage(Phase.PLAYING, pauses=pauses)

    def _stage_when_out(self, board: int) -> Stage:
        wait = Wait.KNOCKED_OUT if board in self.contenders else Wait.FORFEITED
        stage = Stage(Phase.WAITING, wait=wait)
        if board in self._round.games:
            places = places_in(self._config.match, self._round.games, winner=None)
            stage = stage._replace(place=places[board - 1])
        if pause := self.clock.pause:
            seconds = self.clock.seconds_left(self._now)
            stage = stage._replace(reason=pause.reason, countdown=seconds, paused_by=pause.board)
        return stage

    def _final_reason(self, board: int) -> str:
        """Return the game's own ending, unless that would not tell the player who won."""
        game = self._round.games.get(board)
        ending = game.ending if game else None
        if board == self.summary.winner:
            return Ending.FINISHED if ending is Ending.FINISHED else Outcome.WON
        if board not in self.contenders:
            return Ending.QUIT
        if ending is None or ending is Ending.STOPPED:
            return Outcome.LOST
        return ending

    def take_events(self) -> list[m.EngineMessage]:
        """Return the ATTACK and ROUND lines since the last call. They are for the whole room."""
        events = self._events
        self._events = []
        return events

    # What the room does to a match

    def forfeit(self, now: int, board: int) -> None:
        """Take a board out of the match for good, and end its game."""
        if board in self.contenders and not self.is_over:
            self.contenders.remove(board)
            self._pauses.forget_player(board)
            self._playfields[board].advance(now, Action.QUIT)
            self._playfields[board].show_opening(seed=None)

    def abandon(self, now: int) -> None:
        """End the match without a winner, and empty the boards. A forfeit is still stored."""
        for playfield in self._playfields.values():
            playfield.reset(now)
            playfield.show_opening(seed=None)
        if self.is_over:
            return
        forfeited = [board for board in self._round.entrants if board not in self.contenders]
        if forfeited:
            self._open_journal()
        if self._round.journal:
            results = {board: self._result(board, winner=DRAW) for board in forfeited}
            self._round.journal.close(
                RoundResult(winner=None, players=self.contenders, boards=results)
            )
        self.is_over = True

    def hide_name(self, board: int) -> None:
        """Take this board's player's name out of the MATCH line."""
        names = list(self.summary.names)
        names[board - 1] = ""
        self.summary = replace(self.summary, names=tuple(names))

    # Running

    def step(self, now: int) -> bool:
        """Do what is due. Return whether more is due once this step's changes have been sent."""
        self._now = now
        has_more = self._step()
        if self.is_over:
            self.deadline = None
        else:
            self._clock_due = self.clock.deadline(now)
            self.follow_boards()
        return has_more

    def follow_boards(self) -> None:
        """Bring `deadline` up to date with the boards' own. A mere move needs no more."""
        first = self._clock_due  # This comes at every key, and a list for `earliest` is slower.
        for playfield in self._playfields.values():
            due = playfield.deadline
            if due is not None and (first is None or due < first):
                first = due
        self.deadline = first

    def _step(self) -> bool:
        overdue = self.clock.overdue(self._now)
        if overdue and not self.has_started:
            self.no_shows = overdue
            return False
        for board in overdue:
            self.forfeit(self._now, board)

        self._deliver_attacks()
        winner = self._round_winner()
        if winner is not None:
            self._end_round(winner)
            return not self.is_over

        if self._is_in_turns:
            self._pass_turn_if_over()
        self._follow_clock()
        return self._follow_countdown()

    def _round_winner(self) -> int | None:
        """Return the board that has won the round, or DRAW, or None while it goes on."""
        # The last contender has to be here to win by the others' forfeits.
        if len(self.contenders) == 1 and self.contenders[0] in self._pauses.away:
            return None
        return winner_of(self._config.match, self._round.games, self.contenders)

    def _pass_turn_if_over(self) -> None:
        first_game = self._round.games.get(1)
        if self._round.turn == 1 and first_game and first_game.ending:
            self._round.turn = 2
            self.clock.start_countdown(self._now)

    def _follow_clock(self) -> None:
        """Stop every board if the match is paused. They start again when a countdown ends."""
        self.clock.update(
            self._now,
            contenders=self.contenders,
            standing=[board for board in self.contenders if self.is_standing(board)],
            has_started=self.has_started,
        )
        if self.clock.pause:
            for board in self._round.games:
                self._playfields[board].pause(self._now)

    def _follow_countdown(self) -> bool:
        """Act on the countdown's last second, and on its end. Return whether more is due."""
        ends_at = self.clock.countdown_ends_at
        if ends_at is None or ends_at > self._now + SECOND:
            return False
        # The last round's boards have stayed on show until now. Clients have to be sent the empty
        # boards before the new games, so emptying them is a step of its own.
        playfields = self._playfields.values()
        if not self._round.games and any(playfield.game for playfield in playfields):
            for playfield in playfields:
                playfield.reset(self._now)
            return True
        if ends_at <= self._now:
            self.clock.countdown_ends_at = None
            self._play()
        return False

    def _play(self) -> None:
        """Start the games whose turn it is, or let them go on after a pause."""
        self._open_journal()
        boards = [self._round.turn] if self._is_in_turns else self.contenders
        for board in boards:
            if board in self._round.games:
                self._playfields[board].resume(self._now)
            else:
                self._start_game(board)

    def _start_game(self, board: int) -> None:
        playfield = self._playfields[board]
        participants = self._participants_at(board)
        game = playfield.start(self._now, self._round.seed, participants.player)
        self._round.games[board] = game

        journal = None
        if self._round.journal:
            journal = self._round.journal.add_board(board, game)
        playfield.record_from_start(journal)
        if participants.chooser:
            playfield.add_chooser(self._now, participants.chooser, bot=None)

    # Attacks

    def _deliver_attacks(self) -> None:
        """Pass the garbage that each game has sent since the last step on to a rival."""
        delivered = self._round.attacks_delivered
        for board, game in self._round.games.items():
            new_attacks = game.garbage.sent[delivered.get(board, 0) :]
            delivered[board] = len(game.garbage.sent)
            for _, rows in new_attacks:
                if target := self._next_target(board):
                    self._playfields[target].advance(self._now, GarbageAttack(rows))
                    self._events.append(m.Attack(from_=board, to=target, rows=rows))

    def _next_target(self, attacker: int) -> int | None:
        """Return whom a board attacks next. It goes round its standing rivals in order."""
        rivals = [
            board for board in self.contenders if board != attacker and self.is_standing(board)
        ]
        if not rivals:
            return None
        last_target = self._round.last_target.get(attacker, attacker)
        later_rivals = [board for board in rivals if board > last_target]
        target = later_rivals[0] if later_rivals else rivals[0]
        self._round.last_target[attacker] = target
        return target

    # Beginning and ending rounds

    def _prepare_round(self) -> None:
        self._round = _RoundState(seed=self._config.new_seed(), entrants=self.contenders.copy())
        for board in self.contenders:
            has_chooser = self._config.needs_chooser or bool(self._participants_at(board).chooser)
            self._playfields[board].show_opening(self._round.seed, has_chooser=has_chooser)
        self._pauses.new_round()
        self.clock.start_countdown(self._now)

    def _open_journal(self) -> None:
        """Open the round's journal, unless it is open already or nothing is being recorded."""
        if self._round.journal or not self._open_round:
            return
        everyone = {board: self._participants_at(board) for board in self._round.entrants}
        boards = {
            board: Header(
                self._config.settings,
                self._round.seed,
                player=participants.player.label,
                chooser=participants.chooser_label,
                match=self._config.match,
            )
            for board, participants in everyone.items()
        }
        header = RoundHeader(self.summary.round, self.summary.wins, boards)
        self._round.journal = self._open_round(self.id, header, everyone.values())

    def _end_round(self, winner: int) -> None:
        for board in self._round.games:
            self._playfields[board].advance(self._now, Action.STOP)

        wins = list(self.summary.wins)
        if winner != DRAW:
            wins[winner - 1] += 1
        self.is_over = len(self.contenders) < 2 or max(wins) >= self._config.match.wins_needed

        self._store_round(winner)
        self._log_round(winner)
        self._events.append(m.Round(self.summary.round, winner, tuple(wins), final=self.is_over))
        self.summary = self._summary_after_round(winner, tuple(wins))
        for playfield in self._playfields.values():
            playfield.show_opening(seed=None)
        if not self.is_over:
            self._prepare_round()

    def _store_round(self, winner: int) -> None:
        self._open_journal()  # Forfeits can decide a round before its games have started.
        if self._round.journal:
            results = {board: self._result(board, winner) for board in self._round.entrants}
            self._round.journal.close(
                RoundResult(winner=winner, players=self.contenders.copy(), boards=results)
            )

    def _result(self, board: int, winner: int) -> BoardResult:
        has_forfeited = board not in self.contenders
        if board == winner:
            outcome = Outcome.WON
        elif winner == DRAW and not has_forfeited:
            outcome = Outcome.DRAW
        else:
            outcome = Outcome.LOST
        is_last_round = self.is_over or has_forfeited
        return BoardResult(
            who=self._participants_at(board),
            game=self._round.games.get(board),
            round=outcome,
            match=outcome if is_last_round else None,
        )

    def _log_round(self, winner: int) -> None:
        result = "a draw"
        if winner != DRAW:
            result = f"{self.summary.names[winner - 1]} won"
        if self.is_over:
            result += ", match over"
        log.info("%s: round %d: %s", self._room_name, self.summary.round, result)

    def _summary_after_round(self, winner: int, wins: tuple[int, ...]) -> m.Match:
        before = self.summary
        forfeited = tuple(board for board in self._playfields if board not in self.contenders)
        return replace(
            before,
            round=before.round if self.is_over else before.round + 1,
            wins=wins,
            rows=self._add_round(before.rows, lambda game: game.lines),
            attack=self._add_round(before.attack, lambda game: game.garbage.attack),
            pieces=self._add_round(before.pieces, lambda game: game.pieces),
            times=self._add_round(before.times, lambda game: game.now // _MILLISECOND),
            keys=self._add_round(before.keys, lambda game: game.keys),
            faults=self._add_round(before.faults, lambda game: game.faults),
            places=places_in(self._config.match, self._round.games, winner),
            winner=winner,
            forfeited=forfeited or None,
        )

    def _add_round(
        self, totals: tuple[int, ...] | None, count: Callable[[Game], int]
    ) -> tuple[int, ...]:
        """Return each board's total, with the count from its game in this round added."""
        added = list(totals or [0] * len(self._playfields))
        for board, game in self._round.games.items():
            added[board - 1] += count(game)
        return tuple(added)


def _first_summary(everyone: list[Participants]) -> m.Match:
    names = tuple(participants.player.label for participants in everyone)
    zeros = (0,) * len(everyone)
    return m.Match(
        round=1, names=names, wins=zeros, rows=zeros, attack=zeros, pieces=zeros, times=zeros
    )
