"""Runs each scenario in both teammate modes, each in network and PID namespaces of its own."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

from rig import Rig
from scenarios import SCENARIOS


def run_all(atwz: str, claude: str, pattern: str) -> int:
    passed = failed = 0
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    isolated = ["unshare", *user, "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    for scenario, (_, modes) in SCENARIOS.items():
        for mode in modes:
            title = f"{scenario} ({mode})"
            if not re.search(pattern, title):
                continue
            # The folder holds sockets, whose paths must be short.
            folder = tempfile.mkdtemp(prefix="atwz-", dir="/tmp")
            started = time.monotonic()
            one = [sys.executable, "-B", __file__, atwz, claude, scenario, mode, folder]
            done = subprocess.run([*isolated, *one], env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"})
            if done.returncode == 0:
                passed += 1
                print(f"ok     {title}, {time.monotonic() - started:.0f} s", flush=True)
                shutil.rmtree(folder, ignore_errors=True)
            else:
                failed += 1
                print(f"FAILED {title}: see {folder}", flush=True)
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


def run_one(atwz: str, claude: str, scenario: str, mode: str, folder: str) -> int:
    if os.getpid() != 1:
        sys.exit("a scenario runs only in its own namespaces: use tests/client/run")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    rig = Rig(Path(folder), Path(atwz), Path(claude), mode)
    try:
        SCENARIOS[scenario][0](rig)
        rig.check_undisturbed()
    except Exception:
        traceback.print_exc()
        print(rig.screens())
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(run_all(*sys.argv[1:]) if len(sys.argv) == 4 else run_one(*sys.argv[1:]))
