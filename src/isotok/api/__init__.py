"""What `Tokenizer` and `Encoding` are made of: everything between them and the engine."""
