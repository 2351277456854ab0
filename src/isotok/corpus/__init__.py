"""Turns a text data set into training files, on one machine or a cluster.

`job` has the inputs found (`finding`) and divided into `shards`. Threads (`local`) or a `cluster`
read those in blocks (`readers`) and encode them (`documents`, `conversations`). The `recorder`
takes the results in order, counts them in the `ledger`, and has their rows written (`writing`)
into the `workspace`. The `destination` moves the finished files out, with their `manifest`.
"""

from isotok.extras import needs_extra

with needs_extra("corpus", "isotok.corpus"):
    from isotok.corpus.job import tokenize_corpus
    from isotok.corpus.manifest import read_manifest
    from isotok.corpus.records import BadRecordError

__all__ = ["BadRecordError", "read_manifest", "tokenize_corpus"]
