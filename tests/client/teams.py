"""What atwz promises a team under Claude Code, asserted on the requests that reach the model."""

import json
import re
import time
from typing import Any

from dialects import Turn
from model import Request, Step
from rig import ENDLESS, Rig

TEAM = "_agent_team_work_zone/shop_team"
FOREVER = 3600
# A reply that reports this many tokens makes the client compact before its next request.
NEARLY_FULL = 985_000


def bash(command: str, tokens: int = 100) -> Turn:
    return Turn(tool="Bash", input={"command": command}, tokens=tokens)


def write(rig: Rig, path: str, content: str) -> Turn:
    return Turn(tool="Write", input={"file_path": str(rig.project / path), "content": content})


def message(to: str, text: Any) -> Turn:
    return Turn(tool="SendMessage", input={"to": to, "summary": "a note", "message": text})


def spawn(name: str, prompt: str, **more: str) -> Turn:
    return Turn(tool="Agent", input={"name": name, "description": name, "prompt": prompt, **more})


def spawn_as_told(index: int) -> Step:
    """Makes one of the Agent calls that `atwz reactivate` printed."""

    def turn(request: Request) -> Turn:
        calls = re.findall(r'^\s*(\{"name":.*\})$', request.whole, re.M)
        return Turn(tool="Agent", input=json.loads(calls[index]))

    return turn


def run_as_the_skill_says(request: Request) -> Turn:
    return bash(re.findall(r"`(atwz reactivate [^`\n]*)`", request.new)[0].strip())


def hire(rig: Rig, *names: str) -> None:
    rig.sh("atwz onboard shop --team --role 'Runs the shop'")
    for name in names:
        rig.sh(f"atwz team add shop {name} --role 'ROLE-{name}: a part of the shop' --model sonnet")


def script_reactivation(rig: Rig, members: int) -> None:
    spawns = map(spawn_as_told, range(members))
    rig.model.script("lead", "atwz reactivate --agents shop", run_as_the_skill_says, *spawns, Turn("Asked."))


def revivals(rig: Rig) -> dict[str, int]:
    roster = json.loads(rig.sh("git show atwz:shop_team/TEAMMATE_INFO.json"))
    return {member["name"]: member["revived_count"] for member in roster["active_teammates"]}


def work_and_be_killed(rig: Rig) -> None:
    """Nobody runs a skill or an atwz command, and both teammates die in mid-turn."""
    rig.model.script(
        "lead",
        "Build the shop",
        spawn("alice", "ROLE-alice: own the refunds", model="sonnet"),
        spawn("bob", "ROLE-bob: own the invoices", model="haiku"),
        Turn("Spawned."),
    )
    rig.model.script("alice", "", bash("echo alice-step-1"), Turn("alice-answer-1"))
    rig.model.script(
        "lead",
        "alice-answer-1",
        message("alice", "alice-job-2"),
        message("bob", "bob-unread-mail"),
        bash("echo lead-step"),
        Turn("Sent."),
    )
    rig.model.script("alice", "alice-job-2", bash("expr alice-step-2"), Turn(delay=FOREVER))
    rig.model.script("bob", "", bash("expr bob-step-1"), bash(ENDLESS))
    rig.start()
    rig.type("Build the shop")
    rig.until_written('"content":"alice-step-2"', '"content":"lead-step"', f'"command":"{ENDLESS}"')
    rig.kill()


def come_back_whole(rig: Rig) -> None:
    script_reactivation(rig, 2)
    rig.start()
    rig.type("/reactivate-team shop")
    alice, bob = rig.request("alice"), rig.request("bob")

    assert "ROLE-alice: own the refunds" in alice.whole and "sonnet" in alice.model
    assert "expr alice-step-2" in alice.whole
    assert not re.search("ROLE-bob|bob-step|bob-unread|lead-step", alice.whole)

    assert "ROLE-bob: own the invoices" in bob.whole and "haiku" in bob.model
    assert "expr bob-step-1" in bob.whole
    assert f"{ENDLESS} (outcome unknown)" in bob.whole
    assert re.search("Never delivered.*bob-unread-mail", bob.whole)
    assert not re.search("ROLE-alice|alice-step|alice-job|lead-step", bob.whole)

    journal = rig.sh("atwz log alice --kind journal -p")
    for step in ("echo alice-step-1", "alice-answer-1", "alice-job-2", "expr alice-step-2"):
        assert len(re.findall(f"\\+- .*{step}", journal)) == 1, journal


