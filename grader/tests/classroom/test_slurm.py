"""--slurm, against a real one-node Slurm. Its GPU is only declared, so timing on it fails."""

import re
import subprocess
import tempfile
import time

import pytest
from classroom.downloads import grades, write_tree

pytestmark = pytest.mark.slurm
OUT = "grades; 100% $(touch pwned)"


@pytest.fixture(scope="module", autouse=True)
def cluster(root):
    script = root / "grader/tools/scripts/one-node-slurm"
    # pytest's own folders have paths too long for a socket.
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_CONF", f"{folder}/slurm.conf")
        try:
            subprocess.run([script, "start", folder, "1"], check=True)
            yield
        finally:
            subprocess.run([script, "stop", folder], check=True)


@pytest.fixture
def grade(tmp_path, code):
    files = {f"{name}/lab03.cu": code[name] for name in ("solution", "racy", "broken")}
    write_tree(tmp_path / "class", files)
    return ["grade", "class", f"--out={OUT}", "--slurm", "--jobs=2"]


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def jobs_of(folder):
    jobs = slurm("scontrol", "--oneliner", "show", "jobs").splitlines()
    return [job for job in jobs if str(folder) in job]


def submitted(reducelab_path, folder, *arguments):
    process = subprocess.Popen([reducelab_path, *arguments], cwd=folder)
    while not jobs_of(folder) and process.poll() is None:
        time.sleep(0.1)
    return process


def test_a_killed_run_is_collected_with_the_grades_of_one_machine(
    grade, reducelab, reducelab_path, tmp_path
):
    with submitted(reducelab_path, tmp_path, *grade, "--device=sim") as process:
        process.kill()
    assert reducelab(*grade, "--device=sim").returncode == 0
    assert len({re.search(r"ArrayJobId=(\d+)", job)[1] for job in jobs_of(tmp_path)}) == 1
    reducelab("grade", "class", "--out=here", "--device=sim")
    assert grades(tmp_path / OUT)["solution", "03"]["score"] == "80"
    for name in ("grades.csv", "class.html", "feedback/racy.html"):
        assert (tmp_path / OUT / name).read_bytes() == (tmp_path / "here" / name).read_bytes()
    assert not list(tmp_path.rglob("pwned"))


def test_only_timing_asks_for_a_gpu(grade, reducelab, tmp_path):
    assert reducelab(*grade, "--sbatch-gpu=--time=7").returncode == 0
    jobs = jobs_of(tmp_path)
    (timing,) = (job for job in jobs if "TresPerNode=gres" in job)
    assert len(jobs) == 3
    assert "ArrayJobId" not in timing
    assert "TimeLimit=00:07:00" in timing


def test_cancelled_tasks_give_no_zeros(grade, reducelab, reducelab_path, tmp_path):
    with submitted(reducelab_path, tmp_path, *grade, "--device=sim", "--sbatch=--hold"):
        slurm("scancel", "--state=PENDING", "--partition=main")
    assert {row["status"] for row in grades(tmp_path / OUT).values()} == {"needs-review"}
    reducelab(*grade, "--device=sim")
    assert {row["status"] for row in grades(tmp_path / OUT).values()} == {"pass", "fail"}


def test_a_refusal_is_passed_on(grade, reducelab):
    done = reducelab(*grade, "--sbatch=--partition=nowhere")
    assert (done.returncode, "invalid partition" in done.stderr) == (2, True)
