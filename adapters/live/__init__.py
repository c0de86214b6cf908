"""The process that runs the Discord and Slack adapters, and what the two have in common."""
