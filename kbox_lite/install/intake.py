"""An install's files, and all that a kind of dataset needs to take them in."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from kbox_lite.errors import InputError
from kbox_lite.install.fetch.archives import Member
from kbox_lite.install.fetch.growing_file import Arrival
from kbox_lite.install.fetch.workbooks import read_members_or_sheets
from kbox_lite.install.pack import is_pack
from kbox_lite.install.parse.rejects import Faults
from kbox_lite.install.plan import Plan
from kbox_lite.progress import Progress
from kbox_lite.storage.manifest import Counts
from kbox_lite.storage.workbench import Workbench
from kbox_lite.system.streams import is_notice, suffix


class Intake(NamedTuple):
    plan: Plan
    files: Sequence[Arrival]
    folder: Path
    bench: Workbench
    counts: Counts
    faults: Faults
    progress: Progress

    def read(self, take: Callable[[Member], bool]) -> None:
        """Offers each file, out of its archives. `take` says whether it was data."""

        def take_or_skip(member: Member) -> None:
            if not take(member):
                self.progress.note(f"Skipped {member.name}, which is not named as {self.plan.kind} data")

        for file in self.files:
            if file.input.named and is_pack(file):
                raise InputError(f"{file.input.name} is a pack, which is a whole dataset: install it alone")
            with self.progress.step(f"Reading {file.input.name}") as report:
                read_members_or_sheets(file, report, take_or_skip)

    def read_named(self, suffixes: Sequence[str], take: Callable[[Member], None]) -> None:
        """The files that the user named, and of those that came along, the ones with such an ending."""

        def take_if_named(member: Member) -> bool:
            if is_data := member.named or (suffix(member.name) in suffixes and not is_notice(member.name)):
                take(member)
            return is_data

        self.read(take_if_named)
