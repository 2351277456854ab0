"""The tokenizer in the header of a GGUF file, as llama.cpp runs it."""
