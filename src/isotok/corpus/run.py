"""Takes a job from its last checkpoint to finished files in the workspace."""

from collections.abc import Generator
from contextlib import ExitStack, closing
from typing import NamedTuple

from isotok.corpus.destination import Destination
from isotok.corpus.encoded import BlockEncoder
from isotok.corpus.inputs import Input
from isotok.corpus.ledger import Ledger
from isotok.corpus.local import run_here, run_reading_here
from isotok.corpus.manifest import Manifest, with_results
from isotok.corpus.progress import with_progress
from isotok.corpus.recorder import Milestone, Recorder
from isotok.corpus.records import BLOCK_BYTES
from isotok.corpus.shards import Shard, plan_shards
from isotok.corpus.stored import read_frames
from isotok.corpus.tasks import BEFORE_ALL, BlockNumber, BlockResult, works_of
from isotok.corpus.writing import Output
from isotok.corpus.writing.formats import OutputShape


class JobRun(NamedTuple):
    job: Manifest
    sources: list[Input]
    encoder: BlockEncoder
    layout: OutputShape
    destination: Destination
    threads: int
    scheduler: str | None
    shows_progress: bool

    def write(self, shard_bytes: int) -> None:
        space, options = self.destination.workspace, self.job["options"]
        reading, resumed = self.encoder.options.reading, self._last_checkpoint()
        done = resumed.place if resumed else BEFORE_ALL
        shards = plan_shards(self.sources, shard_bytes, bool(reading.separator))
        tallies = resumed.tallies if resumed else []
        ledger = Ledger(self.sources, reading, options["skip_bad"], tallies)
        with ExitStack() as stack:
            outputs = []
            for number, paths in enumerate(self.destination.drafts):
                state = resumed.outputs[number] if resumed else None
                output = Output(paths, self.layout, state, self.threads)
                outputs.append(stack.enter_context(closing(output)))
            limits = options.get("validation"), self.layout.most_tokens, shard_bytes
            recorder = Recorder(space, ledger, outputs, resumed, *limits)
            stack.callback(recorder.close)
            left = [shard for shard in shards if shard.spans[-1].key >= done[:2]]
            steps = stack.enter_context(closing(self._steps(left, done, stack)))
            if self.shows_progress:
                total = sum(shard.size for shard in shards)
                spans = (span for shard in left for span in shard.spans)
                to_do = sum(span.size for span in spans if span.key >= done[:2])
                has_total = all(source.size is not None for source in self.sources)
                shown = with_progress(steps, total if has_total else None, total - to_do)
                steps = stack.enter_context(closing(shown))
            for step in steps:
                recorder.add(step)
            recorder.finish()
        space.save_manifest(with_results(self.job, tallies, outputs, self.destination.sizes()))

    def _last_checkpoint(self) -> Milestone | None:
        """One that is damaged, or ahead of the files, means starting again."""
        path = self.destination.workspace.checkpoint
        try:
            with path.open("rb") as file:
                (checkpoint,) = read_frames(file, Milestone)
            for drafts, state in zip(self.destination.drafts, checkpoint.outputs, strict=True):
                sizes = zip(drafts, state.sizes, strict=True)
                if any(draft.stat().st_size < size for draft, size in sizes):
                    raise ValueError
        except (FileNotFoundError, ValueError):
            path.unlink(missing_ok=True)
            return None
        return checkpoint

    def _steps(
        self, shards: list[Shard], done: BlockNumber, stack: ExitStack
    ) -> Generator[BlockResult, None, None]:
        encoder = self.encoder
        if self.layout.chat and (self.scheduler or self.threads > 1):
            from isotok.corpus.processes import InProcesses

            is_small = sum(source.size or BLOCK_BYTES for source in self.sources) < BLOCK_BYTES // 8
            expected = 0 if self.scheduler or is_small else self.threads
            encoder = stack.enter_context(closing(InProcesses(encoder, expected)))
        if self.scheduler:
            from isotok.corpus.cluster import run_on_cluster

            part_of = self.destination.workspace.part
            return run_on_cluster(self.scheduler, encoder, shards, part_of)
        is_streamed = any(source.version is None for source in self.sources)
        run = run_reading_here if is_streamed else run_here
        return run(self.threads, (works_of(shard, encoder, done) for shard in shards))
