"""What atwz promises a plain session of Claude Code, and the ways of installing there."""

import shlex
from pathlib import Path

from clients import assert_once, journals
from dialects import Turn
from rig import ENDLESS, Rig
from teams import NEARLY_FULL, bash

GOAL, CONSTRAINT = "Make refunds idempotent", "Never touch the ledger table"
REPOSITORY = shlex.quote(str(Path(__file__).resolve().parents[2]))


def a_plain_session_goes_on_in_a_fresh_clone(rig: Rig) -> None:
    """The model's summaries hold nothing, so all that it is told again comes from atwz."""

    def fill_up(name: str) -> list[Turn]:
        return [bash(f"echo {name}-{step}", NEARLY_FULL if step == 3 else 100) for step in range(4)]

    rig.model.script("lead", GOAL, Turn("first-answer"))
    rig.model.script("lead", CONSTRAINT, *fill_up("a"), *fill_up("b"), bash("echo last-step"), bash(ENDLESS))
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
    assert all(text in first for text in (GOAL, CONSTRAINT, "echo last-step", f"{ENDLESS} (outcome unknown)"))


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
    a_session_in_a_new_worktree_is_recorded: ("headless",),
    the_plugin_installs_from_the_marketplace: ("headless",),
}
