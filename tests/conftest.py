import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, suppress_health_check=[HealthCheck.too_slow], deadline=None, database=None
)
settings.register_profile("long", deadline=None, database=None, max_examples=1500)  # For `make soak`.
settings.load_profile("seeded")

DATA = Path(os.environ.get("NEWSCOMM_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data():
    """The folder of public test audio and feeds, which is not part of this repository."""
    if not DATA.is_dir():
        pytest.skip(f"no test data at {DATA}; set NEWSCOMM_TEST_DATA")
    return DATA


@pytest.fixture(scope="session")
def generated():
    """The folder of generated speech, for a test that any speech will do for."""
    from tests.speech import generated_folder  # Late: the box's tests also run without the server.

    return generated_folder()


@pytest.fixture(scope="session")
def real_or_generated(request):
    """Given a name in each folder, return the real recording if there is test data, else its stand-in."""
    if DATA.is_dir():
        return lambda real, stand_in: DATA / real
    folder = request.getfixturevalue("generated")
    return lambda real, stand_in: folder / stand_in
