import json

import pytest

from tetris_suite.client import RoomInfo
from tetris_suite.core.rules.match_settings import SOLO, MatchSettings
from tetris_suite.screens.room_form import form_like, room_form


def fields(form, game):
    return {field.name: field for field in form.kinds[game].fields}


def values(field):
    return [choice.value for choice in field.choices]


def test_each_kind_of_game_has_the_fields_that_apply():
    form = room_form()
    assert {game: " ".join(fields(form, game)) for game in values(form.game)} == {
        "solo": "rules mode dig role",
        "none": "boards rules mode dig first-to role",
        "live": "rules mode dig first-to role",
        "turns": "rules mode first-to role",
    }


def test_a_kind_of_game_has_only_the_choices_that_it_allows():
    form = room_form(mode="sprint")
    assert values(fields(form, "solo")["role"]) == ["player", "chooser", "spectator"]
    assert values(fields(form, "live")["role"]) == ["player", "spectator"]
    assert fields(form, "live")["mode"].default == "sprint"
    assert values(fields(form, "turns")["mode"]) == ["marathon", "ultra"]
    assert fields(form, "turns")["mode"].default == "marathon"


@pytest.mark.parametrize("host", [SOLO, MatchSettings(boards=2, duel="turns")])
def test_every_choice_gives_its_kind_of_game_whatever_the_hosts_own_is(host):
    for game, kind in room_form().kinds.items():
        defaults = {field.name: field.default for field in kind.fields}
        for field in kind.fields:
            for value in values(field):
                answers = kind.settings | defaults | {field.name: value}
                match = host.updated(answers)
                match.check_mode(answers["mode"])
                assert game == (match.duel if match.boards > 1 else "solo")


def test_a_room_gives_the_defaults():
    form = form_like(RoomInfo("main", boards=4, first_to=150, rules="modern", mode="ultra"))
    assert form.game.default == "none"
    defaults = [field.default for field in form.kinds["none"].fields]
    assert defaults == ["4", "modern", "ultra", "10", "150", "player"]


def test_a_duels_one_round_is_not_the_default_of_other_matches():
    form = form_like(RoomInfo("main", boards=2, duel="turns", first_to=1))
    assert [fields(form, game)["first-to"].default for game in ("turns", "none")] == ["1", "2"]


def test_settings_that_we_do_not_know_give_the_usual_defaults():
    form = form_like(RoomInfo("main", boards=50, duel="odd", rules="odd", mode="odd"))
    assert form.game.default == "solo"
    assert [field.default for field in form.kinds["none"].fields[:3]] == [
        "8",
        "classic",
        "marathon",
    ]


def test_as_json_a_number_has_a_range_and_a_choice_has_its_sentence():
    data = json.loads(json.dumps(room_form().as_json()))
    rules, _, _, first_to, _ = data["kinds"]["live"]["fields"]
    assert data["kinds"]["live"]["settings"] == {"duel": "live"}
    assert (first_to["min"], first_to["max"], first_to["isOptional"]) == (1, 99, True)
    assert rules["choices"][1].keys() == {"value", "label", "about"}
