"""Formulas, set against Python's own reading of the same text."""

from hypothesis import given
from hypothesis import strategies as st

from mushbridge.dice.custom import formula

HITS = list(range(-3, 12))


def compounds(part):
    test = st.sampled_from(["<", "<=", "==", "!=", ">", ">="])
    return st.one_of(
        st.builds("({}{}{})".format, part, st.sampled_from("+-*") | test, part),
        st.builds("({}{}{}{}{})".format, part, test, part, test, part),
        st.builds("({}{}{}{}{}{}{})".format, part, test, part, test, part, test, part),
        st.builds("min({},{})".format, part, part),
    )


@given(st.recursive(st.sampled_from(["hits", "pool", "0", "1", "9"]), compounds, max_leaves=12))
def test_a_formula_means_what_it_would_in_python(text):
    read = formula.read(text, ["hits", "pool"])
    expected = [eval(text, {"hits": hits, "pool": 4}) for hits in HITS]
    assert formula.column(read, {"hits": HITS, "pool": 4}, len(HITS)) == expected
    assert formula.largest(read, {"hits": 11, "pool": 4}) >= max(map(abs, expected))
    assert formula.names_in(read) == {name for name in ("hits", "pool") if name in text}


def test_a_chain_inside_a_chain_is_worked_out_once():
    class Counting(dict):
        looks = 0

        def __getitem__(self, name):
            self.looks += 1
            return super().__getitem__(name)

    read, values = formula.read("0<(" * 12 + "hits" + ")<9" * 12, ["hits"]), Counting(hits=HITS)
    assert formula.value(read, values) == [0 < hits < 9 for hits in HITS]
    # Each chain is two tests and an "and".
    assert (values.looks, formula.steps(read)) == (1, 36)
