"""The workbench's pages and the REST API. Only the modules that serve requests import FastAPI."""
