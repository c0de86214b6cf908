"""Unbraid on Discord, through discord.py."""
