"""Which messages each client at one board is sent, and in which protocol."""

from collections.abc import Callable, Sequence

from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.enums import Role
from tetris_suite.core.protocol.extended_codec import encode
from tetris_suite.core.protocol.quiz_encoder import QuizEncoder
from tetris_suite.server.room.member import Member
from tetris_suite.server.room.spectator_buffer import SpectatorBuffer

Messages = Sequence[m.EngineMessage]
_Encode = Callable[[Messages], bytes]


class Broadcast:
    """Writes to spectators through a buffer, and to everyone else at once."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._direct: dict[Member, _Encode] = {}
        self._extended = SpectatorBuffer()
        self._quiz = SpectatorBuffer()
        self._encode_quiz: _Encode = QuizEncoder(dialect, Role.SPECTATOR).write

    @property
    def is_behind(self) -> bool:
        return self._extended.is_behind or self._quiz.is_behind

    def add(self, member: Member, state: Messages, preamble: bytes = b"") -> None:
        """Send it the present state, and from now on all that its role may see."""
        self.remove(member)
        write = encode if member.extended else QuizEncoder(self._dialect, member.role).write
        if data := preamble + write(_for_role(member.role, state)):
            member.peer.send(data)
        if member.role is not Role.SPECTATOR:
            self._direct[member] = write
        elif member.extended:
            self._extended.add(member.peer)
        else:
            self._quiz.add(member.peer)
            self._encode_quiz = write  # It knows the present state; the last one may not.

    def remove(self, member: Member) -> None:
        self._direct.pop(member, None)
        self._extended.remove(member.peer)
        self._quiz.remove(member.peer)

    def send(self, messages: Messages) -> None:
        in_full = b""
        for member, write in self._direct.items():
            allowed = _for_role(member.role, messages)
            if member.extended and len(allowed) == len(messages):
                data = in_full = in_full or encode(messages)
            else:
                data = write(allowed)
            if data:
                member.peer.send(data)
        if self._extended:
            self._extended.post(in_full or encode(messages))
        if self._quiz:
            self._quiz.post(self._encode_quiz(messages))

    def send_extended(self, data: bytes) -> None:
        """Lines that any role may see, and that the quiz protocol has no form for."""
        for member in self._direct:
            if data and member.extended:
                member.peer.send(data)
        if self._extended:
            self._extended.post(data)

    def reply(self, member: Member, messages: Messages) -> None:
        """Send to one extended client, after all that is buffered for it."""
        self._extended.catch_up(member.peer)
        member.peer.send(encode(messages))

    def serve_spectators(self, count: int) -> bool:
        """Returns whether more are waiting in this round."""
        return self._extended.serve(count) | self._quiz.serve(count)


def _for_role(role: Role | None, messages: Messages) -> Messages:
    if role is not Role.PLAYER:
        return messages
    return [message for message in messages if not isinstance(message, m.Offer)]
