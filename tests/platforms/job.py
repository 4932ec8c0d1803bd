"""The main job on a given binary, with real git as the oracle. It runs on any system that has Python and git."""
import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("atwz", type=Path)
parser.add_argument("--in", dest="folder", help="make the repositories in this folder")
parser.add_argument("--wine", action="store_true", help="run a Windows binary, which then has no git to call")
options = parser.parse_args()

ZONE = "_agent_team_work_zone"
PROGRAM = ["wine"] * options.wine + [str(options.atwz.resolve())]
ROOT = Path(tempfile.mkdtemp(prefix="job é ", dir=options.folder)).resolve()
TRANSCRIPT = ROOT / "transcript.jsonl"
KEPT = ("PATH", "SYSTEMROOT", "COMPUTERNAME", "TEMP", "TMP", "WINEPREFIX", "WINEDEBUG")
ENV = {name: os.environ[name] for name in KEPT if name in os.environ}
ENV |= {"HOME": str(ROOT), "USERPROFILE": str(ROOT), "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
ENV["ATWZ_PASSPHRASE"] = "six words that nobody would guess"
(ROOT / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")


def run(folder, argv, text="", ok=True, **env):
    # Files, since a process that wine leaves behind would hold a pipe open.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        done = subprocess.run(argv, cwd=folder, env=ENV | env, input=text.encode(), stdout=out, stderr=errors, timeout=120)
        out.seek(0), errors.seek(0)
        said, complaint = out.read().decode(), errors.read().decode()
    assert (done.returncode == 0) == ok, f"{argv} exited with {done.returncode}: {said}{complaint}"
    return said if ok else complaint


def atwz(folder, *args, **more):
    return run(folder, [*PROGRAM, *args], **more)


def git(folder, *args):
    return run(folder, ["git", *args])


def seen_by_atwz(path):
    return "Z:" + str(path).replace("/", "\\") if options.wine else str(path)


def holds(text, *words):
    assert all(word in text for word in words), f"not all of {words} are in:\n{text}"


def checkpoint(folder, agent, objective):
    atwz(folder, "checkpoint", "--as", agent, text=f"## Objective\r\n{objective}\r\n")


def a_team_starts(project):
    atwz(project, "init")
    atwz(project, "onboard", "shop", "--team", "--role", "Runs the shop")
    for name in ("shop-api", "shop-ui"):
        atwz(project, "team", "add", "shop", name, "--role", f"Builds {name}")
    checkpoint(project, "shop-api", "Refund in full, für alle")
    holds(git(project, "log", "-p", "atwz"), "Refund in full, für alle")
    assert git(project, "status", "--porcelain") == ""


def names_that_differ_by_case_are_refused(project):
    holds(atwz(project, "team", "add", "shop", "Shop-API", "--role", "A twin", ok=False), "error:")


def an_edit_is_saved(project):
    (project / ZONE / "shop_team/teammates/shop-api/plan.md").write_text("Ledger first\n")
    atwz(project, "save")
    holds(git(project, "show", "atwz:shop_team/teammates/shop-api/plan.md"), "Ledger first")


def send_hook(project, event, *flags, **fields):
    payload = {"session_id": "s1", "transcript_path": seen_by_atwz(TRANSCRIPT), "cwd": seen_by_atwz(project)}
    payload |= {"hook_event_name": event, **fields}
    return atwz(project, "hook", *flags, text=json.dumps(payload), CLAUDE_PROJECT_DIR=seen_by_atwz(project))


def a_hook_records_a_turn(project):
    TRANSCRIPT.touch()
    send_hook(project, "SessionStart", source="startup")
    atwz(project, "use", "shop", CLAUDE_CODE_SESSION_ID="s1")
    said = {"type": "user", "uuid": "u1", "message": {"role": "user", "content": "Never touch the ledger table"}}
    TRANSCRIPT.write_text(json.dumps(said) + "\n")
    send_hook(project, "Stop", last_assistant_message="Understood.")
    holds(git(project / ".git/atwz/record.git", "log", "-p"), "Never touch the ledger table")
    holds(send_hook(project, "SessionStart", source="compact"), "Never touch the ledger table")


def the_guard_denies_an_edit_of_another_s_workstation(project):
    absolute = seen_by_atwz(project / ZONE / "shop_team/teammates/shop-api/plan.md")
    relative = seen_by_atwz(project / "src/.." / ZONE / "shop_team/teammates/shop-api/new.md")[len(seen_by_atwz(project)) + 1 :]
    for path in (absolute, absolute.replace("\\", "/"), relative):
        answer = send_hook(project, "PreToolUse", tool_name="Write", tool_input={"file_path": path})
        holds(answer, "deny", "belongs to shop-api")


def a_hook_commits_an_agent_s_own_edit(project):
    file = project / ZONE / "shop_team/plan.md"
    file.write_text("Refunds before exports\n")
    send_hook(project, "PostToolUse", tool_name="Write", tool_input={"file_path": seen_by_atwz(file)})
    holds(git(project, "show", "atwz:shop_team/plan.md"), "Refunds before exports")
    holds(atwz(project / ZONE / "shop_team", "show", "plan.md"), "Refunds before exports")


def a_teammate_s_powershell_command_is_signed(project):
    call = {"tool_name": "PowerShell", "tool_input": {"command": r"cd C:\src\; & atwz.exe note hello"}}
    holds(send_hook(project, "PreToolUse", agent_id="ashop-ui-0123456789abcdef", **call), "note --as")
    send_hook(project, "SessionEnd", reason="other")
    assert not (project / ".git/atwz/hook-errors.log").exists()


def concurrent_writers_lose_nothing(project):
    notes = [f"note-{writer}-{turn}-end" for writer in range(6) for turn in range(5)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda note: atwz(project, "note", "--as", "shop-ui", note), notes))
    stored = git(project, "show", "atwz:shop_team/teammates/shop-ui/notes.md")
    assert [stored.count(note) for note in notes] == [1] * len(notes), stored


def the_team_comes_back(project):
    shutil.rmtree(project / ZONE)
    holds(atwz(project, "reactivate", "shop"), "shop-api", "shop-ui")
    holds(atwz(project, "brief", "shop-api"), "Refund in full, für alle")
    assert (project / ZONE / "shop_team/teammates/shop-api/plan.md").read_text() == "Ledger first\n"


def history_is_packed_and_searched(project):
    git(project, "gc", "-q") if options.wine else atwz(project, "pack")
    checkpoint(project, "shop-ui", "Draw the zebra")
    holds(atwz(project, "search", "zebra"), "shop-ui")
    holds(atwz(project, "search", "Refund"), "shop-api")
    holds(atwz(project, "blame", "shop-api"), "Refund in full")
    git(project, "fsck", "--strict")


def two_clones_sync(project):
    git(ROOT, "init", "-q", "--bare", "remote.git")
    git(project, "remote", "add", "origin", str(ROOT / "remote.git"))
    git(project, "push", "-q", "origin", "main")
    atwz(project, "push", "origin")
    git(ROOT, "clone", "-q", "remote.git", "other")
    other = ROOT / "other"
    atwz(other, "reactivate", "shop")
    checkpoint(other, "shop-ui", "Written over there")
    checkpoint(project, "shop-api", "Written over here")
    for clone in (other, project, other):
        atwz(clone, "sync", "origin")
    assert git(project, "rev-parse", "atwz") == git(other, "rev-parse", "atwz")
    holds(atwz(project, "brief", "shop-ui"), "Written over there")
    holds(atwz(other, "brief", "shop-api"), "Written over here")
    git(other, "fsck", "--strict")


def main():
    project = ROOT / "project"
    git(ROOT, "init", "-q", "project")
    git(project, "commit", "-q", "--allow-empty", "-m", "Start")
    steps = [
        a_team_starts,
        names_that_differ_by_case_are_refused,
        an_edit_is_saved,
        a_hook_records_a_turn,
        the_guard_denies_an_edit_of_another_s_workstation,
        a_hook_commits_an_agent_s_own_edit,
        a_teammate_s_powershell_command_is_signed,
        concurrent_writers_lose_nothing,
        the_team_comes_back,
        history_is_packed_and_searched,
    ]
    for step in steps + [two_clones_sync] * (not options.wine):
        started = time.monotonic()
        step(project)
        print(f"ok  {step.__name__.replace('_', ' ')} ({time.monotonic() - started:.1f} s)", flush=True)
    shutil.rmtree(ROOT, ignore_errors=True)


main()
