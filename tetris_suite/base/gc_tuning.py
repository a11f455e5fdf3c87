"""Garbage collector settings for a quick start and short pauses."""

import gc

_USUAL = gc.get_threshold()


def defer_collection() -> None:
    """Importing makes many objects and no garbage, so collecting then is wasted."""
    gc.set_threshold(20_000)


def resume_collection() -> None:
    """Collect as usual from now on, but never scan the objects that start-up made."""
    gc.freeze()
    gc.set_threshold(*_USUAL)
