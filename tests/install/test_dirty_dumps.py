import json
import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Literal, NamedNode, Triple
from support import EX, ntriples, snapshot, triples, turtle

from kbox_lite import KBoxError
from kbox_lite.install.parse.repair import mend

LANG_STRING = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#langString>"


def between_good_lines(line):
    return ntriples(1) + (line if isinstance(line, bytes) else line.encode()) + b"\n" + ntriples(1, 1)


def rejects(dataset):
    return [json.loads(line) for line in (dataset.path / "rejects.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("ending", ["nt", "ttl"])
@pytest.mark.parametrize(
    ("written", "stored"),
    [
        (f'"Swede"^^{LANG_STRING}', "Swede"),
        ('"\\uD83D\\uDE00 \\\\uD83D"', "😀 \\uD83D"),
        ('"colour"@en_GB', "colour"),
        (f'<{EX}The_"Big"_`Hill`>', EX + "The_%22Big%22_%60Hill%60"),
        (f"<{EX}a b\\c|{{d}}[e]^>", EX + "a%20b%5Cc%7C%7Bd%7D%5Be%5D%5E"),
        (f"<{EX}a#b#c>", EX + "a#b%23c"),
        (f"<{EX}100%_é%41>", EX + "100%25_é%41"),
        (f"<{EX}\ue123\ufffd\\u0022>", EX + "%EE%84%A3%EF%BF%BD%22"),
    ],
)
def test_a_fault_with_one_meaning_is_mended(box, write, ending, written, stored):
    dataset = box.install("mine", write(f"a.{ending}", between_good_lines(f"<{EX}s> <{EX}q> {written} .")))
    assert (EX + "s", EX + "q", stored) in triples(box, "mine")
    counts = dataset.manifest.counts
    assert (counts.triples, counts.repaired_lines, counts.rejected_lines) == (3, 1, 0)


@pytest.mark.parametrize("ending", ["nt", "ttl"])
@pytest.mark.parametrize(
    "line",
    [
        f"<{EX}s> <{EX}p> <{EX}o .",
        f'<{EX}s> <{EX}p> "unclosed, ',
        f"<{EX}s> <{EX}p> <{EX}o>",
        f'<{EX}s> <{EX}p> "\\uD83D" .',
        f'<{EX}s> <{EX}p> "caf\xe9" .'.encode("latin-1"),
    ],
)
def test_any_other_bad_line_is_kept_aside_and_costs_no_neighbour(box, write, ending, line):
    dataset = box.install("mine", write(f"a.{ending}", between_good_lines(line)))
    assert {value for _, _, value in triples(box, "mine")} == {"value 0", "value 1"}
    (reject,) = rejects(dataset)
    assert (reject["file"], reject["line"]) == (f"a.{ending}", 2)
    assert reject["reason"]
    assert reject["text"].startswith(f"<{EX}s>")


def test_counts_are_reported_at_the_end_and_in_info(kbox, write):
    path = write("a.nt", ntriples(3) + f'<{EX}a b> <{EX}p> "x" .\nnonsense\n'.encode())
    assert "Lines mended: 1. Lines rejected: 1, kept in" in kbox("install", "mine", "--from", path).stderr
    assert "1 mended, 1 rejected" in kbox("info", "mine").stdout


def test_strict_stops_at_the_first_fault(kbox, box, write):
    path = write("a.nt", between_good_lines(f'<{EX}a b> <{EX}p> "x" .'))
    assert "a.nt, line 2" in kbox.fails("install", "mine", "--from", path, "--strict")
    assert not snapshot(box)


@pytest.mark.parametrize("statement", [":a :p :b ;\n  :q ;\n  :r :c .", ':a :p """never closed .', "@prefix x <y> ."])
def test_turtle_that_cannot_be_resumed_fails_with_the_place(box, write, statement):
    text = f"@prefix : <{EX}> .\n:x :y :z .\n{statement}\n:x :y :w .\n"
    with pytest.raises(KBoxError, match=r"a\.ttl, line [34] is not valid Turtle"):
        box.install("mine", write("a.ttl", text))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("ending", ["nt", "ttl"])
def test_damaging_random_lines_never_costs_a_good_one(box, write, monkeypatch, ending, seed):
    monkeypatch.setattr("kbox_lite.install.parse.blocks.BLOCK_BYTES", 2000)
    chance = random.Random(seed)
    template = f'<{EX}s{{0}}> <{EX}p> "a, b; {{0}}" .' if ending == "nt" else ':s{0}\t:p\t"a, b; {0}"@en\t.'
    lines, good = [], set()
    for number in range(600):
        line = template.format(number).encode()
        if chance.random() < 0.15:
            at = chance.randrange(1, len(line))
            junk = bytes([chance.choice(b"<>\"\\ \xff\x00#.;,[(@'")])
            line = chance.choice([line[:at], line[at:], line[:at] + junk + line[at:], line[:at] + line[at + 1 :]])
        else:
            good.add((f"{EX}s{number}", EX + "p", f"a, b; {number}"))
        lines.append(line)
    header = turtle("").encode() if ending == "ttl" else b""
    box.install("mine", write(f"a.{ending}", header + b"\n".join(lines)))
    assert good <= triples(box, "mine")


def test_mending_touches_only_the_fault(box, write):
    text = ''':a :p """One.\n<a b>.\n""" .\n:b :p 'a < b and c > d' ;\n  :q "x"@en_GB . # <c d>\n'''
    box.install("mine", write("a.ttl", turtle(text)))
    assert {value for _, _, value in triples(box, "mine")} == {"One.\n<a b>.\n", "a < b and c > d", "x"}


@pytest.mark.parametrize("ending", ["nt", "ttl"])
@pytest.mark.parametrize("share", [0.01, 0.8])
def test_each_mended_line_is_counted_once_and_rejects_keep_their_order(box, write, monkeypatch, ending, share):
    monkeypatch.setattr("kbox_lite.install.parse.blocks.BLOCK_BYTES", 3000)
    chance = random.Random(0)
    sound, spaced, cut = f'<{EX}\\u00e9{{}}> <{EX}p> "a <b c>" .', f'<{EX}a {{}}> <{EX}p> "x"@en_GB .', f"<{EX}s{{}}"
    plain = f'<{EX}s{{}}> <{EX}p> "x" .'
    lines = chance.choices([plain, sound, spaced, cut], [1 - share, 0.005, share, 0.005], k=2000)
    dataset = box.install("mine", write(f"a.{ending}", "\n".join(line.format(n) for n, line in enumerate(lines))))
    counts = dataset.manifest.counts
    assert (counts.triples, counts.repaired_lines) == (len(lines) - lines.count(cut), lines.count(spaced))
    assert [reject["line"] for reject in rejects(dataset)] == [n for n, line in enumerate(lines, 1) if line == cut]


@given(st.text('ab/#?%4 \\"<>\xa0\u3000\ue123é😀[]', max_size=12), st.text(max_size=12))
def test_mending_leaves_a_valid_line_as_it_is(path, text):
    with suppress(ValueError):
        line = f"{Triple(NamedNode(EX + path), NamedNode(EX), Literal(text, language='en-gb'))} .\n".encode()
        assert mend(line) == line


def test_a_comment_in_another_encoding_costs_no_name(box, write):
    box.install("mine", write("a.nt", f'<{EX}Paris> <{EX}p> "v" . # caf\xe9\n'.encode("latin-1")))
    assert box.open("mine").lookup("Paris")[0].iri == EX + "Paris"
