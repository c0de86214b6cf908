"""Unbraid on Slack, through Bolt and Socket Mode."""
