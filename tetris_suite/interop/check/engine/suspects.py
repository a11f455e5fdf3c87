"""What we have done to an engine since it last obeyed us.

An engine that crashes, or stops listening, sends no board to blame. But it was well when it last
moved the piece for us, so the cause is one of the things that we have done since.
"""

from typing import NamedTuple

_ANSWERS_TO_CLEAR = 2
"""An act on another connection may be read after the player's next word, but hardly after two."""


class Suspect(NamedTuple):
    """A suspect is a word that we sent, or a client of ours that came."""

    case: str
    """The case with this id fails, if this is what broke the engine."""
    what: str
    """This opens a sentence, such as "After RIGHT against the wall"."""
    piece_number: int
    is_move: bool
    """A move is the player's. All else happens on another connection."""
    answers: int = 0
    """The engine has obeyed this many words since."""


class Suspects:
    """The suspects are kept in order, until the engine has shown that they did it no harm."""

    def __init__(self) -> None:
        self._all: list[Suspect] = []

    def add(self, suspect: Suspect) -> None:
        """Note something that we are about to do."""
        self._all.append(suspect)

    def note_answer(self) -> None:
        """Note that the engine has obeyed the player's last word."""
        answered = [one._replace(answers=one.answers + 1) for one in self._all if not one.is_move]
        self._all = [one for one in answered if one.answers < _ANSWERS_TO_CLEAR]

    def likeliest(self, from_piece: int = 0) -> Suspect | None:
        """Return the last act of another client, or else the first move that had no answer."""
        recent = [one for one in self._all if one.piece_number >= from_piece]
        for suspect in reversed(recent):
            if not suspect.is_move:
                return suspect
        return recent[0] if recent else None
