"""The modes: what a game is played for, under either rule set.

`MODES` is the only list of them. The options, the config file, the menu, the page's form, the
score tables and the screens all read it, and ask a mode for its facts, never for its name. So a
mode that ends after some lines or some seconds is one more entry here.
"""

from typing import NamedTuple


class Mode(NamedTuple):
    """A mode says when a game ends, apart from topping out, and so what makes a good game."""

    name: str
    about: str = ""
    """A form shows this sentence beside the name."""
    goal_lines: int | None = None
    """The game is finished once this many lines are cleared."""
    seconds: int | None = None
    """The game ends after this much game time."""
    digs: bool = False
    """The game starts with rows of garbage, and is finished once they are all cleared."""
    is_practice: bool = False
    """Pieces can be taken back, the game never ends by itself, and it is not among the scores."""

    @property
    def is_won_by_time(self) -> bool:
        """The best game is the one that reaches the goal soonest."""
        return self.goal_lines is not None or self.digs

    @property
    def is_won_by_score(self) -> bool:
        """A match goes to whoever has scored most when the time is up."""
        return self.seconds is not None and not self.is_won_by_time

    @property
    def is_endless(self) -> bool:
        """The game has no goal and no time limit. Only such a match has attacks; others race."""
        return not self.is_won_by_time and self.seconds is None


MODES = {
    mode.name: mode
    for mode in (
        Mode("marathon", about="Play until the stack reaches the top."),
        Mode("sprint", about="Clear 40 lines as fast as you can.", goal_lines=40),
        Mode("ultra", about="Score all that you can in two minutes.", seconds=120),
        Mode("dig", about="Clear the rows of garbage as fast as you can.", digs=True),
        Mode(
            "practice", about="No gravity and no game over, with undo and hints.", is_practice=True
        ),
    )
}
DEFAULT_MODE = MODES["marathon"]
DIG = MODES["dig"]
PRACTICE = MODES["practice"]


def mode_named(name: str | None) -> Mode:
    """Return the mode that an engine or a stored game names.

    An engine may name none, which means the default. It may also name one of its own, which is
    taken to be endless.
    """
    if name is None:
        return DEFAULT_MODE
    return MODES.get(name, Mode(name))
