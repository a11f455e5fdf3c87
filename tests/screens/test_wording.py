import pytest

from tests.screens.views import solo, versus
from tetris_suite.client import Match, Rival, Status
from tetris_suite.screens.result_wording import ending_notice
from tetris_suite.screens.scene import Hint, NoticeKind
from tetris_suite.screens.wording import Wording

WORDING = Wording({"pause": ("p",), "quit": ("q",), "menu": ()})
ACTIONS = frozenset({"pause", "quit", "menu"})


@pytest.mark.parametrize(
    ("view", "kind"),
    [
        (solo(status=Status("waiting", wait="countdown", countdown=3)), NoticeKind.COUNTDOWN),
        (versus(status=Status("waiting", wait="countdown", countdown=3)), NoticeKind.COUNTDOWN),
        (versus(duel="turns", status=Status("waiting", wait="turn")), NoticeKind.RIVALS_TURN),
        (versus(status=Status("waiting", "player", wait="knocked-out")), NoticeKind.PAUSED),
        (versus(status=Status("waiting", wait="key")), NoticeKind.AWAITS_KEY),
        (solo(link="reconnecting", stopped=True), NoticeKind.STOPPED),
        (solo(status=Status("paused", "player")), NoticeKind.PAUSED),
        (solo(status=Status("over"), link="closed"), NoticeKind.RESULT),
        (versus(status=Status("over")), NoticeKind.RESULT),
        (solo(link="reconnecting"), NoticeKind.RECONNECTING),
        (solo(stalled=True), NoticeKind.STALLED),
        (solo(link="closed"), NoticeKind.CLOSED),
    ],
)
def test_each_notice_says_its_kind(view, kind):
    assert WORDING.notice(view, ACTIONS).kind == kind


def test_a_running_game_has_no_notice():
    assert WORDING.notice(solo(), ACTIONS) is None


def test_an_action_without_a_key_gets_no_hint():
    notice = WORDING.notice(solo(status=Status("paused", "player")), ACTIONS)
    assert notice.hints == (Hint(("p",), "resume"), Hint(("q",), "quit"))


def test_a_result_says_whom_a_rematch_waits_for_and_who_has_gone_since():
    match = Match(names=("ann", "bob", "cat"), wins=(2, 0, 0), winner=1, rematch=(1,))
    rivals = {2: Rival(2, "bob"), 3: Rival(3)}
    view = versus(boards=3, status=Status("over"), match=match, rivals=rivals)
    assert ending_notice(view, ()).lines[1:] == (
        "Ready for a rematch: ann",
        "Waiting for bob.",
        "cat left after the match.",
    )
