"""Which replays a client of an engine may have: those of the games that its scores would show."""

from collections.abc import Callable

from tetris_suite.base.errors import TetrisError
from tetris_suite.core.game.replay_format import names_in
from tetris_suite.records.archive import Archive
from tetris_suite.records.replay_reader import replay_text
from tetris_suite.records.score_reader import Selection

NO_SUCH_REPLAY = "There is no such replay, or it is no longer kept."
"""One answer serves for a replay that is hidden, and for none at all."""


def visible_replay(
    archive: Archive, selection: Selection, name: str, is_unwanted: Callable[[], bool] | None = None
) -> str | None:
    """Read the replay of this name, if it is of a selected game. This raises StoreError."""
    path = archive.replays.path_of(name)
    with archive.store.reading(selection, is_unwanted) as reader:
        if not (path and reader.has_replay(name)):
            return None
    try:
        text = replay_text(path)
    except TetrisError:
        return None
    # The header may also name a chooser, or an earlier player, of whom the store has no row.
    hidden = {selection.labels.get(person) for person in selection.removed or ()}
    return None if hidden & set(names_in(text)) else text
