"""Runs the scenarios, a few at a time, each in network and PID namespaces of its own."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import behaviours
import clients
import recall
import sessions
import teams
from rig import Rig

# Each with the teammate modes, or the clients, that it runs in.
SCENARIOS = {
    scenario.__name__: (scenario, variants)
    for module in (behaviours, clients, recall, sessions, teams)
    for scenario, variants in module.SCENARIOS.items()
}
AT_ONCE = 3


def run_isolated(programs: str, scenario: str, variant: str) -> bool:
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    isolated = ["unshare", *user, "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    # It holds sockets, whose paths must be short, and Codex's sandbox would let anything write in /tmp.
    folder = tempfile.mkdtemp(prefix="atwz-", dir="/var/tmp")
    started = time.monotonic()
    done = subprocess.run(
        [*isolated, sys.executable, "-B", __file__, programs, scenario, variant, folder],
        env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode == 0:
        print(f"ok     {scenario} ({variant}), {time.monotonic() - started:.0f} s", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
    else:
        print(f"{done.stdout}FAILED {scenario} ({variant}): see {folder}", flush=True)
    return done.returncode == 0


def run_all(programs: str, pattern: str) -> int:
    cases = [(name, variant) for name, (_, variants) in SCENARIOS.items() for variant in variants]
    chosen = [case for case in cases if re.search(pattern, "%s (%s)" % case)]
    with ThreadPoolExecutor(AT_ONCE) as pool:
        results = list(pool.map(lambda case: run_isolated(programs, *case), chosen))
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if results and all(results) else 1


def run_one(programs: str, scenario: str, variant: str, folder: str) -> int:
    if os.getpid() != 1:
        sys.exit("a scenario runs only in its own namespaces: use tests/client/run")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    rig = Rig(Path(folder), Path(programs, variant if variant == "opencode2" else ""), variant)
    try:
        SCENARIOS[scenario][0](rig)
        rig.check_undisturbed()
    except Exception:
        traceback.print_exc(-3)
        print(rig.screens())
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(run_all(*sys.argv[1:]) if len(sys.argv) == 3 else run_one(*sys.argv[1:]))
