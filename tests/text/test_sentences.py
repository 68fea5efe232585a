import pytest

from kbox_lite.text.sentences import sentences


@pytest.mark.parametrize(
    "parts",
    [
        ["We left at dawn.", "Łódź was grey.", "Şile was not.", "Москва came last.", "Ürümqi too."],
        ["Gen. Ross met Ż. Nowak and J. K. Lowe in the U.S. Senate on Jan. 5.", "40 came."],
        [
            "It ended with World War I.",
            "The mill closed.",
            "Acme Inc. Chairman Ross sold it to Bolt Ltd.",
            "It failed.",
        ],
        ["Lowe v. The Queen was heard by Dr. He at 5 p.m. örtlich."],
    ],
)
def test_a_sentence_ends_before_any_capital_but_not_after_an_abbreviation(parts):
    assert sentences(" ".join(parts)) == parts
