"""An HTTP server with vLLM's tokenize API and a playground page. Needs `isotok[serve]`."""
