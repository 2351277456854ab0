"""The exact results of Hugging Face `tokenizers`, much faster."""
