"""Turns a text data set into training files, on one machine or a cluster.

`job` finds the `inputs` and plans `shards`. A task (`tasks`) reads a shard in blocks (`readers`),
encodes them (`documents`) and leaves a part in the `workspace`, which joins the parts in order.
`outputs` makes the finished files of that, and `manifest` describes them.
"""

from isotok.extras import needs_extra

with needs_extra("corpus", "isotok.corpus"):
    from isotok.corpus.job import tokenize_corpus
    from isotok.corpus.manifest import read_manifest
    from isotok.corpus.records import BadRecordError

__all__ = ["BadRecordError", "read_manifest", "tokenize_corpus"]
