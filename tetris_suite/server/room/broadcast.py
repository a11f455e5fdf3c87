"""A broadcast writes one board's messages to everyone at that board, each in their own protocol.

The player and the chooser are written to at once. A board may also have thousands of spectators,
and a system call for each would delay the player's next key. So spectators' bytes are encoded once
and put in a shared buffer, which the engine sends on to a few of them at a time.
"""

from collections import deque
from collections.abc import Callable, Sequence

from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.enums import Role
from tetris_suite.core.protocol.extended_codec import encode
from tetris_suite.core.protocol.quiz_encoder import QuizEncoder
from tetris_suite.server.room.member import Member, Peer

Messages = Sequence[m.EngineMessage]
_Encode = Callable[[Messages], bytes]


class Broadcast:
    """A broadcast has the members who are sent the lines of one board."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._direct: dict[Member, _Encode] = {}
        """Everyone but the spectators. A quiz encoder has state, so each member has its own."""
        self._extended_spectators = SpectatorBuffer()
        self._quiz_spectators = SpectatorBuffer()
        self._encode_for_quiz_spectators: _Encode = QuizEncoder(dialect, Role.SPECTATOR).write

    @property
    def is_behind(self) -> bool:
        """Some bytes are waiting for `serve_spectators`."""
        return self._extended_spectators.is_behind or self._quiz_spectators.is_behind

    def add(self, member: Member, state: Messages, *, preamble: bytes = b"") -> None:
        """Send a member the present state, and from now on all that its role may see."""
        self.remove(member)
        encode_for_member: _Encode = encode
        if not member.extended:
            encode_for_member = QuizEncoder(member.dialect or self._dialect, member.role).write
        if data := preamble + encode_for_member(_visible_to(member.role, state)):
            member.peer.send(data)

        if member.role is not Role.SPECTATOR:
            self._direct[member] = encode_for_member
        elif member.extended:
            self._extended_spectators.add(member.peer)
        else:
            self._quiz_spectators.add(member.peer)
            # The old encoder saw nothing while there were no such spectators. This one is current.
            self._encode_for_quiz_spectators = encode_for_member

    def remove(self, member: Member) -> None:
        """Send a member what it is still owed, and nothing after that."""
        self._direct.pop(member, None)
        self._extended_spectators.remove(member.peer)
        self._quiz_spectators.remove(member.peer)

    def send(self, messages: Messages) -> None:
        """Send each member those of these messages that its role may see."""
        # All the messages in the extended protocol. They are encoded at most once.
        in_full = b""
        for member, encode_for_member in self._direct.items():
            visible = _visible_to(member.role, messages)
            if member.extended and visible is messages:
                in_full = in_full or encode(messages)
                data = in_full
            else:
                data = encode_for_member(visible)
            if data:
                member.peer.send(data)
        if self._extended_spectators.has_readers:
            self._extended_spectators.post(in_full or encode(messages))
        if self._quiz_spectators.has_readers:
            self._quiz_spectators.post(self._encode_for_quiz_spectators(messages))

    def send_extended(self, data: bytes) -> None:
        """Send encoded lines that any role may see, and that the quiz protocol has no form for."""
        for member in self._direct:
            if member.extended:
                member.peer.send(data)
        if self._extended_spectators.has_readers:
            self._extended_spectators.post(data)

    def send_to_extended_spectators(self, messages: Messages) -> None:
        """Send what no player or chooser may see, and the quiz protocol has no form for."""
        if self._extended_spectators.has_readers:
            self._extended_spectators.post(encode(messages))

    def reply(self, member: Member, messages: Messages) -> None:
        """Send to one extended client, after all that is buffered for it."""
        self._extended_spectators.catch_up(member.peer)
        member.peer.send(encode(messages))

    def serve_spectators(self, count: int) -> bool:
        """Write to the next `count` spectators of each protocol. Return whether more are due."""
        has_more_extended = self._extended_spectators.serve(count)
        has_more_quiz = self._quiz_spectators.serve(count)
        return has_more_extended or has_more_quiz


def _visible_to(role: Role | None, messages: Messages) -> Messages:
    """Leave out what this role must not see: a player is not shown the chooser's offers."""
    if m.Offer in map(type, messages) and role is Role.PLAYER:
        return [message for message in messages if not isinstance(message, m.Offer)]
    return messages


class SpectatorBuffer:
    """The buffer is one stream of bytes that many spectators read, each from its own position.

    The spectators are served in passes. A pass visits each of them once, and sends it all that it
    has not had yet. After a pass, everyone has the bytes that were there when it began, so those
    are dropped.
    """

    def __init__(self) -> None:
        self._bytes = bytearray()
        self._dropped = 0
        """Positions count from the start of the stream, and this many bytes of it are gone."""
        self._positions: dict[Peer, int] = {}
        self._still_to_serve: deque[Peer] = deque()
        self._length_at_start_of_pass = 0

    @property
    def has_readers(self) -> bool:
        return bool(self._positions)

    @property
    def is_behind(self) -> bool:
        return bool(self._bytes)

    @property
    def _end(self) -> int:
        return self._dropped + len(self._bytes)

    def add(self, peer: Peer) -> None:
        """Add a spectator, who will get all that is posted from now on."""
        self._positions[peer] = self._end

    def remove(self, peer: Peer) -> None:
        """Remove a spectator, once it has been sent all that was posted."""
        self.catch_up(peer)
        self._positions.pop(peer, None)

    def post(self, data: bytes) -> None:
        """Add to the stream. Nothing is sent yet."""
        self._bytes += data

    def catch_up(self, peer: Peer) -> None:
        """Send one spectator all that it has not had yet."""
        position = self._positions.get(peer)
        if position is not None and position < self._end:
            self._positions[peer] = self._end
            peer.send(bytes(self._bytes[position - self._dropped :]))

    def serve(self, count: int) -> bool:
        """Catch up the next `count` spectators. Return whether this pass has more."""
        if not self._still_to_serve:
            if not self._bytes:
                return False
            self._still_to_serve.extend(self._positions)
            self._length_at_start_of_pass = len(self._bytes)

        for _ in range(min(count, len(self._still_to_serve))):
            self.catch_up(self._still_to_serve.popleft())
        if self._still_to_serve:
            return True

        del self._bytes[: self._length_at_start_of_pass]
        self._dropped += self._length_at_start_of_pass
        return False
