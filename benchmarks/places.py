"""Where benchmarks find their data and keep what they build."""

import os
from pathlib import Path

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("NEWSCOMM_TEST_DATA", ROOT.parent / "shared" / "data"))
TOOLS = DATA.parent / "tools"
BUILD = ROOT / "build"
