import subprocess
import sys

from reducelab.base import paths

# As `reducelab grade` does: it looks for a GPU once, and then forks for each student.
ASK_FROM_A_FORK = """
import os
from reducelab.toolchain.gpu import find_gpu, largest_n
from reducelab.model.catalog import find_lab
gpu = find_gpu()
if os.fork() == 0:
    print(gpu.name, largest_n(gpu, find_lab("03")), largest_n(gpu, find_lab("08")), flush=True)
    os._exit(0)
os.wait()
"""


def test_a_fork_can_ask_what_fits(mock_driver, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(paths.PACKAGE.parent))
    monkeypatch.setenv("MOCK_GPU_FREE_BYTES", str((64 << 20) + 8000))
    command = [sys.executable, "-c", ASK_FROM_A_FORK]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.stdout == "Mock GPU 0 1000 500\n", done.stderr
