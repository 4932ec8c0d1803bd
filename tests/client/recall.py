"""What a session gains from the ones before it."""

from dialects import Turn
from rig import Rig
from teams import bash

FIX = "sh unpack-vendor.sh"
BUILD = """test -e vendor && exec echo built
echo "/tmp/build.$$/pay.c:$$:5: error: cannot find libkestrel" >&2
exit 2
"""


def a_second_session_is_told_how_the_first_solved_an_error(rig: Rig) -> None:
    (rig.project / "build.sh").write_text(BUILD)
    (rig.project / "unpack-vendor.sh").write_text("mkdir vendor\n")
    claude = "claude --allowedTools Bash -p"

    rig.model.script("lead", "Get it built", bash("sh build.sh"), bash(FIX), bash("sh build.sh"), Turn("Built."))
    rig.sh(f"{claude} 'Get it built' && rmdir vendor")
    due = rig.project / ".git/atwz/due"
    rig.until("the index to be current", lambda: not list(due.glob("recall*")))
    rig.model.requests.clear()

    rig.model.script("lead", "Ship it", bash("sh build.sh"), Turn("Noted."))
    rig.sh(f"{claude} 'Ship it'")
    before, after = rig.requests("lead")
    assert FIX not in before.whole and "earlier sessions" in before.whole, before.new
    assert "cannot find libkestrel" in after.new and f"Ran: {FIX}" in after.new, after.new


SCENARIOS = {a_second_session_is_told_how_the_first_solved_an_error: ("headless",)}
