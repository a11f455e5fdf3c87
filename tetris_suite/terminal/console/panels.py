"""What stands beside and below the well."""

from collections.abc import Sequence
from typing import NamedTuple

from tetris_suite.client import View
from tetris_suite.core.protocol.enums import Phase
from tetris_suite.screens.scene import Hint, Scene
from tetris_suite.screens.stats import UNKNOWN, mode_of, stats_of
from tetris_suite.terminal.console.canvas import (
    EMPTY,
    Line,
    Row,
    centred,
    clipped,
    width_of,
    wrapped,
)
from tetris_suite.terminal.console.digits import large_number
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.tiles import SMALL, USUAL, lines_for

SHAPE_TO_COME = ""
"""Keeps the place in the preview that the engine will fill when it answers a drop."""
LEAST_KEY_LINES = 4
_SEAT_LABEL = 8
_USUAL_BODY = 22
_PICK_TIME_TEXT = 6
_BESIDE_OFFER = 6
_HEADLINE_FROM = 4


class Panel(NamedTuple):
    """A box of text beside the well. Unless it `may_be_cut`, it is shown whole or not at all."""

    title: str
    lines: Sequence[Line]
    may_be_cut: bool = False


def key_lines(style: Style, hints: Sequence[Hint], width: int) -> list[Line]:
    """Each with as many of its keys as there is room for."""
    room = width - max((len(hint.meaning) for hint in hints), default=0) - 1
    labels = [(wrapped(" ".join(map(style.key, hint.keys)), room) or [""])[0] for hint in hints]
    labels = [style.text(label) for label in labels]
    pad = min(room, 1 + max((width_of([("", label)]) for label in labels), default=0))
    return [
        [(style.accent, label), ("", " " * (1 + pad - width_of([("", label)])) + hint.meaning)]
        for label, hint in zip(labels, hints, strict=True)
    ]


def hint_line(style: Style, hints: Sequence[Hint]) -> Line:
    spans = [
        span
        for hint in hints
        for span in (
            ("", "  "),
            (style.accent, style.text(style.key(hint.keys[0]))),
            ("", f" {hint.meaning}"),
        )
    ]
    return spans[1:]


def body_height(view: View, rows: int, size: int) -> int:
    """Of the well and its panels, on a screen with this many rows."""
    return max(lines_for(view.height, size) + 2, min(_USUAL_BODY, rows - 1))


def bottom_line(scene: Scene, style: Style, width: int, has_heading: bool = False) -> Line:
    """Centred. With `has_heading`, the screen has no other line for that."""
    notes = [style.text(text) for text in scene.notes]
    while len(notes) > 1 and width_of([("", style.dot.join(notes))]) > width:
        del notes[0]
    line = hint_line(style, scene.hints)
    with_heading = [("bold", f"{style.text(scene.heading)}   "), *line]
    if notes:
        line = [("bold", style.dot.join(notes))]
    elif has_heading and scene.heading and width_of(with_heading) <= width:
        line = with_heading
    if scene.round_trip:
        label = f"  round trip {scene.round_trip}"
        if width_of(line) + len(label) > width:
            label = f" {scene.round_trip}"
        line = [*clipped(line, width - len(label)), (style.frame, label)]
    return clipped(centred(line, width), width)


