"""Results in notebooks and in files."""

from datetime import UTC, date, datetime

import duckdb
import pytest
from support import DBR

COLUMNS = "?iri ?count ?share ?flag ?day ?moment ?mixed ?old"
TYPED = f"""SELECT {COLUMNS} {{ VALUES ({COLUMNS}) {{
    (dbr:Ulm 9007199254740993 1 true "1879-03-14"^^xsd:date
        "2020-01-01T12:00:00+02:00"^^xsd:dateTime 1 "-0044-03-15"^^xsd:date)
    (UNDEF UNDEF 0.5 UNDEF UNDEF UNDEF "é\\n"@fr "1066-10-14"^^xsd:date) }} }}"""
MOMENT = datetime(2020, 1, 1, 10, tzinfo=UTC)


def test_pandas_gets_typed_columns(demo):
    frame = demo.query(TYPED).to_pandas()
    assert list(map(str, frame.dtypes))[1:6] == ["Int64", "float64", "boolean", "datetime64[us]", "datetime64[us, UTC]"]
    assert list(frame.iloc[0]) == [DBR + "Ulm", 2**53 + 1, 1, True, datetime(1879, 3, 14), MOMENT, 1, "-0044-03-15"]
    assert list(frame.iloc[1].isna()) == [True, True, False, True, True, True, False, False]
    assert list(demo.query("SELECT ?a { FILTER(false) }").to_pandas().columns) == ["a"]


def test_arrow_gets_typed_columns(demo):
    pytest.importorskip("pyarrow")
    first, second = (list(row.values()) for row in demo.query(TYPED).to_arrow().to_pylist())
    assert first == [DBR + "Ulm", 2**53 + 1, 1.0, True, date(1879, 3, 14), MOMENT, "1", "-0044-03-15"]
    assert second == [None, None, 0.5, None, None, None, "é\n", "1066-10-14"]
    assert demo.query("SELECT ?a { FILTER(false) }").to_arrow().column_names == ["a"]


def test_a_files_ending_chooses_its_format(demo_kbox, tmp_path):
    demo_kbox("sparql", TYPED, "-o", tmp_path / "rows.Parquet")
    rows = duckdb.read_parquet(str(tmp_path / "rows.Parquet")).project("count, day").fetchall()
    assert rows == [(2**53 + 1, date(1879, 3, 14)), (None, None)]
    assert not demo_kbox("sparql", "DESCRIBE dbr:Ulm", "-o", tmp_path / "ulm.ttl").stdout
    written = (tmp_path / "ulm.ttl").read_text("utf-8")
    assert "choose table, tsv" in demo_kbox.fails("sparql", TYPED, "-o", tmp_path / "ulm.ttl")
    assert (tmp_path / "ulm.ttl").read_text("utf-8") == written != ""
    assert "give --format" in demo_kbox.fails("sparql", TYPED, "-o", tmp_path / "rows.xyz")
    assert not list(tmp_path.glob(".*"))


def test_rows_display_as_a_table_and_are_not_used_up(demo):
    rows = demo.query(
        f'SELECT * {{ VALUES ?n {{ {" ".join(map(str, range(30)))} }} BIND("<b>" AS ?text) }} ORDER BY ?n'
    )
    assert repr(rows).splitlines()[:2] == ["n   text", "0   <b>"]
    assert "<td>19</td><td>&lt;b&gt;</td></tr><tr><td>…" in rows._repr_html_()
    assert len(list(rows)) == 30
