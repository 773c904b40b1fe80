import subprocess
import sys

from tests.support.needs import need

MANY_JOBS = """
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import set_forkserver_preload
from subprocess import CalledProcessError
from surgepic.cli.forking import _fork

def status(number):
    try:
        _fork(f"{number % 3}.py", None)
    except CalledProcessError as error:
        return error.returncode
    return 0

set_forkserver_preload(["surgepic.cli.forking"])
with ThreadPoolExecutor(8) as pool:
    print(*pool.map(status, range(300)))
"""


def test_jobs_that_start_and_end_together_each_give_their_own_status(tmp_path):
    need(sys.platform == "linux", "Linux")
    for status in range(3):
        (tmp_path / f"{status}.py").write_text(f"raise SystemExit({status})")
    printed = subprocess.check_output([sys.executable, "-c", MANY_JOBS], cwd=tmp_path, text=True)
    assert printed.split() == ["0", "1", "2"] * 100
