import subprocess
import sys

import zoo


def test_every_conformance_case_passes():
    command = [sys.executable, zoo.shared_path("exact/cases.py"), "isotok"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert run.stdout.endswith(" passed, 0 failed\n")
