from tetris_suite.web.bot_limits import BotLimits
from tetris_suite.web.limits import Visitor

ANN = Visitor("192.0.2.1", "ann")
CLASSMATES = [Visitor("192.0.2.1", str(number)) for number in range(20)]
STRANGERS = [Visitor(f"198.51.100.{number}", None) for number in range(20)]


def most_bots(limits, visitors):
    """Let each visitor take all that they can. Return the total, and the last refusal."""
    owners = []
    for visitor in visitors:
        while not (refusal := limits.admit(visitor, owners)):
            owners.append(visitor)
    return len(owners), refusal.partition(".")[0]


def test_neither_a_visitor_nor_an_address_can_take_all_the_bots():
    limit = "The host's limit is"
    assert most_bots(BotLimits(16), [ANN]) == (7, f"{limit} 7 bots for one visitor")
    assert most_bots(BotLimits(16), CLASSMATES) == (12, f"{limit} 12 bots for your address")
    assert most_bots(BotLimits(16), STRANGERS) == (16, f"{limit} 16 bots, and none is free")
    assert most_bots(BotLimits(2), CLASSMATES)[0] == 1
    assert most_bots(BotLimits(1), [ANN])[0] == 1
    assert most_bots(BotLimits(0), [ANN]) == (0, "The host has turned bots off")


def test_starting_bots_is_rationed():
    limits = BotLimits(16)
    assert [limits.admit(ANN, owners=[]) for _ in range(21)] == [None] * 21
    assert "too often" in limits.admit(ANN, owners=[])
    assert limits.admit(CLASSMATES[0], owners=[]) is None
