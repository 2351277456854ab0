"""Reads the bodies of OpenAI's and Anthropic's requests as vLLM does."""
