import os

from hypothesis import HealthCheck, settings

# Each test says which toolchain it means.
for variable in ("CC", "CXX", "FC"):
    os.environ.pop(variable, None)

COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=60, derandomize=True, **COMMON)
settings.register_profile("long", max_examples=20_000, **COMMON)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))