def a_killed_team_comes_back(rig: Rig) -> None:
    work_and_be_killed(rig)
    come_back_whole(rig)


def a_killed_team_comes_back_in_a_fresh_clone(rig: Rig) -> None:
    work_and_be_killed(rig)
    rig.sh("git init -q --bare -b main ../hub && git remote add origin ../hub")
    rig.sh("git push -q origin main && atwz push origin")
    rig.move_to("clone")
    rig.sh("git clone -q ../hub . && atwz install")
    come_back_whole(rig)


def a_team_and_its_code_outlive_their_machine(rig: Rig) -> None:
    """Nobody pushes, and the other clone is older than all of the work."""
    hub, second = "git://127.0.0.1/hub", ".claude/worktrees/invoices"
    rig.sh("git init -q --bare -b main ../hub")
    rig.sh("git -C .. daemon --detach --listen=127.0.0.1 --export-all --enable=receive-pack --base-path=.")
    rig.sh(f"git remote add origin {hub} && until git push -qu origin main; do sleep 0.2; done")
    rig.sh(f"git clone -q {hub} ../older && git worktree add -q -b invoices {second}")
    rig.sh("echo .claude/worktrees/ >> .git/info/exclude")
    rig.sh("atwz push origin && atwz sync --auto on && atwz code on origin")
    rig.model.script(
        "lead",
        "Build the shop",
        spawn("alice", "ROLE-alice: own the refunds"),
        spawn("bob", "ROLE-bob: own the invoices"),
        bash("echo lead-step >> README.md"),
        Turn("lead-answer"),
    )
    rig.model.script(
        "alice",
        "",
        write(rig, "refunds.txt", "committed\n"),
        bash("git add refunds.txt && git commit -qm Refunds && echo unstaged >> refunds.txt"),
        Turn("alice-answer"),
    )
    rig.model.script(
        "bob",
        "",
        write(rig, f"{second}/invoices.txt", "staged\n"),
        bash(f"git -C {second} add invoices.txt && head -c 999 /dev/urandom > {second}/logo.bin"),
        Turn("bob-answer"),
    )
    rig.start("claude --allowedTools Bash Write")
    rig.type("Build the shop")
    rig.request("lead", "alice-answer")
    rig.request("lead", "bob-answer")
    code = "git log --format=%H && git status -s && git diff && git ls-files -mo --exclude-standard | xargs sha1sum"
    before = rig.sh(code), rig.sh(f"cd {second} && {code}")
    time.sleep(15)  # As long as a finished turn may take to leave.
    rig.kill()
    rig.lose_machine()

    rig.move_to("older")
    assert "atwz code restore" in rig.sh("atwz reactivate")
    latest = {it["branch"]: it["id"] for it in json.loads(rig.sh("atwz code list --json")) if it["latest"]}
    rig.sh(f"atwz code restore {latest['main']}")
    rig.sh(f"atwz code restore {latest['invoices']} --to ../invoices")
    assert (rig.sh(code), rig.sh(f"cd ../invoices && {code}")) == before
    assert "lead-answer" in rig.sh("atwz brief shop")
    assert "Edited: refunds.txt" in rig.sh("atwz log alice --kind journal -p")
    assert set(re.findall(r"Edited: (\S+)", rig.sh("atwz log shop --kind journal -p"))) <= {"README.md"}
    script_reactivation(rig, 2)
    rig.start("atwz reactivate --launch")
    for name in ("alice", "bob"):
        assert f"{name}-answer" in rig.request(name).whole


