"""Draw what stands beside and below the well: the panels, and the bottom line.

`Panels` makes each panel for a given width. `PanelColumn` stacks as many as fit in a given height.
Which panel goes in which column is for the layouts to say.
"""

from collections.abc import Sequence
from typing import NamedTuple

from tetris_suite.client import Held, Offer, View
from tetris_suite.core.protocol.enums import Phase, Wait
from tetris_suite.core.rules.rule_sets import rule_set_named
from tetris_suite.screens.scene import Hint, Scene
from tetris_suite.screens.stats import TENTH_IN_MS, UNKNOWN, clock_step, mode_of, stats_of
from tetris_suite.terminal.console.canvas import (
    EMPTY,
    Canvas,
    Line,
    Row,
    Span,
    blanks,
    centred,
    clipped,
    text_width,
    width_of,
    wrapped,
)
from tetris_suite.terminal.console.pictures import large_number
from tetris_suite.terminal.console.style import PICTURE_WIDTH, Style
from tetris_suite.terminal.console.tiles import SMALL, USUAL, lines_for

SHAPE_TO_COME = ""
"""This keeps the place in the preview that the engine will fill when it answers a drop."""
LEAST_KEY_LINES = 4
"""Other panels give way, to leave this many lines for the keys."""
FRAME = 2
"""A frame adds this much to the width and to the height of what is in it."""
TENTHS_MARK: Span = ("bold class:tenths", "0")
"""This keeps the place of a running clock's last digit, which `running_clock` writes."""

_USUAL_BODY = 22
_HEADLINE_FROM_SIZE = 4
_ANY_SHAPE = "O"
# These are widths.
_SEAT_LABEL = 8
_PICK_TIME_TEXT = 6
_OFFER_LABEL = 3
_BESIDE_OFFER = 6


class Panel(NamedTuple):
    """A panel is text beside the well. Unless it `may_be_cut`, it shows whole or not at all."""

    title: str
    lines: Sequence[Line]
    may_be_cut: bool = False


class PanelColumn:
    """A column stacks panels one under another, each in a frame if it is `boxed`."""

    def __init__(self, style: Style, width: int, height: int, *, boxed: bool) -> None:
        self._style = style
        self._width = width
        self._height = height
        self._boxed = boxed
        self._rows: list[Row] = []

    def room_for(self, panel: Panel) -> int:
        """Return how many of the panel's lines would fit."""
        trim = FRAME if self._boxed else len(self._heading(panel))
        return self._height - len(self._rows) - trim

    def add(self, *panels: Panel | None) -> None:
        """Add each panel that has something to show, and that there is room for."""
        for panel in panels:
            if panel and panel.lines:
                self._add(panel)

    def draw(self, canvas: Canvas, x: int, top: int) -> None:
        """Draw the column with its top left corner here."""
        canvas.paste(x, top, self._rows)

    def _add(self, panel: Panel) -> None:
        room = self.room_for(panel)
        needed = 1 if panel.may_be_cut else len(panel.lines)
        if room < needed:
            return
        lines = panel.lines[:room]
        if self._boxed:
            indented = [[EMPTY, *line] for line in lines]
            self._rows += self._style.boxed(self._title(panel), indented, self._width - FRAME)
        else:
            self._rows += [clipped(line, self._width) for line in (*self._heading(panel), *lines)]

    def _title(self, panel: Panel) -> Line:
        if not panel.title:
            return []
        return [(self._style.accent, self._style.text(panel.title))]

    def _heading(self, panel: Panel) -> list[Line]:
        """Return the lines above a panel that has no frame: a gap, and its title."""
        lines: list[Line] = []
        if self._rows:
            lines.append([])
        if panel.title:
            lines.append(self._title(panel))
        return lines


