"""Files of word vectors."""

import gzip
import io
import pickle
import struct
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import zipped

from kbox_lite import KBoxError
from kbox_lite.install.kinds.word2vec import read_batches
from kbox_lite.system.streams import buffered


def read(content):
    batches = read_batches(buffered(io.BytesIO(content)), "a.vec")
    return [pair for words, matrix in batches for pair in zip(words, matrix.tolist(), strict=True)]


@given(
    st.lists(st.sampled_from(["oak", "#", '"', "7", "é\xa0b", ". . .", "red oak", "apollo 13", "Web 2.0"]), max_size=6),
    st.integers(2, 5),
    st.booleans(),
    st.sampled_from([" ", "\t", "  "]),
    st.sampled_from(["\n", " \n", "\r\n", "\n\n"]),
    st.sampled_from(["", "\ufeff"]),
)
def test_text_reads_as_it_was_written(words, dimensions, has_header, gap, end, mark):
    words = ["the"] * 7 + words
    rows = np.random.default_rng(0).normal(size=(len(words), dimensions)).astype("f4").tolist()
    lines = [gap.join([word, *map(str, row)]) for word, row in zip(words, rows, strict=True)]
    text = mark + end.join([f"{len(words)} {dimensions}"] * has_header + lines)
    assert read(text.encode()) == list(zip(words, rows, strict=True))


@pytest.mark.parametrize("end", [b"", b"\n"])
def test_binary_reads_as_it_was_written(end):
    matrix = np.random.default_rng(0).normal(size=(3000, 100)).astype("<f4")
    content = b"3000 100\n" + b"".join(f"é{n} ".encode() + row.tobytes() + end for n, row in enumerate(matrix))
    assert read(content) == [(f"é{n}", row) for n, row in enumerate(matrix.tolist())]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"2 2\noak 1 2\n\nelm 1\n", "line 4: expected a word and 2 numbers"),
        (b"2 2\noak 0,5 0,25\nelm 1 2\n", "line 2:"),
        (b"2 2\noak 1 2\nelm 0.5 0.25 0.75\n", "line 3:"),
        (b"oak 1 2\nelm nan 2\nash 1 2\n", "line 2:"),
        (b"oak 1 2\nelm 1e99 2\n", "line 2:"),
        (b"1 2\noak 1 2\nelm 3 4\n", "has 2 vectors, but its first line says 1"),
        (b"2 2\noak " + struct.pack("<2f", 1, 2) + b"elm \0\0", "cut short after 1 vectors"),
        (b"1 2\noak " + struct.pack("<2f", 1, float("nan")), "vector 1:"),
        (bytes(range(256)), "neither UTF-8 text nor"),
    ],
)
def test_a_fault_is_named_with_its_place(content, cause):
    with pytest.raises(KBoxError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        ("a.bin", struct.pack("<3i", 793712314, 12, 100), "a fastText model.*\\.vec"),
        ("a.model", b"\x80\x04\x95" + bytes(8) + b"\x8c\x16gensim.models.word2vec", "a gensim model"),
        ("a.bin", gzip.compress(pickle.dumps({"oak": [1.0]})), "a Python pickle"),
        ("a.pt", b"PK\x03\x04" + bytes(26) + b"archive/data.pklFB", "a PyTorch file"),
        ("a.npz", zipped({"arr_0.npy": b"\x93NUMPY"}), "an archive of NumPy arrays"),
        ("a.bin", struct.pack("<q", 8) + b'{"a":{}}', "a safetensors file"),
    ],
)
def test_a_saved_model_is_named_for_what_it_is(box, write, name, content, what):
    with pytest.raises(KBoxError, match=f"{name} is {what}"):
        box.install("mine", write(name, content))


@pytest.mark.parametrize("header", ["", "2 3\n"])
def test_vectors_are_not_taken_for_prose(box, write, header):
    with pytest.raises(KBoxError, match=r"word vectors.*--kind vectors"):
        box.install("mine", write("a.txt", header + "oak 0.5 -1.25 3e-2\nelm 0.1 0.7 0.9\n"))


def test_without_gensim_only_training_is_lost(box, write, monkeypatch):
    for module in ("gensim", "gensim.models"):
        monkeypatch.setitem(sys.modules, module, None)
    path = write("a.vec", "3 2\nAnn Lee 3 4\npoet 0 2\npoet 2 0\n")
    assert box.install("mine", path).manifest.counts.vectors == 2
    (vectors,) = box.open().vectors
    assert (vectors.of_entities(["Ann Lee"]) @ vectors.of_phrases(["poet"]).T).item() == pytest.approx(0.8)
    box.install("prose", write("a.txt", "Ann wrote poems."))
    with pytest.raises(KBoxError, match="needs gensim"):
        box.embed("prose")
