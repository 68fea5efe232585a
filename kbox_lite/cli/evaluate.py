"""`kbox evaluate`."""

from typing import Annotated

import msgspec
import typer

from kbox_lite.cli.options import ColumnsOption, Format, FormatOption, HomeOption, KbOption, open_graph
from kbox_lite.cli.output import chosen, say, write_records
from kbox_lite.cli.score import MethodOption, ModelOption, load_model
from kbox_lite.cli.train import LabelsArgument, labels_in
from kbox_lite.errors import InputError

commands = typer.Typer(
    no_args_is_help=True, help="Measure the scorers, the linker or the ranker against people's judgements."
)


@commands.command()
def scores(
    files: LabelsArgument,
    columns: ColumnsOption = None,
    method: MethodOption = None,
    objective: Annotated[str | None, typer.Option(help="closest or within-2. Default: both.")] = None,
    model: ModelOption = None,
    cv: Annotated[bool, typer.Option("--cv", help="Cross-validate in 10 folds, grouped by subject.")] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="Chooses the folds.")] = 0,
    kb: KbOption = None,
    format: FormatOption = None,
    home: HomeOption = None,
) -> None:
    """Measure a scoring method against labels: ACC, ASD and TAU."""
    from scorers.evaluation import Result, evaluate

    with open_graph(home, kb) as graph:
        labels, trained = labels_in(files, columns), load_model(model, home)
        results = evaluate(graph, labels, method, objective=objective, model=trained, cv=cv, seed=seed)
    headings = [name.upper() if name in ("acc", "asd", "tau") else name for name in Result.__struct_fields__]
    write_records(results, chosen(format, piped=Format.TABLE), headings, msgspec.structs.astuple)
    if unmatched := results[0].unmatched:
        say(f"{unmatched:,} of {len(labels):,} judgements matched nothing: subjects that are not found get priors.")


@commands.command()
def ranking(
    judgements: Annotated[
        str, typer.Argument(help="Rows of document, subject, predicate, object and grade; or qrels.")
    ],
    run: Annotated[str, typer.Argument(help="The output of `kbox rank`, as JSON Lines or TREC (- for stdin).")],
    columns: ColumnsOption = None,
    top: Annotated[int, typer.Option(min=1, help="The N of P@N and nDCG@N.")] = 10,
    format: FormatOption = None,
    home: HomeOption = None,
) -> None:
    """Measure a ranking against judgements: MAP, P@N and nDCG@N."""
    from ranker.evaluation.judgements import evaluate

    measures = evaluate(judgements, run, top, columns=columns, note=say)
    write_records([measures], chosen(format, piped=Format.TABLE), list(measures), lambda row: list(row.values()))


@commands.command()
def links(
    judgements: Annotated[str, typer.Argument(help='JSON Lines of {"id", "text", "mentions": [{"span", "iri"}]}.')],
    run: Annotated[
        str | None, typer.Argument(help="The output of `kbox link`, as JSON Lines (- for stdin). Default: link now.")
    ] = None,
    concepts: Annotated[bool, typer.Option("--concepts", help="Count words without a capital too.")] = False,
    kb: KbOption = None,
    format: FormatOption = None,
    home: HomeOption = None,
) -> None:
    """Measure links against judged mentions: precision, recall and F1."""
    from kbox_lite.linking.judgements import Measures, measure, read_judged, read_run
    from kbox_lite.linking.linker import Linker

    documents = read_judged(judgements)
    if run:
        made = read_run(run)
        if missing := [each.id for each in documents if str(each.id) not in made]:
            if len(missing) == len(documents):
                raise InputError(f"{run} has none of the judged documents, such as '{missing[0]}': check the ids")
            say(
                f"The run lacks {len(missing):,} of the judged documents, such as '{missing[0]}': they count as missed."
            )
    else:
        with open_graph(home, kb) as graph:
            linker = Linker(graph)
            made = {str(each.id): [(m.node, m.start, m.end) for m in linker.link(each.text)] for each in documents}
    measures = measure(documents, made, concepts=concepts)
    write_records([measures], chosen(format, piped=Format.TABLE), Measures.__struct_fields__, msgspec.structs.astuple)
