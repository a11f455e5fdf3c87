"""Views as an extended engine gives them."""

from tetris_suite.client import Match, Rival, Seats, Status, View


def solo(**changes):
    usual = {
        "role": "player",
        "link": "connected",
        "extended": True,
        "rules": "classic",
        "seats": Seats("ann"),
        "status": Status("playing", score=120, rows=7, level=1, pieces=30, time=12_340, game=1),
    }
    return View(**usual | changes)


def versus(**changes):
    """Ann has board 1, and Bob board 2."""
    usual = {
        "boards": 2,
        "first_to": 2,
        "rivals": {2: Rival(2, "bob", phase="playing", score=300, rows=4)},
        "match": Match(round=1, names=("ann", "bob"), wins=(0, 0)),
    }
    return solo(**usual | changes)
