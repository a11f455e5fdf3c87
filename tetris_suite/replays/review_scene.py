"""This module says what the review shows of one move: two boards, and the words beside them."""

from itertools import pairwise
from typing import NamedTuple

from tetris_suite.base.text import format_duration
from tetris_suite.bots.verdict import Outcome, Verdict
from tetris_suite.client import View
from tetris_suite.core.protocol.messages import Cell
from tetris_suite.replays.moves import Counts, Excuse
from tetris_suite.replays.review import Grade, Review
from tetris_suite.screens.practice import fault_notes
from tetris_suite.screens.scene import Figures, Hint
from tetris_suite.screens.stats import counted, mode_of, ordinal, pace_figures

_MOST_REASONS = 2
_MUCH_HIGHER = 2
_MUCH_ROUGHER = 3
_DEEP_GAP = 3
"""Only an I fills a gap that is one column wide and this deep."""

_EXCUSES = {
    Excuse.SPIN: "It sets up a T-spin.",
    Excuse.PERFECT_CLEAR: "It is part of a perfect clear.",
    Excuse.FINISH: "So near the end, the stack no longer matters.",
}


class MovePicture(NamedTuple):
    """A picture shows where a piece locks, and the holes that it makes."""

    label: str
    shape: str = ""
    cells: tuple[Cell, ...] = ()
    holes: tuple[Cell, ...] = ()


class ReviewScene(NamedTuple):
    """A review's scene is all that one frame shows of a move."""

    view: View
    """The player saw this as the piece appeared."""
    player: str
    title: str
    time: str
    played: MovePicture
    best: MovePicture
    grade: Grade | None
    rank: str
    """This stands beside the grade, or in its place."""
    reasons: tuple[str, ...]
    finesse: tuple[str, ...]
    figures: Figures
    hints: tuple[Hint, ...] = ()
    note: str = ""
    """The bottom line shows this after the hints."""


def figures_of(counts: Counts) -> Figures:
    """Return the figures of a player's pace and finesse."""
    return tuple(pace_figures(**counts._asdict()).items())


def progress_of(review: Review) -> str:
    """Say how far the judging is, or what it has found."""
    if review.has_failed:
        return "Judging stopped"
    if not review.is_complete:
        return f"Judging {int(100 * review.share_judged)}%"
    return counted(len(review.mistakes), "mistake") if review.mistakes else "No mistakes"


def review_scene(review: Review, index: int, player: str) -> ReviewScene:
    """Return the scene for one move of this player's."""
    log = review.log
    move = log.moves[index]
    view, shape, cells, _ = log.played_move(index)
    verdict = review.verdicts.get(index)

    title = f"Piece {index + 1}"
    if log.is_complete:
        title += f" of {len(log.moves)}"
    assert view.piece
    played = MovePicture(_label(player, holds=shape != view.piece.shape), shape, cells)
    best = MovePicture("")
    reasons = []
    if index in log.taken_back:
        reasons.append("This move was taken back.")
    if view.incoming:
        reasons.append(f"{counted(view.incoming, 'row')} of garbage waiting.")
    if verdict:
        played = played._replace(holes=verdict.played.new_holes)
        label = "Bot: the same" if _is_same(verdict) else _label("Bot", holds=verdict.best.holds)
        best = MovePicture(label, verdict.best.shape, verdict.best.cells, verdict.best.new_holes)
        reasons = [*_reasons(review, index, verdict, view), *reasons]

    finesse: tuple[str, ...] = ()
    if move.fault:
        too_many, shorter = fault_notes(move.fault.extra, move.fault.shorter)
        finesse = (f"Finesse: {too_many}", shorter)
    return ReviewScene(
        view=view,
        player=player,
        title=title,
        time=format_duration(move.locked_at // 1000),
        played=played,
        best=best,
        grade=review.grade(index),
        rank=_rank(review, index),
        reasons=tuple(reasons),
        finesse=finesse,
        figures=figures_of(move.counts),
    )


def _label(name: str, *, holds: bool) -> str:
    return f"{name} holds" if holds else name


def _is_same(verdict: Verdict) -> bool:
    return verdict.played.cells == verdict.best.cells


def _rank(review: Review, index: int) -> str:
    grade = review.grade(index)
    if grade is None:
        return "The bot cannot judge this move." if index in review.verdicts else "Not judged yet."
    if grade == Grade.SOUND:
        return ""
    place = review.mistakes.index(index) + 1
    rank = "worst" if place == 1 else f"{ordinal(place)} worst"
    if review.is_complete:
        return f"{rank} of {len(review.mistakes)}"
    return f"{rank} so far"


def _reasons(review: Review, index: int, verdict: Verdict, view: View) -> list[str]:
    if review.grade(index) != Grade.SOUND:
        harms = _harms(verdict, digs=mode_of(view).digs)[:_MOST_REASONS]
        return [" ".join(harms), _bots_move(verdict)]
    if index in review.log.excuses and not _is_same(verdict):
        return [_EXCUSES[review.log.excuses[index]]]
    if _is_same(verdict):
        return ["The bot finds nothing better."]
    return ["The bot's move is not much better."]


def _harms(verdict: Verdict, *, digs: bool) -> list[str]:
    """Say how the played move is worse than the bot's, with the gravest first."""
    played = verdict.played
    best = verdict.best
    harms = []
    if verdict.is_fatal:
        harms.append("It leads to a top-out.")
    if len(played.new_holes) > len(best.new_holes):
        harms.append(f"It makes {counted(len(played.new_holes), 'hole')}.")
    if played.buries and not best.buries:
        harms.append("It buries a hole to be dug out." if digs else "It buries a hole deeper.")
    if best.lines > played.lines:
        harms.append("It misses a T-spin." if best.spins else "It misses a clear.")
    if _deep_gaps(played) > max(1, _deep_gaps(best)):
        harms.append("It leaves another gap that only an I fits.")
    higher = max(played.heights) + played.lines - max(best.heights) - best.lines
    if higher >= _MUCH_HIGHER:
        harms.append(f"It stacks {higher} rows higher.")
    if _roughness(played) >= _roughness(best) + _MUCH_ROUGHER:
        harms.append("It leaves a rougher surface.")
    return harms or ["It leaves worse places for the next pieces."]


def _bots_move(verdict: Verdict) -> str:
    played = verdict.played
    best = verdict.best
    if best.shape == played.shape:
        verb = "spins it in" if best.spins else "puts it there"
    elif best.holds:
        verb = f"holds, to play the {best.shape}"
    else:
        verb = f"plays the {best.shape} without holding"

    if best.lines:
        return f"The bot {verb}, and clears {counted(best.lines, 'line')}."
    if best.opened_holes > played.opened_holes:
        return f"The bot {verb}, and fills a hole."
    if played.new_holes and not best.new_holes:
        return f"The bot {verb}, and makes no hole."
    return f"The bot {verb}."


def _roughness(outcome: Outcome) -> int:
    return sum(abs(left - right) for left, right in pairwise(outcome.heights))


def _deep_gaps(outcome: Outcome) -> int:
    wall = max(outcome.heights) + _DEEP_GAP
    heights = (wall, *outcome.heights, wall)
    columns = zip(heights, heights[1:], heights[2:], strict=False)
    return sum(min(left, right) - own >= _DEEP_GAP for left, own, right in columns)
