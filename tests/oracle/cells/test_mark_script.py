"""examples/class/mark.sh, on a class whose files have awkward names."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest
from effort import IS_THOROUGH
from problems import ROOT


@pytest.mark.skipif(not IS_THOROUGH, reason="it starts many processes; set WHOLE_CLASS")
def test_any_executable_and_names_that_stay_text(write, tmp_path):
    write("1 1 1  1  1  1  0", "problems/1.in")
    for name, answer in ('=SUM(1,"2") it\'s', 0), ("007", 5):
        write(f"#!/bin/sh\necho {answer}\n", f"class/{name}").chmod(0o755)
    write("not a program", "class/Zoë.txt")
    layout = "K M T start transition emission observations"
    command = ["sh", ROOT / "examples/class/mark.sh", "class", "problems", "--format", layout, "--tasks", "path"]
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    marks = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=True).stdout
    rows = {row["student"]: row["accepted"] for row in csv.DictReader(marks.decode("utf-8-sig").splitlines())}
    assert rows == {"'=SUM(1,\"2\") it's": "1", "'007": "0", "Zoë.txt": "0"}
