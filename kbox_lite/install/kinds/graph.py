"""A graph, from RDF in any syntax and from spreadsheets."""

from itertools import count

from kbox_lite.install.fetch.archives import Member
from kbox_lite.install.intake import Intake
from kbox_lite.install.kinds.spreadsheets.graph import Spreadsheets
from kbox_lite.install.kinds.spreadsheets.shapes import is_table
from kbox_lite.install.load import Loader
from kbox_lite.install.parse.rdf import read_rdf
from kbox_lite.install.parse.syntaxes import syntax_of


def load(intake: Intake, loader: Loader) -> None:
    numbers = count()
    sheets = Spreadsheets(intake.plan.name, intake.plan.columns, intake.bench.scratch, intake.faults, intake.progress)
    # A table that only came along with RDF is taken to be about it, as a list of checksums is.
    came_along: list[str] = []

    def take(member: Member) -> bool:
        if is_table(member):
            if member.named:
                sheets.add(member)
            else:
                came_along.append(member.name)
        elif syntax := syntax_of(member.name, member.stream.peek(), member.named):
            for block in read_rdf(member, syntax, next(numbers), intake.faults, loader.offer):
                loader.add(block)
        else:
            return False
        return True

    def take_if_came_along(member: Member) -> bool:
        if not member.named and is_table(member):
            sheets.add(member)
        return True

    intake.read(take)
    if next(numbers):
        for name in came_along:
            intake.progress.note(f"Skipped {name}, a table among RDF: to install it too, name it with --from")
    elif came_along:
        intake.read(take_if_came_along)
    for block in sheets.triples(intake.bench):
        loader.add(block)