def compaction_gives_each_its_own_brief(rig: Rig) -> None:
    hire(rig, "alice", "bob")
    rig.sh("atwz decide --as bob 'bob-decision' --why 'a reason'")
    rig.model.script(
        "lead",
        "Get going",
        bash("atwz use shop"),
        spawn("alice", "Start on refunds."),
        Turn("Spawned."),
    )
    rig.model.script(
        "alice",
        "",
        bash("atwz decide alice-decision --why alice-reason"),
        bash("atwz promise add alice-promise"),
        bash("echo one"),
        bash("echo two", tokens=NEARLY_FULL),
        Turn("alice-answer"),
    )
    rig.model.script(
        "lead",
        "alice-answer",
        bash("atwz decide lead-decision --why lead-reason"),
        bash("echo three"),
        bash("echo four", tokens=NEARLY_FULL),
        Turn("Done."),
    )
    rig.start()
    rig.type("Get going")

    alice = rig.until("alice's compaction", lambda: after_compaction(rig, "alice"))
    assert all(text in alice for text in ("alice-decision", "alice-reason", "alice-promise"))
    assert not re.search("bob-decision|lead-decision", alice)
    lead = rig.until("the lead's compaction", lambda: after_compaction(rig, "lead"))
    assert all(text in lead for text in ("lead-decision", "ROLE-alice", "ROLE-bob"))
    assert not re.search("alice-decision|bob-decision", lead)


def after_compaction(rig: Rig, who: str) -> str | None:
    return next((r.whole for r in rig.requests(who) if "SUMMARY-OF" in r.whole), None)


def the_team_keeps_the_rules(rig: Rig) -> None:
    hire(rig, "alice", "bob")
    rig.sh("echo '## Next action\nStart' | ATWZ_NOW=2020-01-01T00:00:00Z atwz checkpoint --as alice")
    rig.sh("echo '## Next action\nStart' | ATWZ_NOW=2020-01-01T00:00:00Z atwz checkpoint --as bob")
    checkpoint = '## Next action\nSend {"id": 7}\n\n```rust\nfn f() { g("a") }\n```\n'
    own, foreign = f"{TEAM}/teammates/alice", f"{TEAM}/teammates/bob/notes.md"
    script_reactivation(rig, 2)
    rig.model.script(
        "alice",
        "",
        message("team-lead", "alice is back"),
        write(rig, foreign, "intruding\n"),
        bash("atwz decide unsigned-decision --why unsigned-reason"),
        bash("echo real-work"),
        Turn("alice-real-answer"),
    )
    rig.model.script(
        "alice",
        "since your last checkpoint",
        Turn(tool="Read", input={"file_path": str(rig.project / own / "working-context.md")}),
        write(rig, f"{own}/working-context.md", checkpoint),
        Turn("This must not replace the real answer."),
    )
    rig.model.script("bob", "", Turn("bob-says-nothing-to-the-lead"))
    rig.start()
    rig.type("/reactivate-team shop")
    rig.request("lead", "idle_notification[^\n]*alice-real-answer")
    rig.request("lead", "bob-says-nothing-to-the-lead")

    assert len(rig.requests("alice", "since your last checkpoint")) == 1
    assert not rig.requests("bob", "since your last checkpoint")
    saved = rig.sh("git show atwz:shop_team/teammates/alice/working-context.md")
    assert 'Send {"id": 7}' in saved and 'fn f() { g("a") }' in saved
    assert rig.requests("alice", "belongs to bob")
    assert "intruding" not in rig.sh(f"cat {foreign} || true")
    assert rig.sh("git log atwz --format=%an --grep=unsigned-decision -- '*/decisions.md'") == "alice\n"
    assert revivals(rig) == {"alice": 1, "bob": 0}


