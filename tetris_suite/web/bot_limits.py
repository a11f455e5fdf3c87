"""How many bots the gateway runs, and for whom.

As in `limits`, a browser has a tight limit and its address a wider one. Neither is all of
`--max-bots`, unless that is 1. Starting a bot costs more than running one, so that is rationed too.
"""

import math
from collections.abc import Sequence

from tetris_suite.core.rules.match_settings import MAX_BOARDS
from tetris_suite.screens.stats import counted
from tetris_suite.web.limits import Allowance, Visitor, VisitorAllowance

_MOST_RIVALS = MAX_BOARDS - 1
_SHARE_OF_BROWSER = 1 / 2
_SHARE_OF_ADDRESS = 3 / 4


class BotLimits:
    """The limits judge whether a visitor may have one more bot."""

    def __init__(self, max_bots: int) -> None:
        self._most = max_bots
        self._most_per_browser = max(1, min(_MOST_RIVALS, int(max_bots * _SHARE_OF_BROWSER)))
        self._most_per_address = max(1, int(max_bots * _SHARE_OF_ADDRESS))
        self._starts = VisitorAllowance(
            browser=Allowance(burst=3 * _MOST_RIVALS, per_second=0.2),
            address=Allowance(burst=max(3 * _MOST_RIVALS, 3 * max_bots), per_second=1),
        )

    def why_no_room(self, visitor: Visitor, owners: Sequence[Visitor]) -> str | None:
        """Return why there are too many bots already. `owners` has the visitor who added each."""
        if not self._most:
            return "The host has turned bots off. Invite a friend."
        if owners.count(visitor) >= self._most_per_browser:
            return f"The host's limit is {counted(self._most_per_browser, 'bot')} for one visitor."
        advice = "Try again later, or invite a friend."
        if len(owners) >= self._most:
            return f"The host's limit is {counted(self._most, 'bot')}, and none is free. {advice}"
        if sum(owner.address == visitor.address for owner in owners) >= self._most_per_address:
            limit = counted(self._most_per_address, "bot")
            return f"The host's limit is {limit} for your address. {advice}"
        return None

    def admit(self, visitor: Visitor, owners: Sequence[Visitor]) -> str | None:
        """Count the start of a bot for this visitor, or return why it is refused."""
        if why := self.why_no_room(visitor, owners):
            return why
        if seconds := self._starts.wait_time(visitor):
            return f"You have added bots too often. Try again in {math.ceil(seconds)} s."
        self._starts.take(visitor)
        return None
