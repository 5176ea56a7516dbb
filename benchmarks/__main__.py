"""Run each named benchmark, even after one has missed a target."""

import subprocess
import sys

missed = [
    name for name in sys.argv[1:] if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode
]
sys.exit(f"Missed a target: {', '.join(missed)}" if missed else 0)
