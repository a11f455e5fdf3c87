"""A room with several boards: who may sit at them, and when a match starts."""

from collections.abc import Collection
from dataclasses import replace

from tetris_suite.core.game.journals import OpenRound
from tetris_suite.core.game.participants import Participants
from tetris_suite.core.game.person import Person
from tetris_suite.core.game.rivals import RIVAL_INTERVAL, RivalChanges, rival
from tetris_suite.core.game.stage import Stage, seconds_until
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Pause, Phase, Role, Wait
from tetris_suite.core.protocol.extended_codec import encode
from tetris_suite.server.room.config import RoomConfig
from tetris_suite.server.room.match import Match
from tetris_suite.server.room.match_pauses import PAUSES_A_ROUND
from tetris_suite.server.room.member import Member
from tetris_suite.server.room.room import Room
from tetris_suite.server.room.seating import Seat, why_reserved

_GATHERING = Stage(Phase.WAITING, wait=Wait.PLAYERS)
_NO_MATCH = m.Match()
_NO_PAUSES = m.Error("no-pauses", f"You have used your {PAUSES_A_ROUND} pauses for this round.")


class MatchRoom(Room):
    def __init__(self, name: str, config: RoomConfig, open_round: OpenRound | None) -> None:
        super().__init__(name, config, None)
        self.match: Match | None = None
        """The one being played or just ended. None while the players gather."""
        self._open_round = open_round
        self._entrants: dict[int, Member] = {}
        """Each board's player in that match, whether still connected or not."""
        self._limited: set[int] = set()
        """The boards whose pauses keep someone at another console waiting."""
        self._rematch: set[int] = set()
        self._summary_sent = _NO_MATCH
        self._rival_changes = RivalChanges()
        self._changed: set[int] = set()
        """The boards that may differ from their last RIVAL lines."""
        self._rivals_sent_at = 0
        self._publish()
        self.batch_due = None

    @property
    def expects_return(self) -> bool:
        return self._running is not None

    @property
    def has_game(self) -> bool:
        return self.match is not None

    def info(self) -> m.RoomInfo:
        settings, match = self._config.match, self._running
        names = tuple(self.seating.summary(board).player for board in self._boards)
        info = replace(
            super().info(),
            boards=settings.boards,
            duel=settings.duel if settings.is_duel else None,
            first_to=settings.wins_needed,
            free=0 if match else names.count(""),
            players=names,
        )
        if match:
            return replace(info, phase=Phase.PAUSED if match.pauses.current else Phase.PLAYING)
        return info

    def ping(self, member: Member, text: str) -> None:
        if self._hear(member):
            self._publish()
        super().ping(member, text)

    def stall(self, member: Member) -> None:
        if member.role is Role.PLAYER:
            self._lose(member.board, Pause.STALLED)
            self._publish()

    def _send_batch(self) -> None:
        self.batch_due, self._rivals_sent_at = None, self._now
        changed = self._rival_changes.since_last(map(self._rival, sorted(self._changed)))
        self._changed.clear()
        lines = {rival.board: encode([rival]) for rival in changed}
        for board, broadcast in self.broadcasts.items():
            broadcast.send_extended(b"".join([line for b, line in lines.items() if b != board]))

    def hide_names(self, person_ids: Collection[str]) -> None:
        for board, entrant in self._entrants.items():
            if self.match and entrant.person.id in person_ids:
                self.match.hide_name(board)

    def close(self) -> None:
        self._gather()

    @property
    def _running(self) -> Match | None:
        return self.match if self.match and not self.match.is_over else None

    @property
    def _game_deadline(self) -> int | None:
        return self.match.deadline if self.match else None

    @property
    def _arrival_order(self) -> list[Seat]:
        return [Seat(Role.PLAYER, board) for board in self._boards]

    @property
    def _bots_have_ended(self) -> bool:
        is_over = bool(self.match and self.match.is_over)
        return is_over and all(member.bot for member in self._entrants.values())

    @property
    def _has_only_bots(self) -> bool:
        """A person who has lost the connection is still in the match."""
        in_match = self._running.players if self._running else ()
        return super()._has_only_bots and all(self._entrants[board].bot for board in in_match)

    def _pause_for_spectator(self) -> bool:
        if not (match := self._running) or match.pauses.by_spectator:
            return False
        match.pauses.by_spectator = True
        return True

    def _end_spectator_pause(self) -> None:
        if self.match:
            self.match.pauses.by_spectator = False

    def _advance_game(self, due: int) -> None:
        assert self.match
        self.match.advance(due)

    def _state(self, board: int) -> list[m.EngineMessage]:
        self._rival_changes.forget()
        *own, seats = super()._state(board)
        rivals = [self._rival(other) for other in self._boards if other != board]
        none_waiting = [m.Incoming(0)] * (not any(isinstance(line, m.Incoming) for line in own))
        return [*own[:-1], *none_waiting, self._summary_sent, own[-1], *rivals, seats]

    def _is_opened_by(self, seat: Seat, token: str | None, person: Person) -> bool:
        if seat.role is Role.CHOOSER and self._config.match.is_duel:
            seat = Seat(Role.PLAYER, _other(seat.board))
        return super()._is_opened_by(seat, token, person)

    def _why_kept(self, seat: Seat, person: Person | None) -> str | None:
        if seat.role is Role.CHOOSER and self._config.match.is_duel:
            return "In a duel, the players choose each other's pieces."
        match, board = self._running, seat.board
        if seat.role is not Role.PLAYER or not match or self.seating.is_claimed(seat):
            return None
        entrant = self._entrants[board]
        if seat in self.seating.holders:
            is_open = match.summary.winner is None
        else:
            is_open = board in match.players and _may_return_without_token(entrant, person)
        if is_open:
            return None
        if seconds := seconds_until(match.pauses.forfeits_at(board), self._now):
            return why_reserved(entrant.label, seconds)
        return "A match is being played here. Seats are free again when it ends."

    @property
    def _lost_players(self) -> dict[int, Member]:
        boards = sorted(self._running.players) if self._running else []
        return {b: self._entrants[b] for b in boards if not self.seating.player(b)}

    def _free_kept_seat(self, board: int) -> None:
        self._quit(self._entrants[board])

    def _on_seated(self, member: Member, returning: bool) -> None:
        if member.role is not Role.PLAYER:
            return
        if not returning:
            self._dismiss_duel_chooser(member.board)
        if match := self._running:
            self._entrants[member.board] = member
            match.pauses.regain(self._now, member.board)
        elif not returning:
            self._gather()

    def _displace(self, member: Member) -> None:
        self._unseat(member, is_moving=True)

    def _on_player_gone(self, member: Member, was_silent: bool, is_moving: bool) -> None:
        self._rematch.discard(member.board)
        if not (match := self._running):
            return
        # A port scan or a slow HELLO looks like a quiz-protocol player, and loses no match.
        if was_silent and match.summary.winner is None and (is_moving or not match.has_started):
            self._gather()
        else:
            self._lose(member.board, Pause.NO_PLAYER)

    def _run(self, member: Member, command: m.Command) -> None:
        match, board, word = self._running, member.board, command.word
        self._hear(member)
        if word in m.MOVES:
            self.playfields[board].move(self._now, command, member.person, member.bot)
        elif word == "RESTART" and self.match and not match:
            self._rematch.add(board if member.role is Role.PLAYER else 1)
        elif not match or member.role is not Role.PLAYER or board not in match.players:
            return
        elif word == "RESUME":
            match.pauses.resume()
        elif word == "PAUSE" and match.is_standing(board):
            is_granted = match.pauses.pause(self._now, board, board in self._limited)
            if not is_granted:
                self.reply(member, [_NO_PAUSES])

    def _quit(self, player: Member) -> None:
        self._dismiss_duel_chooser(player.board)
        if self._running and not self._running.has_started:
            # Nothing has been played, so nobody has lost. The others wait for a new player.
            self._gather()
            self._unseat(player)
        elif self.match:
            self.match.forfeit(self._now, player.board)

    def _lose(self, board: int, reason: Pause) -> None:
        if (match := self._running) and board in match.players:
            match.pauses.lose(board, reason)

    def _hear(self, member: Member) -> bool:
        """Returns whether that ended a stall."""
        match = self._running
        if match and member.role is Role.PLAYER and match.pauses.is_away(member.board):
            match.pauses.regain(self._now, member.board)
            return True
        return False

    def _dismiss_duel_chooser(self, player_board: int) -> None:
        """That seat was the second one of this board's last player."""
        if self._config.match.is_duel and (chooser := self.seating.chooser(_other(player_board))):
            self._disconnect(chooser)

    def _gather(self) -> None:
        if self.match:
            self.match.abandon(self._now)
        self.match, self._rematch = None, set()

    def _call_off(self, match: Match) -> None:
        """Free the seats of players who went away before anything was played."""
        self._gather()
        for board in match.no_shows:
            if stalled := self.seating.player(board):
                self._disconnect(stalled)
        self._seats_changed()

    def _agreed_to_rematch(self) -> list[int]:
        players = {board: self.seating.player(board) for board in self._boards}
        return [b for b, p in players.items() if p and (b in self._rematch or p.bot)]

    def _start_if_ready(self) -> None:
        players = {b: member for b in self._boards if (member := self.seating.player(b))}
        if self._rematch and self._agreed_to_rematch() == list(players):
            self._gather()
        if self.match or len(players) < len(self._boards):
            return
        self._entrants = players
        self._limited = {b for b, p in players.items() if _keeps_others_waiting(p, players)}
        self.match = Match(
            self.name, self._config, self.playfields, self._who, self._open_round, self._now
        )

    def _who(self, board: int) -> Participants:
        player, chooser = self._entrants[board], self.seating.chooser(board)
        active = chooser.person if chooser and chooser.is_choosing else None
        return Participants(player.person, player.bot, active)

    def _stage(self, board: int) -> Stage:
        if not self.match:
            return _GATHERING
        stage = self.match.stage(board)
        if board in self._limited and stage.phase is not Phase.OVER:
            return Stage(*stage[:-1], self.match.pauses.left[board])
        return stage

    def _rival(self, board: int) -> m.Rival:
        wins = self.match.summary.wins[board - 1] if self.match else 0
        game, seats = self.playfields[board].game, self.seating.summary(board)
        return rival(board, game, self._stage(board), seats, wins)

    def _publish(self) -> None:
        if not self._running:
            self._start_if_ready()
        match = self._running
        while match and match.step(self._now):
            self._send_changes()
        if match and match.no_shows:
            self._call_off(match)
        self._send_changes()
        if match and match.is_over and match is self.match:
            self._send_batch()  # Now, as some clients leave at once.
            self._disconnect_quiz_clients()
        has_tokens = any(seat.role is Role.PLAYER for seat in self.seating.tokens)
        if self.match and self.match.is_over and self.seating.is_empty and not has_tokens:
            self._gather()  # Nobody can come back for this result.
            self._send_changes()

    def _send_changes(self) -> None:
        for_all = self._news()
        for board, playfield in self.playfields.items():
            own = playfield.changes(self._stage(board))
            if own or for_all:
                # STATUS comes last, as it is what a client acts on.
                cut = len(own) - bool(own and isinstance(own[-1], m.Status))
                self.broadcasts[board].send([*own[:cut], *for_all, *own[cut:]])
                self._note_change(board)

    def _news(self) -> list[m.EngineMessage]:
        news, summary = [], _NO_MATCH
        if match := self.match:
            news, match.events, summary = match.events, [], match.summary
            if match.is_over:
                summary = replace(summary, rematch=tuple(self._agreed_to_rematch()) or None)
        if summary is not self._summary_sent and summary != self._summary_sent:
            news.append(summary)
        self._summary_sent = summary
        return news

    def _send_seats(self) -> None:
        super()._send_seats()
        self._note_change(*self._boards)

    def _note_change(self, *boards: int) -> None:
        self._changed.update(boards)
        if self.batch_due is None:
            self.batch_due = max(self._now, self._rivals_sent_at + RIVAL_INTERVAL)


def _other(board: int) -> int:
    return 3 - board


def _may_return_without_token(entrant: Member, person: Person | None) -> bool:
    """A name is proof enough only for a client that has nothing better to offer."""
    if not entrant.extended:
        return True
    is_same = person is not None and person.id == entrant.person.id
    return is_same and (entrant.person.has_key or not entrant.reserves)


def _keeps_others_waiting(player: Member, players: dict[int, Member]) -> bool:
    return bool(player.bot) or any(
        not (other is player or other.bot or (other.console and other.console == player.console))
        for other in players.values()
    )
