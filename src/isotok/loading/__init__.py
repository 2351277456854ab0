"""Models as they are published: a folder or hub repository, its config and its chat templates."""
