from core.errors import unknown_name


def test_the_nearest_name_is_suggested_whatever_its_case():
    error = unknown_name("register", "colubg", ["COLUBK", "GRP0"])
    assert str(error) == "There is no register called 'colubg'; did you mean 'COLUBK'?"


def test_a_short_list_is_offered_when_nothing_is_near():
    assert str(unknown_name("kind", "x", ["effect", "dataflow"])).endswith("effect, dataflow.")
    assert str(unknown_name("cell", "x", map(str, range(128)))) == "There is no cell called 'x'."
