"""Run code as a user's own process would."""

import os
import subprocess
import sys

WITHOUT_PACKAGE = "import sys; sys.modules['layervote'] = None\n"


def run_python(*arguments, cwd, check=True, **environment):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {"OMP_NUM_THREADS": "1", "HF_MODULES_CACHE": str(cwd / "m")} | environment,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert not check or done.returncode == 0, done.stderr
    return done
