import os

from hypothesis import HealthCheck, settings

# For the workers and all that they start. Two workers fill two cores, so BLAS threads would only
# spin, and each of dozens of servers would otherwise compile the whole source again.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
