"""This module gives any moment of a replay as the view that a spectator would have had.

The view is made just as in a live game, but with no socket in between: the engine's own code says
which messages describe the games, and the client's own model turns those into a `View`. So the
console draws a replay exactly as it drew the game.

The messages tell only what has changed. Playing forward therefore goes on with the same model, and
seeking starts a new one, as for a spectator who has just joined.

A round's replay has a game for each board, each with its own time from 0. A `position` is in the
round's time. The two differ only in a duel in turns, where board 2 starts as board 1 ends.
"""

from bisect import bisect_right
from dataclasses import replace

from tetris_suite.client import View
from tetris_suite.client.extended_model import ExtendedModel
from tetris_suite.core.game.game import Game
from tetris_suite.core.game.game_messages import GameMessages, welcome
from tetris_suite.core.game.garbage import GarbageAttack
from tetris_suite.core.game.playhead import time_of_input
from tetris_suite.core.game.replay_format import Replay, RoundReplay
from tetris_suite.core.game.rivals import rival
from tetris_suite.core.game.rounds import places_in
from tetris_suite.core.game.stage import Stage
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Duel, Ending, Phase, Role, Wait
from tetris_suite.core.rules.match_settings import SOLO
from tetris_suite.core.rules.settings import Settings
from tetris_suite.replays.moves import marks_repeats
from tetris_suite.replays.timeline import Timeline

_RECENT_ATTACKS = 10
"""One frame is taken to hold no more of a board's attacks than this."""


class Track:
    """A track is one board's part of a playback. Its methods take and give the round's time."""

    def __init__(self, replay: Replay, start: int) -> None:
        self.replay = replay
        self.start = start
        self.end = start + replay.length
        self._timeline = Timeline(replay)
        self.playhead = self._timeline.at(0)

    def seek(self, position: int) -> None:
        """Put a new playhead at any position."""
        self.playhead = self._timeline.at(self.own_time(position))

    def play_to(self, position: int) -> None:
        """Move the playhead forward to a position."""
        self.playhead.advance(self.own_time(position))

    def next_event(self) -> int | None:
        """Return the position of this board's next input or step, if it has one."""
        time = self.playhead.next_event
        return None if time is None else self.start + time

    def event_before(self, position: int) -> int:
        """Return the position of this board's last input or step before that one."""
        return self.start + self._timeline.event_before(position - self.start)

    def own_time(self, position: int) -> int:
        """Return the board's own time at a position, within the length of its game."""
        return max(0, min(position, self.end) - self.start)


