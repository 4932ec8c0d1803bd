"""Work in Codex, Gemini CLI and OpenCode, and work that moves between them and Claude Code."""

import json
import re
import time
from dataclasses import dataclass

from dialects import Json, Turn
from model import Request
from rig import ENDLESS, Rig
from teams import NEARLY_FULL, bash

GOAL = "Make refunds idempotent, and never touch the ledger table"
RECORD = "git --git-dir .git/atwz/record.git"


@dataclass
class Client:
    name: str
    arguments: str
    """For a run with no terminal. The prompt follows them."""
    resuming: str
    """The same, to go on with the last session."""
    shell: tuple[str, str]
    mcp_prefix: str
    nearly_full: int

    @property
    def who(self) -> str:
        return "lead" if self.name == "claude" else self.name

    def run(self, command: str, text: str = "", tokens: int = 100) -> Turn:
        return Turn(text, self.shell[0], {self.shell[1]: command}, tokens)

    def mcp(self, tool: str, **arguments: str) -> Turn:
        return Turn(tool=self.mcp_prefix + tool, input=arguments)

    def create(self, rig: Rig, name: str) -> Turn:
        path = str(rig.project / name)
        calls: dict[str, tuple[str, Json]] = {
            "claude": ("Write", {"file_path": path, "content": "one\n"}),
            "codex": ("apply_patch", {"patch": f"*** Begin Patch\n*** Add File: {name}\n+one\n*** End Patch"}),
            "gemini": ("write_file", {"file_path": path, "content": "one\n"}),
            "opencode": ("write", {"path" if self is OPENCODE2 else "filePath": path, "content": "one\n"}),
        }
        return Turn("", *calls[self.name])

    def ask(self, prompt: str) -> str:
        return f"{self.name} {self.arguments} '{prompt}'"

    def launch(self, name: str = "") -> str:
        return f"atwz reactivate {name} --launch --client {self.name} -- {self.arguments}"


# The flag stands for the dialog in which a user approves the hooks.
EXEC = "exec --dangerously-bypass-hook-trust"
# Without a model's name, Gemini CLI's router would take turns from the script.
YOLO = "-m gemini-2.5-pro --approval-mode yolo"

CLAUDE = Client("claude", "-p", "-c -p", ("Bash", "command"), "", NEARLY_FULL)
CODEX = Client("codex", EXEC, f"{EXEC} resume --last", ("exec_command", "cmd"), "mcp__atwz__", 265_000)
GEMINI = Client("gemini", f"{YOLO} -p", f"{YOLO} -r latest -p", ("run_shell_command", "command"), "mcp_atwz_", 700_000)
OPENCODE = Client("opencode", "run", "run --continue", ("bash", "command"), "atwz_", 199_000)
# Without `--standalone`, the work would go on in a service after a kill.
ALONE = "run --standalone --auto"
OPENCODE2 = Client("opencode", ALONE, f"{ALONE} --continue", ("shell", "command"), "atwz_", 199_000)
OTHERS = {"codex": CODEX, "gemini": GEMINI, "opencode": OPENCODE, "opencode2": OPENCODE2}


def journals(rig: Rig) -> str:
    return rig.sh(f"{RECORD} grep -h '' HEAD -- '*/journal/*' || true")


def assert_once(text: str, *steps: str) -> None:
    for step in steps:
        assert text.count(step) == 1, f"{step!r} is there {text.count(step)} times:\n{text}"


def a_task_goes_round_all_four_clients(rig: Rig) -> None:
    """Each is killed in mid-turn, and no model runs an atwz command."""
    relay = (CLAUDE, CODEX, GEMINI, OPENCODE, CLAUDE)
    steps: list[str] = []
    for leg, client in enumerate(relay):
        step, last_words = f"echo step-{leg}", f"words-{leg}"
        rig.model.script(client.who, "", client.run(step), client.run(ENDLESS, last_words))
        rig.start_headless(client.launch() if steps else client.ask(GOAL))
        first = rig.request(client.who).whole
        assert GOAL in first and (not steps or f"words-{leg - 1}" in first), first[-3000:]
        rig.until_written(last_words)
        rig.kill()
        steps.append(step)

    recorded = [(it["client"], it["branch"], it["title"]) for it in json.loads(rig.sh("atwz sessions --json"))]
    assert recorded == [(client.name, "main", GOAL) for client in reversed(relay)], recorded
    rig.sh("atwz import --sessions")
    assert_once(journals(rig), f"User: {GOAL}", *steps)
    assert "atwz: carry on" not in journals(rig)


def a_session_is_resumed_compacted_and_killed(rig: Rig) -> None:
    client = OTHERS[rig.variant]
    rig.sh(f"atwz install --client {client.name}")
    rig.model.script(
        client.who,
        "",
        client.create(rig, "refunds.txt"),
        client.run("echo failing; exit 3"),
        client.run("seq 3000"),
        Turn("first-answer"),
        client.run("echo before-compaction", tokens=client.nearly_full),
        client.run("echo after-compaction"),
        client.run(f"{ENDLESS} -n 7", "last-words"),
    )
    rig.sh(client.ask(GOAL))
    rig.start_headless(f"{client.name} {client.resuming} 'second-prompt'")
    rig.until_written("last-words", f"{ENDLESS} -n 7")
    compacted = [request.whole for request in rig.requests(client.who) if "SUMMARY-OF" in request.whole]
    # Nothing reports Gemini CLI's compaction, so its brief comes with the next tool's result.
    brief = compacted[client is GEMINI].partition("Your saved state")[2]
    assert GOAL in brief and "refunds.txt" in brief, compacted[-1][-3000:]
    rig.kill()

    offer = rig.sh("atwz reactivate")
    assert "in the middle of a turn" in offer, offer
    assert_once(
        journals(rig),
        f"User: {GOAL}",
        "Edited: refunds.txt",
        "echo failing; exit 3 (failed",
        "first-answer",
        "User: second-prompt",
        "echo before-compaction",
        f"SUMMARY-OF-{client.name}",
        "Ran: echo after-compaction",
        f"{ENDLESS} -n 7 (outcome unknown)",
    )


