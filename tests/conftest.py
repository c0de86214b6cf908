import os

from hypothesis import HealthCheck, settings

# Otherwise a test would leave a new key in the home folder.
os.environ["UNBRAID_ANONYMIZE_KEY"] = "test"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
