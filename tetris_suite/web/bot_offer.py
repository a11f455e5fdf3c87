"""Says which bots a room can take, and what they are called.

In a match, a bot is a rival at a free board. In a room with one board, it is the chooser.
"""

import itertools
import re
from collections.abc import Collection

from tetris_suite.bots.skills import SKILLS, Skill
from tetris_suite.client import View
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Phase, Role, Wait
from tetris_suite.screens.room_form import BotChoices, FormChoice

BOTS = BotChoices(
    rivals=(
        FormChoice(Skill.EASY, "easy bot", "It plays slowly. Start here."),
        FormChoice(Skill.NORMAL, "normal bot", "It plays at a steady pace."),
        FormChoice(Skill.HARD, "hard bot", "It plays fast, and thinks far ahead."),
    ),
    choosers=(
        FormChoice(Skill.EASY, "easy bot", "It picks the piece that suits you best."),
        FormChoice(Skill.NORMAL, "normal bot", "It picks the worst piece now and then."),
        FormChoice(Skill.HARD, "hard bot", "It always picks the worst piece."),
    ),
)


_NAME = re.compile(f"({'|'.join(SKILLS)})-bot( [0-9]{{1,3}})?")


def free_name(skill: str, taken: Collection[str]) -> str:
    """Name a bot of this skill. An engine knows a bot by its name, so none may be there twice."""
    numbered = (f"{skill}-bot {number}" for number in itertools.count(2))
    return next(name for name in itertools.chain([f"{skill}-bot"], numbered) if name not in taken)


def skill_of(name: str) -> str | None:
    """Return the skill of the bot that has this name, or None if none of ours could have it."""
    match = _NAME.fullmatch(name)
    return match[1] if match else None


def name_in(label: str) -> str:
    """Return a name without the number that the engine adds if someone else had it first."""
    return re.sub(r" \(\d+\)$", "", label)


def role_in(view: View) -> Role:
    """Return the role that a bot has in this room."""
    return Role.PLAYER if view.boards > 1 else Role.CHOOSER


def is_between_matches(view: View) -> bool:
    """Tell whether players can come and go without anyone's forfeiting."""
    return view.status.phase == Phase.OVER or view.status.wait in (Wait.PLAYERS, Wait.KEY)


def empty_seats(view: View) -> int:
    """Count the seats of the bots' role in which nobody sits. Some may be kept for a return."""
    if not view.extended or view.link != Link.CONNECTED:
        return 0
    if view.boards > 1:
        return view.boards - 1 - sum(bool(rival.name) for rival in view.rivals.values())
    if view.seats is None or view.seats.chooser or view.seats.chooser_closed:
        return 0
    return 1


def free_seats(view: View) -> int:
    """Count the seats that a new bot could take."""
    if view.boards > 1 and not is_between_matches(view):
        return 0
    return empty_seats(view)