class Playback:
    """A playback is a replay at one `position`, with the `view` there. Times are microseconds."""

    def __init__(self, replay: Replay | RoundReplay) -> None:
        if isinstance(replay, RoundReplay):
            self._round: RoundReplay | None = replay
            boards = replay.boards
        else:
            self._round = None
            boards = {1: replay}
        self._first_board = min(boards)
        first = boards[self._first_board]
        self._header = first.header
        self._has_turns = self._header.match.duel == Duel.TURNS
        self._has_key_counts = marks_repeats(first)

        self.tracks: dict[int, Track] = {}
        """Each board that played has a track."""
        for board, own in boards.items():
            plays_second = self._has_turns and board != self._first_board
            start = first.length if plays_second else 0
            self.tracks[board] = Track(own, start)
        self.length = max(track.end for track in self.tracks.values())
        self.seek(0)

    @property
    def has_chooser(self) -> bool:
        """A chooser picks the pieces of this solo game at present."""
        return not self._round and self.tracks[self._first_board].playhead.game.chooser_active

    @property
    def next_event(self) -> int:
        """Something next happens on any board at this position, or else the replay ends."""
        events = [track.next_event() for track in self.tracks.values()]
        return min((event for event in events if event is not None), default=self.length)

    @property
    def last_event(self) -> int:
        """Something last happened on any board at this position, or else the replay began."""
        started = [track for track in self.tracks.values() if track.start < self.position]
        return max((track.event_before(self.position) for track in started), default=0)

    def seek(self, position: int) -> None:
        """Jump to any position, without showing what happens on the way."""
        self.position = max(0, min(position, self.length))
        for track in self.tracks.values():
            track.seek(self.position)

        header = self._header
        settings = self._settings
        if self._round:
            greeting = welcome(settings, Role.SPECTATOR, header.match, self._first_board)
        else:
            # A game that was played on from a round has that round's match in its header.
            greeting = welcome(settings, Role.SPECTATOR, SOLO, board=None)
        self._messages = GameMessages(settings, is_solo=not self._round)
        self._model = ExtendedModel(greeting)
        # A line clear from before this moment must not flash now.
        state = [message for message in self._changes() if not isinstance(message, m.Clear)]
        seats = m.Seats(player=header.player, chooser=header.chooser)
        self.view = self._model.update(View(role=Role.SPECTATOR), [*state, seats])

    def play_to(self, position: int) -> None:
        """Play forward to a position, so that the view shows any clears and attacks on the way."""
        before = self.position
        self.position = min(position, self.length)
        for track in self.tracks.values():
            track.play_to(self.position)
        if self._settings.mode != self.view.mode:
            self.seek(self.position)  # Only a WELCOME can tell of another mode.
            return
        self.view = self._model.update(self.view, [*self._attacks_since(before), *self._changes()])

    @property
    def _settings(self) -> Settings:
        """The settings change where someone has taken over, and played on as practice."""
        return self.tracks[self._first_board].playhead.game.settings

    def _game(self, board: int) -> Game | None:
        """Return a board's game, or None if it has none or its turn has yet to come."""
        track = self.tracks.get(board)
        if track is None or self.position < track.start:
            return None
        return track.playhead.game

    @property
    def _is_round_over(self) -> bool:
        was_played_out = self._round is not None and self._round.winner is not None
        return was_played_out and self.position == self.length

    def _stage(self, board: int) -> Stage:
        """Return what the engine would have said of a board's phase."""
        game = self._game(board)
        if not self._round:
            if game and game.ending:
                return Stage(Phase.OVER, reason=game.ending)
            return Stage(Phase.PLAYING)

        if self._is_round_over:
            return Stage(Phase.OVER, place=self._places()[board - 1])
        if game and not game.ending:
            return Stage(Phase.PLAYING)
        # An engine that stops in mid-round quits all its games, but nobody has forfeited.
        if game and game.ending == Ending.QUIT and self.position == self.length:
            return Stage(Phase.PLAYING)
        if self._has_turns:
            return Stage(Phase.WAITING, wait=Wait.TURN)
        if game is None:
            return Stage(Phase.WAITING, wait=Wait.FORFEITED)
        wait = Wait.FORFEITED if game.ending == Ending.QUIT else Wait.KNOCKED_OUT
        return Stage(Phase.WAITING, wait=wait, place=self._places()[board - 1])

    def _places(self) -> tuple[int, ...]:
        """Return each board's place in the round so far."""
        games = {board: track.playhead.game for board, track in self.tracks.items()}
        winner = self._round.winner if self._round and self._is_round_over else None
        return places_in(self._header.match, games, winner)

    def _changes(self) -> list[m.EngineMessage]:
        """Return the messages that bring the view up to the present position."""
        first = self._first_board
        messages = self._messages.changes(self._game(first), number=1, stage=self._stage(first))
        if not self._has_key_counts:
            messages = _without_key_counts(messages)
        if not self._round:
            return messages
        match = self._match_line(self._round)
        rivals = []
        for board, name in enumerate(match.names, start=1):
            wins = match.wins[board - 1]
            rivals.append(rival(board, self._game(board), self._stage(board), wins=wins, name=name))
        return [*messages, match, *rivals]

    def _match_line(self, replay: RoundReplay) -> m.Match:
        """Return the MATCH line. Apart from the wins, its counts are this round's alone."""
        header = replay.header
        boards = range(1, len(header.wins) + 1)
        players = {board: own.player for board, own in header.boards.items()}
        names = tuple(players.get(board, "") for board in boards)
        match = m.Match(round=header.number, names=names, wins=tuple(header.wins))
        if not self._is_round_over:
            return match

        wins = dict(zip(boards, header.wins, strict=True))
        if replay.winner in wins:  # A draw is recorded as board 0.
            wins[replay.winner] += 1
        games = [self._game(board) for board in boards]
        forfeited = tuple(board for board in boards if board not in replay.players)
        if self._has_key_counts:
            keys = tuple(game.keys if game else 0 for game in games)
            faults = tuple(game.faults if game else 0 for game in games)
            match = replace(match, keys=keys, faults=faults)
        return replace(
            match,
            wins=tuple(wins.values()),
            rows=tuple(game.lines if game else 0 for game in games),
            attack=tuple(game.garbage.attack if game else 0 for game in games),
            pieces=tuple(game.pieces if game else 0 for game in games),
            times=tuple(game.now // 1000 if game else 0 for game in games),
            places=self._places(),
            winner=replay.winner,
            forfeited=forfeited or None,
        )

    def _attacks_since(self, position: int) -> list[m.Attack]:
        """Return the attacks from just after that position up to the present one.

        A replay has the garbage that a board received, but not who sent it. That was whichever
        board made an attack of the same size at the same instant.
        """
        senders = {}
        for board, track in self.tracks.items():
            for time, rows in track.playhead.game.garbage.sent[-_RECENT_ATTACKS:]:
                senders[time, rows] = board

        attacks = []
        for board, track in self.tracks.items():
            inputs = track.replay.inputs
            first = bisect_right(inputs, position, key=time_of_input)
            end = bisect_right(inputs, self.position, key=time_of_input)
            for time, action in inputs[first:end]:
                if isinstance(action, GarbageAttack) and (time, action.rows) in senders:
                    sender = senders[time, action.rows]
                    attacks.append(m.Attack(from_=sender, to=board, rows=action.rows))
        return attacks


def _without_key_counts(messages: list[m.EngineMessage]) -> list[m.EngineMessage]:
    """Leave out the counts of keys and faults, which take each repeat of a held key for a press."""
    kept: list[m.EngineMessage] = []
    for message in messages:
        if isinstance(message, m.Result):
            kept.append(replace(message, keys=None, faults=None))
        elif not isinstance(message, m.Finesse):
            kept.append(message)
    return kept