class Panels:
    """This class makes one scene's panels at one width, or None for one that has no use.

    `cell_size` is that of the well. `compact` panels are for a column without frames.
    """

    def __init__(
        self, scene: Scene, style: Style, *, width: int, cell_size: int, compact: bool
    ) -> None:
        self._scene = scene
        self._view = scene.view
        self._style = style
        self._width = width
        self._compact = compact
        self._size = style.size_within(min(cell_size, width // PICTURE_WIDTH))
        """The size of the cells in the pictures of shapes."""
        self._has_headline = cell_size >= _HEADLINE_FROM_SIZE

    def stats(self, title: str, *, is_brief: bool = False) -> Panel:
        """Show the score and the other counts. A large window repeats the main one large."""
        stats = stats_of(self._scene)
        mode = mode_of(self._view)
        if is_brief:
            needed = ["Score", "Lines", "Rows left"]
            if not mode.is_endless:
                needed.append("Time")
            stats = {label: value for label, value in stats.items() if label in needed}

        lines: list[Line] = []
        if self._has_headline:
            main_figure = stats.get("Time" if mode.is_won_by_time else "Score", "")
            # Large tenths would flicker in the corner of the player's eye.
            whole, _, _ = main_figure.partition(".")
            headline = large_number(self._style, whole, self._width, SMALL)
            lines += [self._centred(line) for line in headline]
        lines += [self._figure_line(label, value) for label, value in stats.items()]
        return Panel(title, lines, may_be_cut=True)

    def held(self) -> Panel | None:
        """Show the held piece, or keep its room if there is none yet."""
        view = self._view
        held = view.held
        # The engine sends no HELD before the game, and the panels should not move as that starts.
        if held is None and view.status.wait == Wait.COUNTDOWN and rule_set_named(view.rules).hold:
            held = Held()
        if held is None:
            return None
        shape = held.shape or _ANY_SHAPE
        if self._compact and self._size == USUAL:
            lines = self._abreast([shape], SMALL)
        else:
            lines = self._centred_picture(shape)
        if not held.shape:
            lines = [[] for _ in lines]
        title = "Hold" if held.ready else "Hold (used)"
        return Panel(title, lines)

    def preview(self) -> Panel | None:
        """Show the coming pieces. Where room is short, all but the first are small."""
        view = self._view
        if view.preview == 0:
            return None
        if not view.next:
            return self._empty_preview()
        first, *later = view.next
        lines = self._centred_picture(first)
        if self._compact or self._scene.pick_keys is not None:
            lines += self._packed(later)
        else:
            for shape in later:
                lines.append([])
                lines += self._centred_picture(shape)
        return Panel("Next", lines, may_be_cut=True)

    def offers(self, *, is_brief: bool = False) -> Panel | None:
        """Show the chooser's three shapes, and the time that is left to pick."""
        if self._scene.pick_keys is None:
            return None
        offer = self._view.offer
        if offer is None and self._view.extended:
            return Panel("Offers", [])
        if offer is None:
            text = "Unknown: this engine has sent none, so pick blind."
            return Panel("Offers", self._paragraph(text, self._style.frame))
        lines = self._offer_abreast(offer) if is_brief else self._offer_stacked(offer)
        return Panel(self._offer_title(offer), lines + self._pick_time())

    def seats(self) -> Panel:
        """Show who plays, chooses and watches."""
        seats = self._view.seats
        if seats is None and self._view.extended:
            return Panel("", [], may_be_cut=True)
        if seats is None:
            text = "The first to connect plays, and the second chooses."
            return Panel("", self._paragraph(text), may_be_cut=True)
        lines = [self._seat_line("Player", seats.player)]
        if seats.chooser:
            lines.append(self._seat_line("Chooser", seats.chooser))
        if seats.spectators:
            lines.append([("bold", str(seats.spectators)), ("", " watching")])
        title = "" if self._compact else "Who is here"
        return Panel(title, lines, may_be_cut=True)

    def keys(self) -> Panel:
        """Show the keys: one action on each line, or as many as fit if the panel is compact."""
        style = self._style
        if not self._compact:
            return Panel("Keys", key_lines(style, self._scene.keys, self._width), may_be_cut=True)
        groups: list[list[Hint]] = []
        for hint in self._scene.keys:
            if groups and width_of(hint_line(style, [*groups[-1], hint])) <= self._width:
                groups[-1].append(hint)
            else:
                groups.append([hint])
        return Panel("", [hint_line(style, group) for group in groups], may_be_cut=True)

    # The preview.

    def _empty_preview(self) -> Panel:
        view = self._view
        has_game = bool(view.piece or view.board)
        if view.next is None:
            reason = "unknown"
        elif has_game and view.status.phase in (Phase.PLAYING, Phase.PAUSED):
            reason = "being chosen"
        else:
            reason = ""
        lines = [self._centred([(self._style.frame, reason)])]
        lines += [[]] * (self._size - 1)  # The panel stays as high as a picture.
        return Panel("Next", lines)

    def _packed(self, shapes: Sequence[str]) -> list[Line]:
        """Draw shapes smaller, with several on each line."""
        if self._size == USUAL:
            size = SMALL
        else:
            largest_for_two = (self._width - 1) // (2 * PICTURE_WIDTH)
            size = self._style.size_within(min(self._size, largest_for_two))
        # Each picture has a blank after it, which the last one does not need.
        per_line, spare = divmod(self._width + 1, PICTURE_WIDTH * size + 1)
        has_gaps = self._view.boards > 1 or self._size != USUAL
        lines: list[Line] = []
        for start in range(0, len(shapes), per_line):
            if has_gaps:
                lines.append([])
            for line in self._abreast(shapes[start : start + per_line], size):
                lines.append([blanks(spare // 2), *line])
        return lines

    # The offer.

    def _offer_title(self, offer: Offer) -> str:
        if self._view.boards == 1 and offer.pick:
            return f"Offers: {offer.pick} picked"
        if self._view.boards > 1 and self._view.duel and self._scene.pick_time:
            return "Pick for rival"
        return "Offers"

    def _offer_abreast(self, offer: Offer) -> list[Line]:
        labels: Row = []
        for number, shape in enumerate(offer.shapes, 1):
            label, _ = self._offer_labels(offer, number)
            guess = UNKNOWN if shape in self._view.guessed else " "
            labels += [label, ("", f"{guess} ")]
        return [labels, *self._abreast(offer.shapes, SMALL)]

    def _offer_stacked(self, offer: Offer) -> list[Line]:
        largest = (self._width - _BESIDE_OFFER) // PICTURE_WIDTH
        size = self._style.size_within(min(self._size, largest))
        lines: list[Line] = []
        for number, shape in enumerate(offer.shapes, 1):
            top, second, *rest = self._picture(shape, size)
            label, key = self._offer_labels(offer, number)
            mark = self._pick_mark(len(top)) if offer.pick == number else ""
            guess = UNKNOWN if shape in self._view.guessed else ""
            if lines:
                lines.append([])
            lines.append([label, EMPTY, *top, (self._style.accent, mark)])
            lines.append([key, EMPTY, *second, ("", f" {guess}")])
            lines += [[blanks(_OFFER_LABEL + 1), *row] for row in rest]
        return lines

    def _offer_labels(self, offer: Offer, number: int) -> tuple[Span, Span]:
        """Return the label of one of the offer's shapes, and its key if that is another."""
        style = self._style
        if offer.pick == number:
            look = f"{style.accent} reverse"
        elif offer.pick:
            look = style.frame
        else:
            look = style.accent
        pick_keys = self._scene.pick_keys or ()
        label = str(number)
        key = style.text(style.key(pick_keys[number - 1]))[:_OFFER_LABEL]
        # In a match the keyboard may be shared, and then the numbers are the other player's keys.
        if key == label or self._view.boards > 1:
            label = key
            key = ""
        return (look, f"{label:^{_OFFER_LABEL}}"), (style.frame, f"{key:^{_OFFER_LABEL}}")

    def _pick_mark(self, picture_width: int) -> str:
        pointer = f" {self._style.symbols.points_left}"
        with_word = f"{pointer} picked"
        room = self._width - _OFFER_LABEL - 1 - picture_width
        return with_word if len(with_word) <= room else pointer

    def _pick_time(self) -> list[Line]:
        time = self._scene.pick_time
        if time is None:
            return []
        line: Line = []  # Once the pick is made, the line stays, so that nothing below it moves.
        if time.text:
            bar = self._style.bar(time.share, self._width - _PICK_TIME_TEXT, time.is_short)
            line = [*bar, ("bold", time.text.rjust(_PICK_TIME_TEXT))]
        if self._size > USUAL:
            return [[], line]
        return [line]

    # Parts of any panel.

    def _figure_line(self, label: str, value: str) -> Line:
        """Write a figure. Where room is short, so is its label."""
        if len(label) + 1 + len(value) > self._width:
            label = short_label(label)
        text = value.rjust(self._width - len(label))
        if label == "Time" and has_running_tenths(self._scene):
            return [("", label), ("bold", text[:-1]), TENTHS_MARK]
        return [("", label), ("bold", text)]

    def _seat_line(self, label: str, name: str) -> Line:
        start = ("", label.ljust(_SEAT_LABEL))
        if not name:
            return [start, (self._style.frame, "nobody")]
        return [start, ("bold", self._style.fitted(name, self._width - _SEAT_LABEL))]

    def _paragraph(self, text: str, look: str = "") -> list[Line]:
        return [[(look, line)] for line in wrapped(text, self._width)]

    def _picture(self, shape: str, size: int) -> list[Row]:
        if shape == SHAPE_TO_COME:
            return [[EMPTY] * len(row) for row in self._picture(_ANY_SHAPE, size)]
        return self._style.picture(shape, self._view.glyphs, self._view.rules, size)

    def _centred_picture(self, shape: str) -> list[Line]:
        lines = [self._centred(row) for row in self._picture(shape, self._size)]
        if shape in self._view.guessed:
            lines[-1] = [*lines[-1], ("", f" {UNKNOWN}")]
        return lines

    def _abreast(self, shapes: Sequence[str], size: int) -> list[Line]:
        """Draw shapes side by side, each with a blank after it."""
        pictures = [self._picture(shape, size) for shape in shapes]
        lines: list[Line] = []
        for rows in zip(*pictures, strict=True):
            line: Row = []
            for row in rows:
                line += [*row, EMPTY]
            lines.append(line)
        return lines

    def _centred(self, line: Line) -> Line:
        return centred(line, self._width)


def body_height(view: View, rows: int, size: int) -> int:
    """Return the height of the well and its panels, on a screen with this many rows."""
    well_height = lines_for(view.height, size) + FRAME
    return max(well_height, min(_USUAL_BODY, rows - 1))


def has_running_tenths(scene: Scene) -> bool:
    """Tell whether this scene's clock is running, and shows tenths of a second."""
    return scene.is_clock_running and clock_step(mode_of(scene.view)) == TENTH_IN_MS


def short_label(label: str) -> str:
    """Return the last word of a figure's label, such as `Faults` for `Finesse faults`."""
    return label.rpartition(" ")[2].capitalize()


def key_lines(style: Style, hints: Sequence[Hint], width: int) -> list[Line]:
    """Write hints as a table, each with as many of its keys as there is room for."""
    room = width - max((len(hint.meaning) for hint in hints), default=0) - 1
    labels = []
    for hint in hints:
        parts = wrapped(" ".join(map(style.key, hint.keys)), room)
        labels.append(style.text(parts[0]) if parts else "")
    column = min(room, max(map(text_width, labels), default=0) + 1) + 1
    return [
        [(style.accent, label), blanks(column - text_width(label)), ("", hint.meaning)]
        for label, hint in zip(labels, hints, strict=True)
    ]


def hint_line(style: Style, hints: Sequence[Hint]) -> Line:
    """Write hints on one line, each with only its first key."""
    line: Row = []
    for hint in hints:
        if line:
            line.append(blanks(2))
        key = style.text(style.key(hint.keys[0]))
        line += [(style.accent, key), ("", f" {hint.meaning}")]
    return line


def bottom_line(scene: Scene, style: Style, width: int, *, has_heading: bool = False) -> Line:
    """Write the scene's notes, or else its hints, and then the round trip, all centred.

    With `has_heading`, the screen has no other line for the scene's heading.
    """
    if scene.notes:
        line = _notes_line(scene.notes, style, width)
    else:
        line = hint_line(style, scene.hints)
        if has_heading and scene.heading:
            with_heading = [("bold", f"{style.text(scene.heading)}   "), *line]
            if width_of(with_heading) <= width:
                line = with_heading
    if scene.round_trip:
        label = f"  round trip {scene.round_trip}"
        if width_of(line) + len(label) > width:
            label = f" {scene.round_trip}"
        line = [*clipped(line, width - len(label)), (style.frame, label)]
    return clipped(centred(line, width), width)


def _notes_line(notes: Sequence[str], style: Style, width: int) -> Line:
    """Join the notes, leaving out the first ones if they do not all fit."""
    shown = [style.text(note) for note in notes]
    while len(shown) > 1 and text_width(style.dot.join(shown)) > width:
        del shown[0]
    return [("bold", style.dot.join(shown))]
