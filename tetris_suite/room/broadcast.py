"""Who in a room hears what, and in which form."""

from collections.abc import Callable, Sequence

from tetris_suite.protocol import messages as m
from tetris_suite.protocol.dialect import Dialect
from tetris_suite.protocol.extended_codec import encode
from tetris_suite.protocol.quiz_encoder import QuizEncoder
from tetris_suite.room.member import Member
from tetris_suite.room.spectator_buffer import SpectatorBuffer

News = Sequence[m.EngineMessage]
_Writer = Callable[[News], bytes]


class Broadcast:
    """Seats and undecided connections are written to at once; spectators through a gallery."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._direct: dict[Member, _Writer] = {}
        self._extended = SpectatorBuffer()
        self._classic = SpectatorBuffer()
        self._classic_writer: _Writer = QuizEncoder(dialect, m.SPECTATOR).write

    @property
    def is_behind(self) -> bool:
        return self._extended.is_behind or self._classic.is_behind

    def add(self, member: Member, state: News, preamble: bytes = b"") -> None:
        """Send it the present state, and from now on all that its role may hear."""
        self.remove(member)
        write = encode if member.extended else QuizEncoder(self._dialect, member.role).write
        if data := preamble + write(_for_role(member.role, state)):
            member.peer.send(data)
        if member.role != m.SPECTATOR:
            self._direct[member] = write
        elif member.extended:
            self._extended.add(member.peer)
        else:
            self._classic.add(member.peer)
            self._classic_writer = write  # It is up to date, and the last one may not be.

    def remove(self, member: Member) -> None:
        self._direct.pop(member, None)
        self._extended.remove(member.peer)
        self._classic.remove(member.peer)

    def tell(self, news: News) -> None:
        in_full = b""
        for member, write in self._direct.items():
            heard = _for_role(member.role, news)
            if member.extended and len(heard) == len(news):
                data = in_full = in_full or encode(news)
            else:
                data = write(heard)
            if data:
                member.peer.send(data)
        if self._extended:
            self._extended.post(in_full or encode(news))
        if self._classic:
            self._classic.post(self._classic_writer(news))

    def answer(self, member: Member, news: News) -> None:
        """To one extended member, after all that it has been told so far."""
        self._extended.catch_up(member.peer)
        member.peer.send(encode(news))

    def serve_spectators(self, count: int) -> bool:
        """Returns whether more are waiting in this round."""
        return self._extended.serve(count) | self._classic.serve(count)


def _for_role(role: str | None, news: News) -> News:
    if role != m.PLAYER:
        return news
    return [message for message in news if not isinstance(message, m.Offer)]
