"""What atwz promises a plain session of Claude Code, and the ways of installing there."""

import shlex
import time
from pathlib import Path

from clients import assert_once, journals
from dialects import Turn
from rig import ENDLESS, Rig
from teams import NEARLY_FULL, bash, spawn

GOAL, CONSTRAINT = "Make refunds idempotent", "Never touch the ledger table"
REPOSITORY = shlex.quote(str(Path(__file__).resolve().parents[2]))


def a_plain_session_goes_on_in_a_fresh_clone(rig: Rig) -> None:
    """The model's summaries hold nothing, so all that it is told again comes from atwz."""

    def fill_up(name: str) -> list[Turn]:
        return [bash(f"echo {name}-{step}", NEARLY_FULL if step == 3 else 100) for step in range(4)]

    rig.model.script("lead", GOAL, Turn("first-answer"))
    rig.model.script("lead", CONSTRAINT, *fill_up("a"), *fill_up("b"), bash("expr last-step"), bash(ENDLESS))
    rig.start()
    rig.type(GOAL)
    rig.until_written("first-answer")
    rig.type(CONSTRAINT)
    rig.until_written(f'"command":"{ENDLESS}"')
    assert all(text in rig.requests("lead")[-1].whole for text in (GOAL, CONSTRAINT))
    rig.kill()
    rig.sh("git init -q --bare -b main ../hub && git remote add origin ../hub")
    rig.sh("git push -q origin main && atwz push origin")
    assert journals(rig).count("SUMMARY-OF") == 2, journals(rig)

    rig.move_to("clone")
    rig.sh("git clone -q ../hub .")
    rig.start("atwz reactivate --launch")
    first = rig.request("lead").whole
    assert all(text in first for text in (GOAL, CONSTRAINT, "expr last-step", f"{ENDLESS} (outcome unknown)"))


def three_killed_sessions_each_come_back_in_their_own_worktree(rig: Rig) -> None:
    branches = ("refunds", "search", "footer")
    for branch in branches:
        rig.sh(f"git worktree add -q -b {branch} ../{branch}")
        rig.trust(rig.folder / branch)
        rig.model.script("lead", f"Build the {branch}", bash(f"echo {branch}-step"), Turn(f"{branch}-answer"))
        rig.start(f"cd ../{branch} && claude")
        rig.type(f"Build the {branch}")
        rig.until_written(f"{branch}-answer")
    rig.kill()
    assert rig.sh("atwz reactivate --all").count("--launch") == 3

    ways = ("cd ../refunds && atwz reactivate --launch", "atwz reactivate search --launch --fresh")
    for branch, command in zip(branches, (*ways, "atwz reactivate footer --launch")):
        rig.model.script("lead", "atwz: ", bash("pwd"), Turn("Back."))
        rig.start(command)
        first = rig.request("lead").whole
        assert [it for it in branches if f"Build the {it}" in first] == [branch], first[-3000:]
        assert ("Your saved state" in first) == ("--fresh" in command), first[-3000:]
        # The first request may name the folder too, and a kill then would leave the script half played.
        after_pwd = rig.until("the output of pwd", lambda: rig.requests("lead")[1:])[0]
        assert f"{rig.folder}/{branch}" in after_pwd.new, after_pwd.new
        rig.kill()


def only_the_passphrase_opens_what_was_said(rig: Rig) -> None:
    """A plain session and a team work, with a remote on loopback. Then the clone and the home are lost."""
    hub = "git://127.0.0.1/hub"
    rig.sh("git init -q --bare -b main ../hub")
    rig.sh("git -C .. daemon --detach --listen=127.0.0.1 --export-all --enable=receive-pack --base-path=.")
    rig.sh(f"git remote add origin {hub} && until git push -qu origin main; do sleep 0.2; done")
    rig.sh("atwz push origin && atwz sync --auto on")
    rig.model.script("lead", "WHISPER-alone", Turn("WHISPER-answer"))
    rig.sh("claude -p 'WHISPER-alone'")
    rig.model.script("lead", "WHISPER-team", spawn("alice", "ROLE-alice: own the refunds"), Turn("WHISPER-spawned"))
    decide = bash("atwz decide 'Key by order' --why 'Retries reuse it'")
    save = bash("atwz checkpoint <<'EOF'\n## Next action\nalice-next-step\nEOF")
    rig.model.script("alice", "", decide, save, Turn("WHISPER-report"))
    rig.start()
    rig.type("WHISPER-team")
    rig.request("lead", "WHISPER-report")
    time.sleep(15)  # As long as a finished turn may take to leave.
    rig.kill()
    rig.lose_machine()

    rig.move_to("stranger")
    rig.sh(f"git clone -q {hub} . && git fetch -q origin '+refs/*:refs/all/*'")
    brief = rig.sh("ATWZ_PASSPHRASE= atwz reactivate shop && atwz brief alice")
    assert "alice-next-step" in brief and "Key by order" in brief and "WHISPER" not in brief, brief
    rig.sh("git cat-file --batch-all-objects --batch | grep -a WHISPER", status=1)

    rig.move_to("own")
    rig.sh(f"git clone -q {hub} .")
    assert "WHISPER-team" in rig.sh("atwz reactivate shop")
    assert_once(journals(rig), "User: WHISPER-alone", "Answer: WHISPER-answer", "Answer: WHISPER-report")


def a_session_in_a_new_worktree_is_recorded(rig: Rig) -> None:
    rig.model.script("lead", GOAL, bash("echo in-worktree"), Turn("worktree-answer"))
    rig.sh(f"claude -w refunds -p '{GOAL}'")
    assert_once(journals(rig), f"User: {GOAL}", "echo in-worktree", "worktree-answer")
    assert "worktree-refunds" in rig.sh("atwz sessions")


def the_plugin_installs_from_the_marketplace(rig: Rig) -> None:
    rig.sh("atwz uninstall")
    rig.sh(f"claude plugin validate {REPOSITORY} && claude plugin validate {REPOSITORY}/src/clients/plugin")
    rig.sh(f"claude plugin marketplace add {REPOSITORY} && claude plugin install atwz@atwz")
    rig.sh("atwz install && ! grep -r SessionStart .claude")
    rig.model.script("lead", GOAL, bash("echo with-plugin"), Turn("plugin-answer"))
    rig.sh(f"claude -p '{GOAL}'")
    assert "atwz:checkpoint" in rig.request("lead").whole
    assert_once(journals(rig), f"User: {GOAL}", "echo with-plugin", "plugin-answer")


SCENARIOS = {
    a_plain_session_goes_on_in_a_fresh_clone: ("interactive",),
    three_killed_sessions_each_come_back_in_their_own_worktree: ("interactive",),
    only_the_passphrase_opens_what_was_said: ("in-process",),
    a_session_in_a_new_worktree_is_recorded: ("headless",),
    the_plugin_installs_from_the_marketplace: ("headless",),
}
