"""A console's drawing, without its terminal."""

import re
from types import SimpleNamespace

from prompt_toolkit.data_structures import Size

from tetris_suite.screens.match_scene import MatchScenes
from tetris_suite.terminal.console.controls import Controls
from tetris_suite.terminal.console.invitations import Invitations
from tetris_suite.terminal.console.layout import Layout
from tetris_suite.terminal.console.preferences import Preferences
from tetris_suite.terminal.console.style import Style

HALF, FULL, HUGE = Size(23, 39), Size(24, 80), Size(60, 200)


def client_with(view):
    return SimpleNamespace(view=view, predicted=view)


class Screen:
    """Each of `clients` has a `view` and a `predicted` one."""

    def __init__(self, *clients, **preferences):
        preferences = Preferences(**preferences)
        self.style = Style(preferences, utf8=True)
        invitations = Invitations("127.0.0.1", 7023, [])
        self.controls = Controls(
            list(clients), preferences.bindings, preferences, self.style, invitations
        )
        self.match, self.layout = MatchScenes(), Layout(self.style)

    def canvas(self, size=FULL, now=1):
        scene = self.controls.scene(self.controls.actions(False), now, True)
        return self.layout.draw(self.match.apply(scene, {}, now), size)

    def text(self, size=FULL, now=1):
        return "\n".join("".join(c for _, c in row).rstrip() for row in self.canvas(size, now).rows)

    def words(self, size=FULL, now=1):
        return re.sub(r"[\s|│·]+", " ", self.text(size, now))
