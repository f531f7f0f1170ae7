import os

from hypothesis import HealthCheck, settings

# Set before Numba is imported, and inherited by every command that a test starts.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
os.environ["MPLBACKEND"] = "agg"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
