"""One match: its rounds, on one clock, and the attacks between its boards. It knows no client."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace

from tetris_suite.core.game.game import Action, Game
from tetris_suite.core.game.garbage import Garbage
from tetris_suite.core.game.journals import BoardResult, OpenRound, RoundJournal, RoundResult
from tetris_suite.core.game.participants import Participants
from tetris_suite.core.game.replay_format import Header, RoundHeader
from tetris_suite.core.game.rounds import DRAW, winner_of
from tetris_suite.core.game.stage import Stage, earliest, next_tick, seconds_until
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Duel, Ending, Outcome, Pause, Phase, Wait
from tetris_suite.core.rules.settings import SECOND
from tetris_suite.server.room.config import RoomConfig
from tetris_suite.server.room.match_pauses import MatchPauses
from tetris_suite.server.room.playfield import Playfield

log = logging.getLogger(__name__)


class Match:
    """Call `step` after any input, and at `deadline`, until it returns False."""

    def __init__(
        self,
        name: str,
        config: RoomConfig,
        playfields: Mapping[int, Playfield],
        who: Callable[[int], Participants],
        open_round: OpenRound | None,
        now: int,
    ) -> None:
        self.players = list(playfields)
        """The boards that have not forfeited."""
        self.pauses = MatchPauses(playfields, config.match.countdown_time)
        self.events: list[m.EngineMessage] = []
        """For everyone in the room. The caller empties it."""
        self.is_over = False
        self.no_shows: list[int] = []
        """The boards whose players stayed away before it began. The caller then abandons it."""
        self.deadline: int | None = None
        names, zeros = (
            tuple(who(board).player.label for board in playfields),
            (0,) * len(playfields),
        )
        self.summary = m.Match(1, names, zeros, zeros, zeros, zeros, zeros)
        self._name = name
        self._config = config
        self._playfields = playfields
        self._who = who
        self._open_round = open_round
        self._has_turns = config.match.duel == Duel.TURNS
        self._now = now
        self._turn = 1
        self._starts_at: int | None = None
        """The end of the countdown, while there is one."""
        self._journal: RoundJournal | None = None
        self._prepare_round()

    @property
    def has_started(self) -> bool:
        """Its first countdown has ended."""
        return bool(self._games) or self.summary.winner is not None

    def is_standing(self, board: int) -> bool:
        """In a duel in turns, the player who is not moving pieces is picking them."""
        is_out = board in self._games and self._games[board].ending and not self._has_turns
        return board in self.players and not is_out

    def stage(self, board: int) -> Stage:
        if self.is_over:
            return Stage(Phase.OVER, self._ending(board))
        if not self.is_standing(board):
            return Stage(
                Phase.WAITING, None, Wait.KNOCKED_OUT if board in self.players else Wait.FORFEITED
            )
        seconds = seconds_until(self._counts_down_to, self._now)
        if hold := self.pauses.current:
            return Stage(Phase.PAUSED, hold.reason, None, seconds, hold.board or None)
        if self._has_turns and self._games and board != self._turn:
            return Stage(Phase.WAITING, None, Wait.TURN, seconds)
        if self._starts_at is not None:
            return Stage(
                Phase.WAITING,
                None,
                Wait.RESUME if board in self._games else Wait.COUNTDOWN,
                seconds,
            )
        return Stage(Phase.PLAYING)

    def advance(self, due: int) -> None:
        """All that happens at one instant comes before any of it is judged."""
        for playfield in self._playfields.values():
            if playfield.deadline == due:
                playfield.advance(due)

    def forfeit(self, now: int, board: int) -> None:
        if board in self.players and not self.is_over:
            self.players.remove(board)
            self.pauses.remove(board)
            self._playfields[board].advance(now, Action.QUIT)

    def abandon(self, now: int) -> None:
        """End it without a winner, and empty the boards. A forfeit in this round still counts."""
        for playfield in self._playfields.values():
            playfield.reset(now)
        forfeits = [board for board in self._entrants if board not in self.players]
        if forfeits and not self.is_over:
            self._journal = self._round_journal()
        if self._journal:
            boards = {board: self._result(board, DRAW) for board in forfeits}
            self._journal.close(RoundResult(None, self.players, boards))
        self.is_over = True

    def hide_name(self, board: int) -> None:
        names = list(self.summary.names)
        names[board - 1] = ""
        self.summary = replace(self.summary, names=tuple(names))

    def step(self, now: int) -> bool:
        """Returns whether another step is due, once this one's changes have been sent."""
        self._now = now
        has_more = not self.is_over and self._step(now)
        times = [playfield.deadline for playfield in self._playfields.values()]
        times += self.pauses.deadline, next_tick(self._counts_down_to, now)
        self.deadline = None if self.is_over else earliest(*times)
        return has_more

    def _step(self, now: int) -> bool:
        overdue = self.pauses.overdue(now)
        if overdue and not self.has_started:
            self.no_shows = overdue
            return False
        for board in overdue:
            self.forfeit(now, board)
        self._deliver_attacks()
        winner = winner_of(self._config.match, self._games, self.players)
        # The last player left has to be here to win by the others' forfeits.
        is_unclaimed = len(self.players) == 1 and self.pauses.is_away(self.players[0])
        if winner is not None and not is_unclaimed:
            self._end_round(winner)
            return not self.is_over
        if self._has_turns and self._turn == 1 and self._games and self._games[1].ending:
            self._turn, self._starts_at = 2, now + self._config.match.countdown_time
        self._follow_pauses()
        if self._starts_at is None or self._starts_at > now + SECOND:
            return False
        # The last round's boards stay on show until the countdown's last second.
        if not self._games and any(playfield.game for playfield in self._playfields.values()):
            for playfield in self._playfields.values():
                playfield.reset(now)
            return True
        if self._starts_at <= now:
            self._play()
        return False

    @property
    def _counts_down_to(self) -> int | None:
        return self.pauses.current.until if self.pauses.current else self._starts_at

    @property
    def _turn_or_all(self) -> list[int]:
        return [self._turn] if self._has_turns else self.players

    def _prepare_round(self) -> None:
        self._entrants = self.players.copy()
        self._games: dict[int, Game] = {}
        self._delivered = dict.fromkeys(self.players, 0)
        self._last_target = {board: board for board in self.players}
        self._turn = 1
        self._seed = self._config.new_seed()
        self._journal = None
        self._starts_at = self._now + self._config.match.countdown_time
        self.pauses.new_round()

    def _follow_pauses(self) -> None:
        was_paused = self.pauses.current is not None
        standing = [board for board in self.players if self.is_standing(board)]
        self.pauses.update(self._now, self.players, standing, self.has_started)
        if self.pauses.current:
            self._starts_at = None
            for board in self._games:
                self._playfields[board].pause(self._now, Pause.PLAYER)
        elif was_paused:
            self._starts_at = self._now + self._config.match.countdown_time

    def _play(self) -> None:
        """The countdown has ended: start the games, or go on with them."""
        self._starts_at, journal = None, self._round_journal()
        for board in self._turn_or_all:
            playfield = self._playfields[board]
            if board in self._games:
                playfield.resume(self._now, Pause.PLAYER)
                continue
            who = self._who(board)
            game = self._games[board] = playfield.start(self._now, self._seed, who.player)
            playfield.record(journal.add_board(board, game) if journal else None)
            if who.chooser:
                playfield.add_chooser(self._now, who.chooser, None)

    def _round_journal(self) -> RoundJournal | None:
        if self._open_round and not self._journal:
            common = Header(self._config.settings, self._seed, match=self._config.match)
            people = {board: self._who(board) for board in self._entrants}
            boards = {
                board: common._replace(player=who.player.label, chooser=who.chooser_label)
                for board, who in people.items()
            }
            header = RoundHeader(self.summary.round, self.summary.wins, boards)
            self._journal = self._open_round(header, people.values())
        return self._journal

    def _deliver_attacks(self) -> None:
        for board, game in self._games.items():
            for _, rows in game.garbage.sent[self._delivered[board] :]:
                self._delivered[board] += 1
                if target := self._next_target(board):
                    self._playfields[target].advance(self._now, Garbage(rows))
                    self.events.append(m.Attack(board, target, rows))

    def _next_target(self, board: int) -> int | None:
        """Each board attacks its rivals in turn."""
        rivals = [b for b in self.players if b != board and self.is_standing(b)]
        later = [b for b in rivals if b > self._last_target[board]]
        if not rivals:
            return None
        self._last_target[board] = (later or rivals)[0]
        return self._last_target[board]

    def _end_round(self, winner: int) -> None:
        for board in self._games:
            self._playfields[board].advance(self._now, Action.STOP)
        wins = tuple(n + (board == winner) for board, n in enumerate(self.summary.wins, 1))
        self.is_over = len(self.players) < 2 or max(wins) >= self._config.match.wins_needed
        if journal := self._round_journal():
            boards = {board: self._result(board, winner) for board in self._entrants}
            journal.close(RoundResult(winner, self.players.copy(), boards))
        self._journal, before = None, self.summary
        self.events.append(m.Round(before.round, winner, wins, self.is_over))
        self.summary = replace(
            before,
            round=before.round + (not self.is_over),
            wins=wins,
            rows=self._added(before.rows, lambda game: game.lines),
            attack=self._added(before.attack, lambda game: game.garbage.attack),
            pieces=self._added(before.pieces, lambda game: game.pieces),
            times=self._added(before.times, lambda game: game.now // 1000),
            winner=winner,
            forfeited=tuple(b for b in self._playfields if b not in self.players) or None,
        )
        result = f"{before.names[winner - 1]} won" if winner else "a draw"
        log.info(
            "%s: round %d: %s%s", self._name, before.round, result, ", match over" * self.is_over
        )
        if not self.is_over:
            self._prepare_round()

    def _added(self, totals: tuple[int, ...], count: Callable[[Game], int]) -> tuple[int, ...]:
        games = self._games
        return tuple(n + (count(games[b]) if b in games else 0) for b, n in enumerate(totals, 1))

    def _result(self, board: int, winner: int) -> BoardResult:
        has_forfeited = board not in self.players
        outcome = Outcome.WON if board == winner else Outcome.LOST
        if winner == DRAW and not has_forfeited:
            outcome = Outcome.DRAW
        in_match = outcome if self.is_over or has_forfeited else None
        return BoardResult(self._who(board), self._games.get(board), outcome, in_match)

    def _ending(self, board: int) -> str:
        """The game's own ending, unless that would not tell who won."""
        ending = self._games[board].ending if board in self._games else None
        if board == self.summary.winner:
            return ending if ending is Ending.FINISHED else Outcome.WON
        if board not in self.players:
            return Ending.QUIT
        return ending if ending and ending is not Ending.STOPPED else Outcome.LOST
