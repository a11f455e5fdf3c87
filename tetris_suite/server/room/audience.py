"""The audience decides what the members of a room are told, and when.

A newcomer is sent the whole state of its board. From then on it is sent only changes, at one of two
speeds. Changes to its own board go out at once. The number of spectators, and the RIVAL lines that
show the other boards, are gathered and sent a few times a second: a crowd that is arriving, or
seven busy rivals, must not delay anyone's own game.
"""

from collections.abc import Mapping
from dataclasses import replace

from tetris_suite.core.game.rivals import RIVAL_INTERVAL, RivalChanges, rival
from tetris_suite.core.game.stage import Stage
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.diffs import MARKER
from tetris_suite.core.protocol.enums import Phase, Role
from tetris_suite.core.rules.settings import SECOND
from tetris_suite.server.room.broadcast import Broadcast, Messages
from tetris_suite.server.room.config import RoomConfig
from tetris_suite.server.room.member import Member
from tetris_suite.server.room.playfield import Playfield
from tetris_suite.server.room.seating import Seating

NO_MATCH = m.Match()
"""The MATCH line of a room whose players are still gathering."""
_SPECTATOR_COUNT_DELAY = SECOND // 10


class Audience:
    """An audience sends messages to everyone in a room, and remembers what they were last told."""

    def __init__(
        self, config: RoomConfig, seating: Seating, playfields: Mapping[int, Playfield]
    ) -> None:
        self.seats_due: int | None = None
        """When to call `send_seats`."""
        self.rivals_due: int | None = None
        """When to call `send_rivals`."""
        self.match_summary = NO_MATCH
        """The MATCH line that everyone was last sent."""
        self._saved: m.Saved | None = None
        """This names the replay of the game or the round that is on show."""
        self._dialect = config.dialect
        self._has_rivals = config.is_versus
        self._seating = seating
        self._playfields = playfields
        self._broadcasts = {board: Broadcast(config.dialect) for board in config.boards}
        self._seats_sent = dict.fromkeys(config.boards, m.Seats())
        self._rival_changes = RivalChanges()
        self._changed_boards: set[int] = set()
        """The boards that may differ from their last RIVAL lines."""
        self._moved_boards: set[int] = set()
        """The boards whose falling pieces have moved since. Most have not changed otherwise."""
        self._rivals_sent_at = 0

    # Coming and going

    def add_undecided(self, member: Member) -> None:
        """Show board 1 to a new connection in the quiz protocol, as it may never say anything."""
        marker = MARKER + self._dialect.line_ending
        self._broadcasts[1].add(member, self._playfields[1].board(), preamble=marker)

    def show_board(self, member: Member) -> None:
        """Show a quiz-protocol client the board at which it is about to sit."""
        self._broadcasts[member.board].add(member, self._playfields[member.board].board())

    def switch_board(self, member: Member, board: int) -> None:
        """Show a quiz-protocol client another board. That takes a diff, as it cannot be cleared."""
        self.remove(member)
        diff = self._playfields[board].board(shown=self._playfields[member.board])
        self._broadcasts[board].add(member, diff)

    def welcome(self, member: Member, welcome: m.Welcome) -> None:
        """Send a member who has just been seated its WELCOME, and the state of its board."""
        broadcast = self._broadcasts[member.board]
        state = self._state(member.board)
        if member.extended:
            if member.role is Role.SPECTATOR:
                state += self._offers_elsewhere(member.board)
            board = self._playfields[member.board].board()
            # In a dialect without line endings, the diffs sent so far have left a line open.
            dialect = member.dialect or self._dialect
            end_of_line = b"" if dialect.line_ending else b"\n"
            broadcast.add(member, [welcome, *board, *state], preamble=end_of_line)
        elif member in self._seating:  # The end of a game may have disconnected it already.
            broadcast.add(member, [welcome, *state])

    def remove(self, member: Member) -> None:
        """Send a member what it is still owed, and no more of its board's lines."""
        self._broadcasts[member.board].remove(member)

    def reply(self, member: Member, messages: Messages) -> None:
        """Send to one extended client, after all that it is still owed."""
        self._broadcasts[member.board].reply(member, messages)

    def _state(self, board: int) -> list[m.EngineMessage]:
        """Return all that a newcomer needs to know, apart from the cells."""
        playfield = self._playfields[board]
        lines = playfield.state()
        if self._has_rivals:
            status = lines.pop()
            if not any(isinstance(line, m.Incoming) for line in lines):
                lines.append(m.Incoming(0))
            lines += [self.match_summary, status]
            lines += [self._rival(other) for other in self._playfields if other != board]
            # The newcomer now knows more than the others, so the next RIVAL lines must be whole.
            self._rival_changes.forget()
        lines.append(self._seating.summary(board))
        if playfield.rank:
            lines.append(playfield.rank)
        if self._saved and playfield.stage.phase is Phase.OVER:
            lines.append(self._saved)
        return lines

    def _offers_elsewhere(self, board: int) -> list[m.Offered]:
        offers = []
        for other, playfield in self._playfields.items():
            if other != board and playfield.stage.phase in (Phase.PLAYING, Phase.PAUSED):
                offers += self._offered(other, playfield.state())
        return offers

    def _offered(self, board: int, messages: Messages) -> list[m.Offered]:
        """Put any offer among a board's messages as others see it, if the board has a chooser."""
        if not self._seating.chooser(board):
            return []
        return [m.Offered(board, **vars(each)) for each in messages if isinstance(each, m.Offer)]

    # Games

    def send(self, board: int, messages: Messages) -> None:
        """Send these messages to everyone at one board."""
        self._broadcasts[board].send(messages)

    def send_changes(self, board: int, stage: Stage, now: int, news: Messages = ()) -> bool:
        """Send what has changed at a board, with any news of the match. Return whether any was."""
        messages = self._playfields[board].changes(stage)
        if news:
            messages = _with_news(messages, news)
        if not messages:
            return False
        self._broadcasts[board].send(messages)
        if self._saved and stage.phase is Phase.PLAYING:
            self._saved = None
        if self._has_rivals:
            self._changed_boards.add(board)
            self._schedule_rivals(now)
            if self._seating.spectators and (offered := self._offered(board, messages)):
                for other, broadcast in self._broadcasts.items():
                    if other != board:
                        broadcast.send_to_extended_spectators(offered)
        return True

    def send_saved(self, saved: m.Saved) -> None:
        """Tell everyone that the game or the round that has just ended is stored."""
        self._saved = saved
        for broadcast in self._broadcasts.values():
            broadcast.send([saved])

    def send_move(self, board: int, now: int) -> None:
        """Send a move that has changed nothing but the place of a board's falling piece."""
        if messages := self._playfields[board].piece_changes():
            self._broadcasts[board].send(messages)
            if self._has_rivals:
                self._moved_boards.add(board)
                self._schedule_rivals(now)

    # Seats

    def seats_changed(self, now: int) -> None:
        """Announce a change of player or chooser at once, and of spectators a little later."""
        if any(self._have_holders_changed(board) for board in self._broadcasts):
            self.send_seats(now)
        elif self.seats_due is None:
            self.seats_due = now + _SPECTATOR_COUNT_DELAY

    def send_seats(self, now: int) -> None:
        """Send each board its SEATS line."""
        self.seats_due = None
        for board, broadcast in self._broadcasts.items():
            self._seats_sent[board] = self._seating.summary(board)
            broadcast.send([self._seats_sent[board]])
        if self._has_rivals:  # RIVAL lines have the names too.
            self._changed_boards.update(self._broadcasts)
            self._schedule_rivals(now)

    def send_room_name(self, name: str) -> None:
        """Tell everyone that the room has a new name."""
        for board, broadcast in self._broadcasts.items():
            broadcast.send([replace(self._seating.summary(board), room=name)])

    def _have_holders_changed(self, board: int) -> bool:
        sent = self._seats_sent[board]
        return replace(self._seating.summary(board), spectators=sent.spectators) != sent

    # Rivals

    def send_rivals(self, now: int) -> None:
        """Send each board the RIVAL lines of the other boards that have changed."""
        self.rivals_due = None
        self._rivals_sent_at = now
        lines = {}
        for board in sorted(self._changed_boards | self._moved_boards):
            lines[board] = self._rival_line(board)
        self._changed_boards.clear()
        self._moved_boards.clear()
        for board, broadcast in self._broadcasts.items():
            of_others = b""
            for other, line in lines.items():
                if other != board:
                    of_others += line
            if of_others:
                broadcast.send_extended(of_others)

    def _schedule_rivals(self, now: int) -> None:
        if self.rivals_due is None:
            self.rivals_due = max(now, self._rivals_sent_at + RIVAL_INTERVAL)

    def _rival_line(self, board: int) -> bytes:
        if board in self._rival_changes and board not in self._changed_boards:
            game = self._playfields[board].game
            if game and (piece := game.piece):
                return self._rival_changes.line_after_move(board, piece)
        return self._rival_changes.line_for(self._rival(board))

    def _rival(self, board: int) -> m.Rival:
        playfield = self._playfields[board]
        all_wins = self.match_summary.wins
        player = self._seating.player(board)
        chooser = self._seating.chooser(board)
        return rival(
            board,
            playfield.game,
            playfield.stage,
            wins=all_wins[board - 1] if all_wins else 0,
            name=player.label if player else "",
            bot=player.bot if player else None,
            chooser=chooser.label if chooser else None,
        )

    # Spectators

    @property
    def has_spectators_behind(self) -> bool:
        """Some bytes are waiting for `serve_spectators`."""
        if not self._seating.spectators:
            return False
        return any(broadcast.is_behind for broadcast in self._broadcasts.values())

    def serve_spectators(self, count: int) -> bool:
        """Write to the next few spectators of each board. Return whether more are due."""
        has_more = False
        for broadcast in self._broadcasts.values():
            if broadcast.serve_spectators(count):
                has_more = True
        return has_more


def _with_news(changes: list[m.EngineMessage], news: Messages) -> list[m.EngineMessage]:
    """Add the news, but keep STATUS last, as that is the line that a client acts on."""
    if changes and isinstance(changes[-1], m.Status):
        return [*changes[:-1], *news, changes[-1]]
    return [*changes, *news]
