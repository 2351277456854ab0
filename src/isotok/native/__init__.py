"""Memory, UTF-8, threads and vector loops, with no knowledge of tokenizers."""
