"""Counts what each input comes to, and decides when bad records stop the job."""

from collections.abc import Sequence

import msgspec

from isotok.corpus.inputs import Input
from isotok.corpus.records import BINARY, BadRecordError, Fault, Reading

# After a bad record the job reads on up to so many, to tell it from a file of another shape.
_SAMPLE = 1000


class InputCounts(msgspec.Struct, array_like=True):
    lines: int = 0
    documents: int = 0
    tokens: int = 0
    text_bytes: int = 0
    # With lines that count from the start of the file, in this unit.
    faults: list[Fault] = []
    unit: str = "line"

    @property
    def is_mostly_bad(self) -> bool:
        return len(self.faults) > self.documents


class Ledger:
    """Takes the inputs in order. Its verdicts do not depend on how they were divided."""

    def __init__(
        self, sources: Sequence[Input], reading: Reading, skip_bad: bool, tallies: list[InputCounts]
    ) -> None:
        self.sources, self.skip_bad, self.tallies = sources, skip_bad, tallies
        # A file that is one document is a record of the whole job.
        self.single = {
            number
            for number, source in enumerate(sources)
            if source.format == "text" and not reading.separator
        }

    def turn_to(self, number: int) -> InputCounts:
        """The tally of an input. Those before it have ended."""
        while len(self.tallies) <= number:
            self._judge_last(has_ended=True)
            self.tallies.append(InputCounts())
        return self.tallies[number]

    def add_lines(self, lines: int, faults: list[Fault], unit: str) -> None:
        """For a block of the current input, once its documents have been counted."""
        tally = self.tallies[-1]
        tally.faults += (Fault(tally.lines + line, cause) for line, cause in faults)
        tally.lines, tally.unit = tally.lines + lines, unit
        self._judge_last(has_ended=False)

    def may_skip(self, number: int) -> bool:
        """Among source code, a file that gives no document is no text."""
        is_no_text = self.sources[number].may_be_binary and not self.tallies[number].documents
        return self.skip_bad or is_no_text

    @property
    def is_about_to_stop(self) -> bool:
        return bool(self.tallies[-1].faults) and not self.may_skip(len(self.tallies) - 1)

    def _judge_last(self, has_ended: bool) -> None:
        if not self.tallies or not self.tallies[-1].faults:
            return
        number, tally = len(self.tallies) - 1, self.tallies[-1]
        records = tally.documents + len(tally.faults)
        is_single = number in self.single
        if self.is_about_to_stop and (has_ended or is_single or records >= _SAMPLE):
            is_good = len(self.single) > 1 if is_single else not tally.is_mostly_bad
            if is_good:
                raise self._error(number, "--skip-bad goes on without it")
            remark = f"{len(tally.faults):,} of the first {records:,} records are bad"
            raise self._error(number, remark if records > 1 else "")
        is_no_text = self.sources[number].may_be_binary and not tally.documents
        if has_ended and tally.is_mostly_bad and not is_single and not is_no_text:
            remark = f"{len(tally.faults):,} of its {records:,} records are bad, too many to skip"
            raise self._error(number, remark)

    def close(self) -> None:
        self.turn_to(len(self.sources) - 1)
        self._judge_last(has_ended=True)
        good = sum(self.tallies[number].documents for number in self.single)
        bad = [
            number
            for number in sorted(self.single)
            if any(fault.cause != BINARY for fault in self.tallies[number].faults)
        ]
        if len(bad) > good:
            remark = f"{len(bad):,} of {len(bad) + good:,} text files are bad, too many to skip"
            raise self._error(bad[0], remark)
        if not any(tally.documents for tally in self.tallies):
            others = f" or the {len(self.sources) - 1:,} other inputs" * (len(self.sources) > 1)
            raise ValueError(f"found no document in {self.sources[0].name}{others}")

    def _error(self, number: int, remark: str) -> BadRecordError:
        tally = self.tallies[number]
        return BadRecordError(self.sources[number].name, *tally.faults[0], tally.unit, remark)