class Panels:
    """Each is None where the scene has no use for it. `size` is that of the well's cells."""

    def __init__(self, scene: Scene, style: Style, width: int, compact: bool, size: int) -> None:
        self._scene = scene
        self._view = scene.view
        self._style = style
        self._width = width
        self._compact = compact
        self._size = style.sizes(min(size, width // 4))[0]
        self._has_headline = size >= _HEADLINE_FROM

    def stats(self, title: str, is_brief: bool = False) -> Panel:
        stats, mode = stats_of(self._scene), mode_of(self._view)
        if is_brief:
            needed = "Score", "Lines", *["Time"] * any(mode)
            stats = {label: value for label, value in stats.items() if label in needed}
        lines: list[Line] = [
            [("", label), ("bold", value.rjust(self._width - len(label)))]
            for label, value in stats.items()
        ]
        headline = stats.get("Time" if mode.goal_lines else "Score", "") * self._has_headline
        large = large_number(self._style, headline, self._width, SMALL)
        return Panel(title, [*map(self._centred, large), *lines], may_be_cut=True)

    def held(self) -> Panel | None:
        if self._view.held is None:
            return None
        shape = self._view.held.shape
        title = "Hold" if self._view.held.ready else "Hold (used)"
        if self._compact and self._size == USUAL:
            lines = self._abreast([shape or "O"], SMALL)
        else:
            lines = self._picture(shape or "O")
        return Panel(title, lines if shape else [[]] * len(lines))

    def preview(self) -> Panel | None:
        view = self._view
        if view.preview == 0:
            return None
        if not view.next:
            has_game = view.piece or view.board
            is_open = has_game and view.status.phase in (Phase.PLAYING, Phase.PAUSED)
            why = "unknown" if view.next is None else "being chosen" if is_open else ""
            blanks: list[Line] = [[]] * (self._size - 1)
            return Panel("Next", [self._centred([(self._style.frame, why)]), *blanks])
        lines = self._picture(view.next[0])
        if self._compact or self._scene.pick_keys is not None:
            is_usual, two_abreast = self._size == USUAL, (self._width - 1) // 8
            size = SMALL if is_usual else self._style.sizes(min(self._size, two_abreast))[0]
            across = (self._width + 1) // (4 * size + 1)
            indent = "", " " * ((self._width + 1) % (4 * size + 1) // 2)
            for start in range(1, len(view.next), across):
                lines += [[]] * (view.boards > 1 or not is_usual)
                lines += [[indent, *row] for row in self._abreast(view.next[start:][:across], size)]
        else:
            for shape in view.next[1:]:
                lines += [[], *self._picture(shape)]
        return Panel("Next", lines, may_be_cut=True)

    def offers(self, is_brief: bool = False) -> Panel | None:
        offer, style = self._view.offer, self._style
        if self._scene.pick_keys is None:
            return None
        if offer is None:
            text = (
                "" if self._view.extended else "Unknown: this engine has sent none, so pick blind."
            )
            return Panel("Offers", [[(style.frame, line)] for line in wrapped(text, self._width)])
        lines: list[Line] = []
        if is_brief:
            labels: Row = []
            for number, shape in enumerate(offer.shapes, 1):
                guess = UNKNOWN if shape in self._view.guessed else " "
                labels += [self._offer_label(number)[0], ("", f"{guess} ")]
            lines += [labels, *self._abreast(offer.shapes, SMALL), []]
        else:
            for number, shape in enumerate(offer.shapes, 1):
                lines += [*self._offer(number, shape, is_picked=offer.pick == number), []]
        if not (time := self._scene.pick_time):
            del lines[-1]
        elif time.text:
            bar = style.bar(time.share, self._width - _PICK_TIME_TEXT, time.is_short)
            lines[-1] = [*bar, ("bold", time.text.rjust(_PICK_TIME_TEXT))]
        if time and self._size > USUAL:
            lines.insert(-1, [])
        if self._view.boards > 1:
            return Panel("Pick for rival" if self._view.duel and time else "Offers", lines)
        return Panel(f"Offers: {offer.pick} picked" if offer.pick else "Offers", lines)

    def seats(self) -> Panel:
        seats = self._view.seats
        if seats is None:
            text = "The first to connect plays, and the second chooses." * (not self._view.extended)
            return Panel("", [[("", line)] for line in wrapped(text, self._width)], True)
        lines: list[Line] = [
            [("", label.ljust(_SEAT_LABEL)), *self._name(name)]
            for label, name in (("Player", seats.player), ("Chooser", seats.chooser))
            if name or label == "Player"
        ]
        if seats.spectators:
            lines.append([("bold", str(seats.spectators)), ("", " watching")])
        return Panel("" if self._compact else "Who is here", lines, may_be_cut=True)

    def keys(self) -> Panel:
        style, hints = self._style, self._scene.keys
        if not self._compact:
            return Panel("Keys", key_lines(style, hints, self._width), may_be_cut=True)
        groups: list[list[Hint]] = []
        for hint in hints:
            if groups and width_of(hint_line(style, [*groups[-1], hint])) <= self._width:
                groups[-1].append(hint)
            else:
                groups.append([hint])
        return Panel("", [hint_line(style, group) for group in groups], may_be_cut=True)

    def _name(self, name: str) -> Line:
        if not name:
            return [(self._style.frame, "nobody")]
        return [("bold", self._style.fitted(name, self._width - _SEAT_LABEL))]

    def _offer(self, number: int, shape: str, is_picked: bool) -> list[Line]:
        style = self._style
        size = style.sizes(min(self._size, (self._width - _BESIDE_OFFER) // 4))[0]
        top, second, *rest = self._rows(shape, size)
        label, own_key = self._offer_label(number)
        mark = " <" if style.ascii else " ◀"
        mark += " picked" * (4 + len(top) + len(f"{mark} picked") <= self._width)
        guess = UNKNOWN if shape in self._view.guessed else ""
        return [
            [label, EMPTY, *top, (style.accent, mark * is_picked)],
            [own_key, EMPTY, *second, ("", f" {guess}")],
            *([("", " " * 4), *row] for row in rest),
        ]

    def _offer_label(self, number: int) -> Row:
        """Its number, and its key if that is another."""
        style, keys = self._style, self._scene.pick_keys or ()
        pick = self._view.offer and self._view.offer.pick
        look = (
            f"{style.accent} reverse" if pick == number else style.frame if pick else style.accent
        )
        label, own_key = str(number), style.text(style.key(keys[number - 1]))[:3]
        # On a shared keyboard, the numbers are the other player's keys.
        if own_key == label or self._view.boards > 1:
            label, own_key = own_key, ""
        return [(look, f"{label:^3}"), (style.frame, f"{own_key:^3}")]

    def _picture(self, shape: str) -> list[Line]:
        *lines, last = map(self._centred, self._rows(shape, self._size))
        return [*lines, [*last, *[("", f" {UNKNOWN}")] * (shape in self._view.guessed)]]

    def _abreast(self, shapes: Sequence[str], size: int) -> list[Line]:
        pictures = (self._rows(shape, size) for shape in shapes)
        return [
            [span for row in rows for span in (*row, EMPTY)] for rows in zip(*pictures, strict=True)
        ]

    def _rows(self, shape: str, size: int) -> list[Row]:
        if shape == SHAPE_TO_COME:
            return [[EMPTY] * len(row) for row in self._rows("O", size)]
        return self._style.picture(shape, self._view.glyphs, self._view.rules, size)

    def _centred(self, line: Line) -> Line:
        return centred(line, self._width)
