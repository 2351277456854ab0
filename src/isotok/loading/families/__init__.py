"""What transformers' tokenizer classes add to a vocabulary: stages, ends and token names."""
