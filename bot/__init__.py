"""The platform-neutral bot: configuration, the live pipeline, tagging, access rules and commands."""