def launch_alone_brings_the_team_back(rig: Rig) -> None:
    hire(rig, "alice", "bob")
    script_reactivation(rig, 2)
    for name in ("alice", "bob"):
        rig.sh(f"echo '## Next action\n{name}-next-step' | atwz checkpoint --as {name}")
        rig.model.script(name, "", message("team-lead", f"{name} is back"), Turn("Waiting."))
    rig.sh("rm -r _agent_team_work_zone && mkdir src")
    rig.start("cd src && atwz reactivate --launch")

    for name in ("alice", "bob"):
        assert f"{name}-next-step" in rig.request(name).whole
        rig.request("lead", f"{name} is back")
    rig.until("both receipts", lambda: revivals(rig) == {"alice": 1, "bob": 1})
    assert not any("-next-step" in request.whole for request in rig.requests("lead"))
    assert "--take-over" in rig.sh("atwz reactivate --launch", status=1)


def a_team_outlives_install_clear_and_shutdown(rig: Rig) -> None:
    rig.sh("atwz uninstall")
    rig.model.script("lead", "Build the shop", spawn("alice", "ROLE-alice: refunds"), Turn("Yes."))
    rig.model.script("alice", "", bash("echo before-install"), Turn("alice-answer-1"))
    rig.start("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1 claude")
    rig.type("Build the shop")
    rig.request("lead", "alice-answer-1")

    rig.sh("atwz install && sleep 3")  # The client notices new settings after a moment.
    rig.type("Anything new")
    rig.until("alice's enrolment", lambda: "ROLE-alice" in rig.sh("atwz brief alice || true"))

    def approve(request: Request) -> Turn:
        wanted = re.findall(r"shutdown-\d+@alice", request.whole)[-1]
        reply = {"type": "shutdown_response", "request_id": wanted, "approve": True}
        return message("team-lead", reply)

    rig.model.script("lead", "Wind down", message("alice", {"type": "shutdown_request"}))
    rig.model.script("alice", "shutdown", bash("echo after-clear"), approve)
    rig.type("/clear")
    rig.type("Wind down")
    assert "ROLE-alice" in rig.request("lead", "Wind down").whole
    rig.until("the bench", lambda: "benched" in rig.sh("atwz team list"))
    rig.type("/exit")
    rig.until("the exit", lambda: not rig.screens())

    assert re.search("Benched.*alice", rig.sh("atwz reactivate"))
    journal = rig.sh("atwz log alice --kind journal -p")
    assert journal.count("+- Ran: echo before-install") == journal.count("+- Ran: echo after-clear") == 1, journal


def a_resumed_lead_brings_its_team_back_and_saves(rig: Rig) -> None:
    hire(rig, "alice")

    def reactivate(command: str) -> None:
        script_reactivation(rig, 1)
        rig.model.script("alice", "", message("team-lead", "alice is back"), bash("expr working"))
        rig.start(command)
        rig.type("/reactivate-team shop")
        rig.request("lead", "idle_notification")

    reactivate("claude")
    rig.until_written('"content":"working"')
    rig.kill()
    reactivate("claude --continue")
    assert "A resumed session has no teammates" in rig.request("lead").whole
    assert "expr working" in rig.request("alice").whole
    assert revivals(rig) == {"alice": 2}

    rig.sh("echo '## Next action\nStart' | ATWZ_NOW=2020-01-01T00:00:00Z atwz checkpoint --as shop")
    rig.model.script("lead", "Do it yourself", bash("expr working"), Turn("Done."))
    save = bash("atwz checkpoint <<'EOF'\n## Next action\nlead-next-step\nEOF")
    rig.model.script("lead", "since your last checkpoint", save)
    rig.type("Do it yourself")
    rig.until("the lead's checkpoint", lambda: "lead-next-step" in rig.sh("atwz show shop"))


MODES = ("in-process", "tmux")

SCENARIOS = {
    a_killed_team_comes_back: MODES,
    a_killed_team_comes_back_in_a_fresh_clone: MODES,
    a_team_and_its_code_outlive_their_machine: MODES[:1],
    compaction_gives_each_its_own_brief: MODES,
    the_team_keeps_the_rules: MODES,
    launch_alone_brings_the_team_back: MODES,
    a_team_outlives_install_clear_and_shutdown: MODES,
    a_resumed_lead_brings_its_team_back_and_saves: MODES,
}
