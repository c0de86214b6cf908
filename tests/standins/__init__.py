"""Loopback servers that the real SDKs talk to in place of Discord and Slack."""
