"""A replay at any moment, as the view that a spectator of its first board would have had."""

from bisect import bisect_right
from dataclasses import replace

from tetris_suite.client import View
from tetris_suite.client.extended_model import ExtendedModel
from tetris_suite.core.game.game import Game
from tetris_suite.core.game.game_messages import GameMessages, welcome
from tetris_suite.core.game.garbage import Garbage
from tetris_suite.core.game.replay_format import Replay, RoundReplay
from tetris_suite.core.game.rivals import rival
from tetris_suite.core.game.stage import Stage
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Duel, Ending, Phase, Role, Wait
from tetris_suite.terminal.replay.timeline import Timeline


class Playback:
    """Its time is the round's. In a duel in turns, board 2 starts where board 1 ends."""

    def __init__(self, replay: Replay | RoundReplay) -> None:
        self._round = replay if isinstance(replay, RoundReplay) else None
        self._boards = replay.boards if isinstance(replay, RoundReplay) else {1: replay}
        self._first = min(self._boards)
        self._header = self._boards[self._first].header
        self._has_turns = self._header.match.duel == Duel.TURNS
        self._starts = {
            board: self._boards[self._first].length * (self._has_turns and board != self._first)
            for board in self._boards
        }
        self._timelines = {board: Timeline(own) for board, own in self._boards.items()}
        self.length = max(self._starts[board] + own.length for board, own in self._boards.items())
        self._is_cut_off = self._round.winner is None if self._round else not self._boards[1].ending
        self.seek(0)

    @property
    def has_chooser(self) -> bool:
        return not self._round and self._playheads[1].game.chooser_active

    @property
    def next_event(self) -> int:
        times = ((self._starts[board], head.next_event) for board, head in self._playheads.items())
        return min((start + due for start, due in times if due is not None), default=self.length)

    @property
    def last_event(self) -> int:
        return max(
            start + self._timelines[board].event_before(self.position - start)
            for board, start in self._starts.items()
            if start < self.position or not start
        )

    def seek(self, position: int) -> None:
        header = self._header
        self.position = max(0, min(position, self.length))
        self._playheads = {b: line.at(self._time_of(b)) for b, line in self._timelines.items()}
        self._messages = GameMessages(header.settings, is_solo=not self._round)
        board = self._first if self._round else None
        first = welcome(header.settings, Role.SPECTATOR, header.match, board)
        self._model = ExtendedModel(first)
        # A line clear from before this moment must not flash now.
        state = [message for message in self._changes() if not isinstance(message, m.Clear)]
        seats = m.Seats(header.player, header.chooser)
        self.view = self._model.update(View(role=Role.SPECTATOR), [*state, seats])

    def play_to(self, position: int) -> None:
        before, self.position = self.position, min(position, self.length)
        for board, playhead in self._playheads.items():
            playhead.advance(self._time_of(board))
        self.view = self._model.update(self.view, [*self._attacks_since(before), *self._changes()])

    def _time_of(self, board: int) -> int:
        return max(0, min(self.position - self._starts[board], self._boards[board].length))

    def _game(self, board: int) -> Game | None:
        has_started = board in self._boards and self.position >= self._starts[board]
        return self._playheads[board].game if has_started else None

    def _stage(self, board: int) -> Stage:
        game = self._game(board)
        if not self._round:
            return Stage(Phase.OVER, game.ending) if game and game.ending else Stage(Phase.PLAYING)
        if self.position == self.length and not self._is_cut_off:
            return Stage(Phase.OVER)
        has_left = not game or game.ending is Ending.QUIT
        # An engine that stops in mid-round quits all its games.
        if game and (not game.ending or (has_left and self.position == self.length)):
            return Stage(Phase.PLAYING)
        if self._has_turns:
            return Stage(Phase.WAITING, wait=Wait.TURN)
        return Stage(Phase.WAITING, wait=Wait.FORFEITED if has_left else Wait.KNOCKED_OUT)

    def _changes(self) -> list[m.EngineMessage]:
        messages = self._messages.changes(self._game(self._first), 1, self._stage(self._first))
        if not self._round:
            return messages
        match = self._match(self._round)
        rivals = [
            rival(board, self._game(board), self._stage(board), m.Seats(name), wins)
            for board, (name, wins) in enumerate(zip(match.names, match.wins, strict=True), 1)
        ]
        return [*messages, match, *rivals]

    def _match(self, replay: RoundReplay) -> m.Match:
        """Its counts are this round's alone."""
        number, wins, headers = replay.header
        boards = range(1, len(wins) + 1)
        names = tuple(headers[board].player if board in headers else "" for board in boards)
        match = m.Match(number, names, tuple(wins))
        if self._stage(self._first).phase is not Phase.OVER:
            return match
        games = [self._game(board) for board in boards]
        return replace(
            match,
            wins=tuple(count + (board == replay.winner) for board, count in enumerate(wins, 1)),
            rows=tuple(game.lines if game else 0 for game in games),
            attack=tuple(game.garbage.attack if game else 0 for game in games),
            pieces=tuple(game.pieces if game else 0 for game in games),
            times=tuple(game.now // 1000 if game else 0 for game in games),
            winner=replay.winner,
            forfeited=tuple(board for board in boards if board not in replay.players) or None,
        )

    def _attacks_since(self, time: int) -> list[m.Attack]:
        """A board's garbage is the attack that another made at the same instant."""
        senders = {
            attack: board
            for board, playhead in self._playheads.items()
            for attack in playhead.game.garbage.sent[-10:]
        }
        attacks = []
        for board, own in self._boards.items():
            start, end = (
                bisect_right(own.inputs, at, key=lambda entry: entry[0])
                for at in (time, self.position)
            )
            for at, action in own.inputs[start:end]:
                if isinstance(action, Garbage) and (sender := senders.get((at, action.rows))):
                    attacks.append(m.Attack(sender, board, action.rows))
        return attacks
