"""No decompressor loses data unseen."""

import bz2
import gzip
import io
import lzma
import random
from functools import partial

import indexed_bzip2
import pytest
from support import ntriples, tarred, zipped

from kbox_lite import KBoxError
from kbox_lite.install.fetch.archives import archive_entries
from kbox_lite.system.streams import open_input, read_text, zstd

PACKERS = {
    "gz": partial(gzip.compress, mtime=0),
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": partial(zstd.compress, options={zstd.CompressionParameter.checksum_flag: 1}),
}
each_packer = pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
FIRST, SECOND, THIRD = ntriples(2), ntriples(3, 2), ntriples(1, 5)


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :]


@each_packer
@pytest.mark.parametrize("padding", [0, 4, 100_000])
def test_padding_hides_no_stream(write, pack, padding):
    path = write("a", b"".join(pack(part) + bytes(padding) for part in (FIRST, b"", SECOND)))
    assert read_text(path).encode() == FIRST + SECOND


@each_packer
def test_padded_streams_install(box, write, pack):
    gap = b"" if pack is bz2.compress else bytes(8)  # the parallel reader refuses one, as bzip2 does
    path = write("a.nt", pack(FIRST) + gap + pack(SECOND) + bytes(8))
    assert box.install("mine", path).manifest.counts.triples == 5


@each_packer
def test_damage_anywhere_in_a_later_stream_is_an_error_or_harmless(write, pack):
    second = pack(SECOND)
    tails = [flipped(second, at) + pack(THIRD) for at in range(len(second))]
    for tail in tails + [second[:end] for end in range(1, len(second))]:
        try:
            assert read_text(write("a", pack(FIRST) + tail)).encode() == FIRST + SECOND + THIRD
        except KBoxError as error:
            assert "damaged" in str(error)


@each_packer
@pytest.mark.parametrize("wrap", [bytes, lambda data: tarred({"a.nt": data}), lambda data: zipped({"a.nt": data})])
def test_what_follows_the_first_stream_is_never_dropped_from_an_install(box, write, pack, wrap):
    for tail in (flipped(pack(SECOND), 1), flipped(pack(SECOND), 40), SECOND, bytes(2 << 20) + b"x"):
        with pytest.raises(KBoxError, match="damaged"):
            box.install("mine", write("a.nt", wrap(pack(FIRST) + tail)))


def test_a_bzip2_block_with_a_damaged_mark_is_not_passed_over(box, write):
    whole = bz2.compress(ntriples(6000), 1)
    with indexed_bzip2.open(io.BytesIO(whole), parallelization=2) as file:
        file.read()
        marks = sorted(file.block_offsets())[1:-1]
    assert len(marks) > 3
    damaged = [flipped(whole, bit // 8 + 2) for bit in marks]
    for content in [*damaged, bz2.compress(FIRST) + flipped(bz2.compress(SECOND), 5) + bz2.compress(THIRD)]:
        with pytest.raises(KBoxError, match="damaged"):
            box.install("mine", write("a.nt.bz2", content))


def test_a_zip_whose_list_hides_a_file_is_refused(box, write):
    whole = zipped({"a.nt": FIRST, "b.nt": SECOND})
    with pytest.raises(KBoxError, match="damaged"):
        box.install("mine", write("a.zip", flipped(whole, whole.index(b"PK\x01\x02") + 33)))


def test_joined_zip_files_are_refused(box, write):
    with pytest.raises(KBoxError, match="damaged"):
        box.install("mine", write("a.zip", zipped({"a.nt": FIRST}) + zipped({"b.nt": SECOND})))


@each_packer
@pytest.mark.parametrize("archive", [tarred, zipped])
def test_an_archive_is_read_across_streams(write, pack, archive):
    members = {"a": random.Random(0).randbytes(3000) * 500, "b": SECOND}
    whole = archive(members)
    with open_input(write("a", pack(whole[:100]) + pack(whole[100:]))) as stream:
        assert {name: file.read() for name, file in archive_entries(stream, "a")} == members


def test_damage_on_stdin_is_an_error(kbox, write):
    path = write("a", lzma.compress(b"Ann wrote poems. ") + flipped(lzma.compress(b"Bo sang songs."), 30))
    with path.open("rb") as file, kbox.start("extract", "-") as process:
        process.stdin.buffer.write(file.read())
        assert "standard input is damaged" in process.communicate()[1]
    assert process.returncode == 1
