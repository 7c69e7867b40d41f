from rankcut.text.hints import did_you_mean


def test_every_choice_is_listed():
    names = [f"column {number}" for number in range(60)]
    hint = did_you_mean("auc", names)
    assert [name for name in names if repr(name) not in hint] == []


def test_a_near_name_is_offered_alone():
    assert did_you_mean("REGOIN", ["score", "Region"]) == "Did you mean 'Region'?"


def test_among_thousands_the_nearest_are_named():
    hint = did_you_mean("scores for march", [*(f"x{number}" for number in range(3000)), "march"])
    assert hint.startswith("Of the 3,001 choices, the nearest are 'march'") and len(hint) < 200
