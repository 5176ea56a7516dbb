import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, suppress_health_check=[HealthCheck.too_slow], deadline=None, database=None
)
settings.register_profile("long", deadline=None, database=None, max_examples=1500)  # For `make soak`.
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public test audio and feeds, which is not part of this repository."""
    folder = Path(os.environ.get("NEWSCOMM_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"no test data at {folder}; set NEWSCOMM_TEST_DATA")
    return folder