def earlier_sessions_are_imported(rig: Rig) -> None:
    client, token = OTHERS[rig.variant], "ghp_" + "a1B2c3D4e5F6" * 3
    rig.model.script(client.who, "", client.run(f"echo old-step {token}"), Turn("old-answer"))
    rig.sh(client.ask(GOAL))
    assert "atwz import --sessions" in rig.sh(f"atwz install --client {client.name}")
    rig.sh("atwz import --sessions")
    tip = rig.sh(f"{RECORD} rev-parse HEAD")
    rig.sh("atwz import --sessions")

    assert rig.sh(f"{RECORD} rev-parse HEAD") == tip
    assert_once(journals(rig), f"User: {GOAL}", "echo old-step", "old-answer")
    assert token not in journals(rig)
    assert client.name in rig.sh("atwz sessions --json")


def a_worker_takes_a_handoff_and_answers_it(rig: Rig) -> None:
    client = OTHERS[rig.variant]
    rig.sh("atwz onboard shop --team --role 'Runs the shop' && atwz onboard worker --role 'Helps out'")
    give = bash("atwz task add 'Port the refunds' && atwz handoff give --to worker --why 'Out of tokens'")
    rig.model.script("lead", "", bash("atwz use shop"), give, Turn("Given."))
    rig.sh(CLAUDE.ask("Hand it over"))
    handoff = json.loads(rig.sh("atwz inbox --as worker --json"))["inbox"][0]["id"]

    def take(request: Request) -> Turn:
        assert handoff[:7] in request.new, request.new
        return client.mcp("handoff", id=handoff)

    rig.model.script(
        client.who,
        "",
        client.mcp("inbox"),
        take,
        client.mcp("reply", id=handoff, type="DONE", text="worker-report"),
        # A client that Claude Code has started inherits its variables.
        client.run("echo I am $(CLAUDE_CODE_SESSION_ID=outer atwz use --json)"),
        Turn("worker-answer"),
    )
    rig.sh(client.launch("worker"))

    assert rig.requests(client.who, 'I am [^\n]*agent[^\n]*"worker')
    assert "Helps out" in rig.request(client.who).whole
    assert "Port the refunds" in rig.sh("atwz task list --as worker")
    assert re.search("worker.*worker-report", rig.sh(f"atwz show {handoff}"), re.S)
    assert "worker-answer" in rig.sh("atwz brief worker")


def a_workers_edits_are_forewarned_and_guarded(rig: Rig) -> None:
    client, foreign = OTHERS[rig.variant], "_agent_team_work_zone/billing/intrusion.md"
    rig.sh("atwz onboard billing --role 'Sends the invoices' && atwz onboard worker --role 'Helps out'")
    rig.sh("atwz decide --as billing 'Keep refunds.txt sorted' --why 'A script reads it'")
    rig.model.script(client.who, "", client.create(rig, "refunds.txt"), client.create(rig, foreign))
    rig.sh(client.launch("worker"))

    assert rig.requests(client.who, "billing decided.*Keep refunds.txt sorted")
    assert rig.requests(client.who, "belongs to billing")
    assert (rig.project / foreign).parent.is_dir() and not (rig.project / foreign).exists()


def an_agent_goes_on_at_a_terminal(rig: Rig) -> None:
    """With the client's own approvals on, it is briefed, and saves when the gate asks."""
    client = OTHERS[rig.variant]
    rig.sh("atwz onboard worker --role 'Helps out'")
    rig.sh("echo '## Next action\nold-next-step' | ATWZ_NOW=2020-01-01T00:00:00Z atwz checkpoint --as worker")
    save = client.mcp("checkpoint", text="## Next action\nnew-next-step")
    rig.model.script(client.who, "", client.run("ls"), Turn("worker-answer"))
    rig.model.script(client.who, "since your last checkpoint|Save it", save, Turn("Saved."))
    model = "-- -m gemini-2.5-pro" if client is GEMINI else ""
    dialog = "Trust all and continue" if client is CODEX else ""
    rig.start(f"atwz reactivate worker --launch --client {client.name} {model}", dialog)
    if dialog:
        time.sleep(1)  # It is drawn before it listens.
        rig.press("Down", "Enter")

    assert "old-next-step" in rig.request(client.who).whole
    rig.until("the turn's entry", lambda: "worker-answer" in journals(rig))
    if client.name == "opencode":
        rig.type("Save it")  # Nothing can hold up the end of its turn.
    rig.until("the checkpoint", lambda: "new-next-step" in rig.sh("atwz show worker"))
    assert "--take-over" in rig.sh(client.launch("worker"), status=1)
    assert not re.search("approved|trusts", rig.sh("atwz doctor"))
    assert "since your last checkpoint" not in journals(rig)
    if client is CODEX:
        rig.type("/compact")
        rig.until_written("SUMMARY-OF-codex")
        rig.type("Go on")
        assert "new-next-step" in rig.request("codex", "Go on").new


SCENARIOS = {
    a_task_goes_round_all_four_clients: ("headless",),
    a_session_is_resumed_compacted_and_killed: tuple(OTHERS),
    earlier_sessions_are_imported: tuple(OTHERS),
    a_worker_takes_a_handoff_and_answers_it: tuple(OTHERS),
    a_workers_edits_are_forewarned_and_guarded: tuple(OTHERS),
    an_agent_goes_on_at_a_terminal: tuple(OTHERS),
}
