import pytest
from hypothesis import HealthCheck, settings

from isotok.errors import SpecError
from isotok.regex.oniguruma import REQUIREMENT

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Where Oniguruma has no wheel, a test with a pattern that needs it is skipped."""
    try:
        return (yield)
    except SpecError as error:
        if REQUIREMENT not in error.cause:
            raise
    pytest.skip(f"needs {REQUIREMENT}")
