"""`kbox rank`."""

from typing import Annotated

import typer

from kbox_lite.cli.options import Format, HomeOption, KbOption, open_graph
from kbox_lite.cli.output import chosen, printable, say, write_records, write_table


def rank(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE]...", help="Text files, folders or JSON Lines. Default: stdin."),
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many facts for each document.")] = 10,
    kb: KbOption = None,
    format: Annotated[
        Format | None,
        typer.Option(case_sensitive=False, help="Default: a table on a terminal, else JSON Lines."),
    ] = None,
    home: HomeOption = None,
) -> None:
    """Rank the background facts that a document takes for granted."""
    from kbox_lite.documents import read_documents
    from ranker import Ranker

    format = chosen(format, piped=Format.JSONL)
    with open_graph(home, kb) as graph:
        ranker = Ranker(graph)
        rankings = ((document.id, ranker.rank(document.text, top)) for document in read_documents(files or ["-"]))
        if format in (Format.JSON, Format.JSONL):
            write_records(({"id": id, "facts": facts} for id, facts in rankings), format, (), list)
            return
        for number, (id, facts) in enumerate(rankings):
            if not facts:
                say(f"{id}: no facts, as it names nothing that the installed graphs know.")
            elif format is Format.TSV:
                rows = [(id, fact.subject, fact.predicate, fact.object, fact.score, fact.source) for fact in facts]
                write_records(rows, format, (), list)
            else:
                print("\n" * bool(number) + printable(str(id)))
                write_table(
                    ("score", "subject", "predicate", "object", "source"),
                    [(f.score, f.subject_label, f.predicate_label, f.object_label, f.source) for f in facts],
                )
