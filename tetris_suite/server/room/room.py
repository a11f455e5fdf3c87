"""A room seats clients, carries out their commands, and runs a contest on its boards.

Every room does the same things with its clients, and those are here. What differs is the *contest*:
when a game starts, and what becomes of it when a player leaves. A room is given its contest, and
knows it only by the `Contest` interface. `solo` and `versus` have the two that there are.

A room has no clock. Whoever runs it calls `advance` with the time, and only then passes on an
input, so gravity that is due always comes before a key. It also calls `advance` at `deadline`.

Each input is handled in two steps. The room first changes its seats, its pauses or a game. It then
calls the contest's `update`, which draws the consequences and tells the clients. Most keys only
shift or rotate a piece, which has no consequences, so the room sends those moves itself.
"""

import logging
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from tetris_suite.core.game.journals import OpenJournal, RestoredGame
from tetris_suite.core.game.stage import earliest
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import ErrorCode, Pause, Phase, Role, Word
from tetris_suite.server.room.audience import Audience
from tetris_suite.server.room.config import RoomConfig
from tetris_suite.server.room.contest import Contest
from tetris_suite.server.room.member import Member, RefusalError, wrong_seat
from tetris_suite.server.room.pauses import PAUSES_A_ROUND, Pauses
from tetris_suite.server.room.playfield import Playfield
from tetris_suite.server.room.saved import SavedRoom
from tetris_suite.server.room.seating import CHOOSER_SEAT_IS_CLOSED, DECISION_TIME, Seat, Seating

log = logging.getLogger(__name__)

_NEEDS_CHOOSER = m.Error(ErrorCode.WRONG_SEAT, "This game needs its chooser.")
_NO_PAUSES_LEFT = m.Error(
    ErrorCode.NO_PAUSES, f"You have used your {PAUSES_A_ROUND} pauses for this round."
)


