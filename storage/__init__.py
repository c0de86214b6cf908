"""SQLite persistence: schema, migrations, queries and full-text search."""
