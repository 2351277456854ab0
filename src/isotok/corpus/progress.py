"""A bar with the rate and the time left."""

from collections.abc import Generator, Iterator

from isotok.corpus.tasks import BlockResult


def with_progress(
    steps: Iterator[BlockResult], total: int | None, done: int
) -> Generator[BlockResult, None, None]:
    """Counts the inputs' bytes. Without a total, as for a pipe, it counts those of the text."""
    from tqdm import tqdm

    with tqdm(total=total, initial=done, unit="B", unit_scale=True, smoothing=0.05) as bar:
        for step in steps:
            yield step
            bar.update(step.size if total else step.encoded.text_bytes if step.encoded else 0)
        bar.update(total - bar.n if total else 0)