class Room:
    """A room has boards, seats at them, and one contest. Call `advance` before any other method."""

    def __init__(
        self,
        name: str,
        config: RoomConfig,
        make_contest: Callable[["Room"], Contest],
        open_journal: OpenJournal | None = None,
    ) -> None:
        self.name = name
        self.config = config
        self.now = 0
        self.needs_saving = False
        """What `saved` gives may have changed. Whoever saves the room resets this."""
        self.notice_for_player: m.Error | None = None
        """The next player to be welcomed is told this."""
        self.playfields = {
            board: Playfield(name, config.settings, open_journal, config.match)
            for board in config.boards
        }
        self.seating = Seating(config, lambda board: self.contest.admits_newcomer(board))
        self.pauses = Pauses()
        self.audience = Audience(config, self.seating, self.playfields)
        self.contest: Contest = make_contest(self)
        # Nobody is here yet, but this settles the state that the first client will be told.
        self.contest.update()
        self.audience.send_rivals(self.now)

    # What the engine asks of a room

    @property
    def game_number(self) -> int:
        """This changes whenever a game or a round starts."""
        return sum(playfield.number for playfield in self.playfields.values())

    @property
    def expects_return(self) -> bool:
        """A seat is reserved for a player who has lost the connection."""
        return bool(self.seating.lost_players)

    @property
    def is_unused(self) -> bool:
        """Nobody is here, and there is no game to come back to."""
        return self.seating.is_empty and not self.contest.has_game

    @property
    def is_deserted(self) -> bool:
        """Nobody has a seat, but someone has left a game or a reserved seat behind."""
        return not self.seating.holders and (self.contest.has_game or self.expects_return)

    @property
    def occupants(self) -> list[Member]:
        """The occupants have a seat or watch, or are lost players whose seats are reserved."""
        everyone = [member for member in self.seating.members if member.role]
        everyone += self.seating.lost_players.values()
        return [member for member in everyone if not member.is_gateway]

    def info(self) -> m.RoomInfo:
        """Return the room's line in the list of rooms. Its names and figures are board 1's."""
        seats = self.seating.summary(1)
        status = self.playfields[1].status
        lost_players = self.seating.lost_players.values()
        info = m.RoomInfo(
            name=self.name,
            player=seats.player,
            chooser=seats.chooser,
            spectators=seats.spectators,
            phase=self.contest.phase,
            score=status.score or 0,
            rows=status.rows or 0,
            level=status.level or 1,
            rules=self.config.settings.rules,
            mode=self.config.settings.mode,
            chooser_closed=seats.chooser_closed,
            reserved=tuple(player.label for player in lost_players) or None,
        )
        if self.config.is_versus:
            return self._with_all_boards(info)
        return info

    def _with_all_boards(self, info: m.RoomInfo) -> m.RoomInfo:
        match = self.config.match
        names = tuple(self.seating.summary(board).player for board in self.config.boards)
        is_under_way = info.phase in (Phase.PLAYING, Phase.PAUSED)
        return replace(
            info,
            boards=match.boards,
            duel=match.duel if match.is_duel else None,
            first_to=match.wins_needed,
            free=0 if is_under_way else names.count(""),
            players=names,
            wins=self.audience.match_summary.wins or None,
        )

    # Time

    @property
    def deadline(self) -> int | None:
        """Call `advance` at this time, if no input comes first."""
        due = self.contest.deadline
        if self.seating.undecided or self.audience.seats_due is not None:
            return earliest(due, self.seating.next_decision, self.audience.seats_due)
        return due

    def advance(self, now: int) -> None:
        """Let all that is due by `now` happen, each thing at its own time."""
        while True:
            due = self.deadline
            if due is None or due > now:
                break
            self.now = max(self.now, due)
            if due == self.contest.deadline:
                self._advance_boards(due)
            elif due == self.seating.next_decision:
                oldest = next(iter(self.seating.undecided))
                self._seat_by_arrival(oldest)
            else:
                self.audience.send_seats(self.now)
            self.contest.update()
        if now > self.now:
            self.now = now

    def _advance_boards(self, due: int) -> None:
        """Move every board that is due before any is judged, so that two can top out together."""
        for playfield in self.playfields.values():
            if playfield.deadline == due:
                playfield.advance(due)

    def send_rivals_if_due(self) -> None:
        """Send the RIVAL lines. That is not part of `advance`, so that it delays no input."""
        due = self.audience.rivals_due
        if due is not None and due <= self.now:
            self.audience.send_rivals(self.now)

    # Arriving

    def arrive(self, member: Member) -> None:
        """Let in a new connection, which has yet to show which protocol it speaks."""
        self.seating.undecided[member] = self.now + DECISION_TIME
        self.audience.add_undecided(member)

    def greet(self, member: Member, role: Role | None) -> None:
        """Seat a quiz-protocol client by its dialect's greeting, which may name a role."""
        if role is None:
            if member.role is None:
                self._seat_by_arrival(member)
            return
        if role != member.role:
            self.unseat(member, is_moving=True)
            seat = self.seating.first_open(self.seating.seats_for(role), person=None, now=self.now)
            self._seat(member, seat or Seat(Role.SPECTATOR))
        if role == member.role:
            self._claim(member, role)

    def join(self, member: Member, hello: m.Hello) -> None:
        """Seat a client that has sent HELLO and is in no room, or raise RefusalError."""
        self.config.check_board(hello.board)
        seating = self.seating
        wanted = seating.seats_for(hello.role, hello.board)

        token = hello.token or ""
        seat = seating.seat_opened_by(token, wanted, member.person)
        is_returning = seat is not None
        if seat:
            member.person = seating.returning_person(token, seat, member.person)
            if seating.is_claimed(seat):  # This is the client's own old connection.
                self.disconnect(seating.holders[seat])
        else:
            seat = seating.first_open(wanted, member.person, self.now)
            if not seat:
                why = seating.why_none_open(wanted, member.person, self.now)
                raise RefusalError(ErrorCode.SEAT_TAKEN, why)
            token = self.config.new_token()

        seating.issue_token(seat, token, member)
        self.needs_saving = True
        member.accept_hello(hello, token)
        self._seat(member, seat, self._welcome(hello, seat, token), is_returning=is_returning)
        member.has_claimed = True
        if self.contest.phase is not Phase.WAITING:
            member.is_ready = True

    def seat_for_good(self, member: Member, seat: Seat, welcome: m.Welcome) -> None:
        """Seat the member of a `TiedSeat`. If it sits there already, welcome its new connection."""
        if member.role is None:
            self._seat(member, seat, welcome)
            member.has_claimed = True
            return
        playfield = self.playfields[seat.board]
        if member.is_choosing:
            playfield.add_chooser(self.now, member.person, member.bot)
        self.contest.update()
        playfield.advance(self.now)
        self.audience.welcome(member, welcome)

    def _welcome(self, hello: m.Hello, seat: Seat, token: str) -> m.Welcome:
        mentions_boards = self.config.is_versus or hello.board or hello.room_settings
        board = seat.board if mentions_boards else None
        return replace(self.config.welcome(seat.role, token, board=board), room=self.name)

    def _seat_by_arrival(self, member: Member) -> None:
        self._seat(member, self.seating.next_by_arrival(member, self.now))

    def _seat(
        self,
        member: Member,
        seat: Seat,
        welcome: m.Welcome | None = None,
        *,
        is_returning: bool = False,
    ) -> None:
        """Put a member in a seat. A silent connection that is in that seat is moved to another."""
        displaced = self.seating.holders.get(seat)
        if displaced:
            self._displace(displaced)
        if not member.extended and member.board != seat.board:
            self.audience.switch_board(member, seat.board)
        self.seating.seat(member, seat)
        self._log_joining(member, seat)

        if seat.role is Role.PLAYER:
            self._on_player_seated(member)
        self.contest.member_seated(member, is_returning=is_returning)
        playfield = self.playfields[seat.board]
        if member.is_choosing:
            playfield.add_chooser(self.now, member.person, member.bot)
        self.contest.update()
        self.audience.seats_changed(self.now)

        playfield.advance(self.now)  # The newcomer's STATUS then has the present game time.
        self.audience.welcome(member, welcome or m.Welcome(seat.role))
        if self.notice_for_player and seat.role is Role.PLAYER and member.extended:
            self.audience.reply(member, [self.notice_for_player])
            self.notice_for_player = None
        if displaced:
            self._seat_by_arrival(displaced)

    def _displace(self, member: Member) -> None:
        if self.config.is_versus:
            self.unseat(member, is_moving=True)  # A match with that connection in it is called off.
        else:
            self.seating.unseat(member)  # The newcomer simply takes over, countdown and all.

    def _on_player_seated(self, player: Member) -> None:
        if not player.bot:  # A spectator may pause only bots.
            self.pauses.lift(Pause.SPECTATOR)
        # A reserved seat has opened only to its player. In another kept seat, a silent connection
        # may be anyone, so that seat stays kept until the connection claims it.
        kept = self.seating.kept.get(player.board)
        if kept and (kept.is_reserved or player.extended):
            del self.seating.kept[player.board]

    def _log_joining(self, member: Member, seat: Seat) -> None:
        where = f" at board {seat.board}" if self.config.is_versus else ""
        log.info(
            "%s: %s joined as %s%s from %s",
            self.name,
            member.label,
            seat.role,
            where,
            member.address,
        )

    def _claim(self, member: Member, role: Role) -> None:
        """Make the seat a quiz-protocol client's own, so that its last holder cannot come back."""
        if member.has_claimed:
            return
        member.has_claimed = True
        self.seating.cancel_token(Seat(role, member.board))
        self.needs_saving = True
        if role is Role.PLAYER and member.board in self.seating.kept:
            self.stop_keeping(member.board)
            self.contest.update()

    def stop_keeping(self, board: int) -> None:
        """Stop keeping a player's seat. A connection that is waiting in it becomes the player."""
        self.seating.kept.pop(board, None)
        if player := self.seating.player(board):
            self.contest.member_seated(player, is_returning=False)

    # Commands

    def command(self, member: Member, command: m.Command) -> None:
        """Carry out a command, if the member's role may send it."""
        if member.role is None:
            self._seat_by_arrival(member)
        role = member.role
        if role is None:  # Seating it ended the game, and so disconnected it.
            return
        if not self._may_send(role, command.word):
            if member.extended:
                self.audience.reply(member, [wrong_seat(role, command.word)])
            return
        self._claim(member, role)
        if command.word in m.MOVES:
            self._move(member, command)
            return
        if role is Role.CHOOSER and not member.is_choosing:
            self._activate_quiz_chooser(member)
        self._carry_out(member, command)
        self.contest.update()

    def ping(self, member: Member, text: str) -> None:
        """Answer a PING, after all that the member is still owed."""
        if self._end_stall(member):
            self.contest.update()
        self.audience.reply(member, [m.Pong(text)])

    def pause_for_silence(self, member: Member) -> None:
        """Pause the game of a player who has sent nothing for its `pause-after` time."""
        if member.role is Role.PLAYER:
            self.pauses.player_went_away(member.board, Pause.STALLED)
            self.contest.update()

    def _may_send(self, role: Role, word: str) -> bool:
        """Apply the table of roles. Bots never pause or restart, so anyone may do it for them."""
        if word in m.WORDS_OF_ROLE[role]:
            return True
        if word in (Word.PAUSE, Word.RESUME):
            seated = self.seating.players.values()
            lost = self.seating.lost_players.values()
            return bool(seated) and _are_all_bots([*seated, *lost])
        if word == Word.RESTART:
            return self.contest.phase is Phase.OVER and _are_all_bots(self.contest.players.values())
        return False

    def _carry_out(self, member: Member, command: m.Command) -> None:
        word = command.word
        if word in m.PICKS:
            self.playfields[member.board].pick(self.now, command)
        elif word == Word.UNDO:
            self.playfields[member.board].undo(self.now)
        elif word in (Word.RESUME, Word.RESTART) and self._is_waiting_for(member):
            member.is_ready = True
            self.contest.restart(member)
        elif word == Word.PAUSE:
            self._pause(member)
        elif word == Word.RESUME:
            self._resume(member)
        elif word == Word.RESTART:
            self._end_stall(member)
            self.contest.restart(member)
        elif word in m.CHOOSER_SEAT_WORDS:
            self._set_chooser_seat(member, is_closed=word == Word.CLOSE_CHOOSER)
        elif word == Word.BYE:
            self._dismiss(member)

    def _is_waiting_for(self, member: Member) -> bool:
        return member.role is Role.PLAYER and not member.is_ready

    def _move(self, player: Member, command: m.Command) -> None:
        has_lifted_pause = self._end_stall(player)
        playfield = self.playfields[player.board]
        if not player.extended and self.pauses.reason is Pause.CHOOSER:
            # The quiz protocol has no RESUME, so a move stands for one.
            self.pauses.resume(player)
            playfield.resume(self.now)
            has_lifted_pause = True
        has_only_moved = playfield.move(self.now, command, player.person, player.bot)
        if has_only_moved and not has_lifted_pause:
            self.contest.piece_moved()
            self.audience.send_move(player.board, self.now)
        else:
            self.contest.update()

    def _pause(self, member: Member) -> None:
        self._end_stall(member)
        if not self.contest.accepts(member, Word.PAUSE):
            return
        if self.pauses.has_used_all_pauses(member):
            self.audience.reply(member, [_NO_PAUSES_LEFT])
        else:
            self.pauses.pause(member, self.now)

    def _resume(self, member: Member) -> None:
        self._end_stall(member)
        if self.contest.accepts(member, Word.RESUME):
            self.pauses.resume(member)

    def _end_stall(self, member: Member) -> bool:
        """Take a sign of life from a match's stalled player as its return. Say whether it was one.

        A player who is alone keeps nobody waiting, and so stays paused until they send RESUME.
        """
        is_stalled = member.board in self.pauses.away and member.role is Role.PLAYER
        if is_stalled and self.config.is_versus:
            self.pauses.player_returned(member.board, self.now)
            return True
        return False

    def _activate_quiz_chooser(self, chooser: Member) -> None:
        """Start waiting for a quiz-protocol chooser's picks, now that it has made one."""
        chooser.is_choosing = True
        self.playfields[chooser.board].add_chooser(self.now, chooser.person, chooser.bot)
        dialect = chooser.dialect or self.config.dialect
        if not chooser.extended and "offer" not in dialect.lines:
            log.info(
                "%s: a quiz-protocol chooser is picking without seeing the offers; "
                "start the engine with --dialect text to send them",
                self.name,
            )

    def _set_chooser_seat(self, player: Member, *, is_closed: bool) -> None:
        board = player.board
        if self.config.needs_chooser:
            self.audience.reply(player, [_NEEDS_CHOOSER])
        elif is_closed and player.token:
            self.seating.close_chooser_seat(board, player.token)
            if chooser := self.seating.chooser(board):
                self._dismiss(chooser, CHOOSER_SEAT_IS_CLOSED)
            self.playfields[board].forget_idle_choosers()
        else:
            self.seating.open_chooser_seat(board)
        self.needs_saving = True
        self.audience.seats_changed(self.now)

    # Leaving

    def leave(self, member: Member, *, is_moving: bool = False) -> None:
        """Let a member go. One that is moving stays connected, and will ask for another seat."""
        if member not in self.seating:
            return
        had_seat = member.role is not None
        self.audience.remove(member)
        self.unseat(member, is_moving=is_moving)
        self.contest.update()
        if had_seat:
            self.audience.seats_changed(self.now)

    def unseat(self, member: Member, *, is_moving: bool = False) -> None:
        """Take a member out of its seat, and let the pauses and the contest know."""
        role = member.role
        was_silent = not member.has_claimed
        self.seating.unseat(member)
        if role is None:
            return
        log.info("%s: %s (%s) left", self.name, member.label, role)
        if role is Role.PLAYER:
            self.pauses.player_went_away(member.board, Pause.NO_PLAYER)
            self.contest.player_left(member, was_silent=was_silent, is_moving=is_moving)
        elif role is Role.CHOOSER:
            self.playfields[member.board].remove_chooser(self.now)
            self.pauses.lift(Pause.CHOOSER)
        else:
            self.pauses.spectator_left(member)

    def disconnect(self, member: Member) -> None:
        """Close a member's connection. Its token stays good."""
        self.audience.remove(member)
        self.unseat(member)
        member.peer.close()

    def disconnect_quiz_clients(self) -> None:
        """Signal game over in the quiz protocol, which has only the end of the stream for that."""
        for member in self.seating.members:
            if member.role and not member.extended:
                self.disconnect(member)
        self.audience.seats_changed(self.now)

    def _dismiss(self, member: Member, why: str | None = None) -> None:
        """Send a member away for good: its token ends, and so does a player's game."""
        if member.role is None:
            return
        self.seating.cancel_token(Seat(member.role, member.board))
        self.needs_saving = True
        if member.role is Role.PLAYER:
            self.contest.quit(member.board)
            self.contest.update()
        self.tell_removed(member, why)
        self.disconnect(member)
        self.audience.seats_changed(self.now)

    # What the engine does to a room

    def remove(self, occupants: Collection[Member], why: str) -> None:
        """Send these occupants away for good, and free any seats that are reserved for them."""
        # Players go last. A duel's player takes its chooser along, who would not be told why.
        for member in sorted(occupants, key=lambda member: member.role is Role.PLAYER):
            self._dismiss(member, why)
        for board, player in self.seating.lost_players.items():
            if player in occupants:
                self.seating.cancel_token(Seat(Role.PLAYER, board))
                self.contest.quit(board)
                self.stop_keeping(board)
                self.needs_saving = True
        self.contest.update()
        self.audience.seats_changed(self.now)

    def tell_removed(self, member: Member, why: str | None) -> None:
        """Tell a member why it is about to be disconnected, if its protocol has a way to."""
        if why and member.extended:
            self.audience.reply(member, [m.Error(ErrorCode.REMOVED, why)])

    def tell_everyone(self, news: m.Error) -> None:
        """Tell this to each member whose protocol has a way to hear it."""
        for member in self.seating.members:
            if member.extended:
                self.audience.reply(member, [news])

    def rename(self, name: str) -> None:
        """Give the room a new name, and tell everyone in it."""
        self.name = name
        self.audience.send_room_name(name)

    def announce(self, news: m.Rank | m.Saved, game_number: int) -> None:
        """Send what the records say of a game or a round, unless the next one has replaced it."""
        if game_number != self.game_number:
            return
        playfield = self.playfields[1]
        if not self.config.is_versus and playfield.phase is not Phase.OVER:
            return
        if isinstance(news, m.Rank):
            playfield.rank = news
            self.audience.send(1, [news])
        else:
            self.audience.send_saved(news)

    def close(self) -> None:
        """End all running games, so that they are stored. The room is not used again."""
        self.contest.close()

    # A restart of the engine

    @property
    def is_untouched(self) -> bool:
        """Nobody has yet claimed a seat here or played, so the room can still be restored."""
        has_claims = any(member.has_claimed for member in self.seating.holders.values())
        has_moves = any(playfield.has_moves for playfield in self.playfields.values())
        return not (has_claims or has_moves or self.seating.saved_seats())

    def saved(self) -> SavedRoom:
        """Return what has to be saved for `restore`."""
        return SavedRoom(self.seating.saved_seats(), self.contest.saved_match)

    def restore(self, saved: SavedRoom, game: RestoredGame | None, ids: Iterator[int]) -> None:
        """Make an untouched room as it was saved. `ids` numbers the members who are away."""
        silent = list(self.seating.holders.values())
        for member in silent:
            self.unseat(member, is_moving=True)
        for seat in saved.seats:
            self.seating.restore_seat(seat, seat.holder.as_member(next(ids)))
        self.contest.restore(saved, game, ids)
        self.contest.update()
        self.needs_saving = True
        for member in silent:
            self._seat_by_arrival(member)


def _are_all_bots(players: Collection[Member]) -> bool:
    return bool(players) and all(player.bot for player in players)
