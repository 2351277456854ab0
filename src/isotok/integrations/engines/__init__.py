"""What the plugin adds inside vLLM and SGLang, beyond the patch of transformers."""
