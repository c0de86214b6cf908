"""The max-entropy ranker behind `standard` and `semantic`."""
