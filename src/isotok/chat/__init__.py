"""Chat templates: from messages to text, and from that text to ids."""
