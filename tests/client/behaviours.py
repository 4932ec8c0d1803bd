"""The rows of the table in docs/clients.md that a real client can be made to show.

tests/clients/behaviours.rs has every row, from stand-ins.
"""

import json
import time
from collections.abc import Callable
from dataclasses import replace

from clients import CLAUDE, CODEX, GEMINI, GOAL, OTHERS, Client, assert_once, journals
from dialects import Turn
from model import Request
from rig import Rig

# With no terminal, nobody could approve a tool.
ALLOWED = "--allowedTools Bash,Write,Agent"
CLIENTS = {"claude": replace(CLAUDE, arguments=f"{ALLOWED} -p"), **OTHERS}
# In seconds.
SLOWEST_KEY = 5
MOVE = "*** Begin Patch\n*** Update File: README.md\n*** Move to: {}\n@@\n Shop\n+More\n*** End Patch"


def sessions(rig: Rig) -> list[dict]:
    return json.loads(rig.sh("atwz sessions --json"))


def assert_all_understood(rig: Rig) -> None:
    report = rig.sh("atwz doctor || true")
    assert "did not understand" not in report, report


def command(client: Client, line: str, **options: object) -> Turn:
    return Turn("", client.shell[0], {client.shell[1]: line, **options})


def commands_end_as_they_did(rig: Rig) -> None:
    client, lookalike = CLIENTS[rig.variant], "System: Debian 12. Why does it fail?"
    rig.sh(f"atwz install --client {client.name}")
    background = {
        "claude": {"run_in_background": True},
        "codex": {"yield_time_ms": 250},
        "gemini": {"is_background": True},
        "opencode2": {"background": True},
    }
    commands = [
        (client.run("echo ALL-IS-$((1+1))"), "echo ALL-IS-$((1+1))\n"),
        (client.run("ls missing.txt"), "ls missing.txt (failed)\n- Error: ls: cannot access"),
        # OpenCode 1 would wait for its time limit if the shell itself were killed.
        (client.run("sh -c 'kill -9 $$'; exit $?"), "sh -c 'kill -9 $$'; exit $? (killed)"),
    ]
    # The others have no limit for one command, or move it to the background.
    if client.name == "opencode":
        commands.append((command(client, "tail -f /dev/null", timeout=500), "tail -f /dev/null (timed out)"))
    if rig.variant in background:
        # It lasts until the next command.
        waiting = "until test -e go; do sleep 0.1; done"
        commands.append((command(client, waiting, **background[rig.variant]), waiting))
        commands.append((client.run("touch go"), "touch go"))
    rig.model.script(client.who, "", *(turn for turn, _ in commands), Turn("the-answer"))
    rig.sh(client.ask(lookalike))

    rig.sh("atwz import --sessions")
    journal = journals(rig)
    assert_once(journal, f"- User: {lookalike}", *(f"- Ran: {line}" for _, line in commands))
    assert "ALL-IS-2" not in journal and "outcome unknown" not in journal, journal
    assert_all_understood(rig)


def a_subagents_work_is_its_parents_and_a_fork_inherits_it(rig: Rig) -> None:
    client, task, report = CLIENTS[rig.variant], "Write the file", "the-report"
    rig.sh(f"atwz install --client {client.name}")
    spawns = {
        "claude": [Turn("", "Agent", {"description": "Help", "prompt": task, "run_in_background": False})],
        "codex": [
            Turn("", "collaboration.spawn_agent", {"task_name": "helper", "message": task, "fork_turns": "none"}),
            Turn("", "collaboration.wait_agent", {"timeout_ms": 60_000}),
        ],
        "gemini": [Turn("", "invoke_agent", {"agent_name": "generalist", "prompt": task})],
        "opencode": [Turn("", "task", {"description": "Help", "subagent_type": "general", "prompt": task})],
        "opencode2": [Turn("", "subagent", {"description": "Help", "agent": "general", "prompt": task})],
    }
    ending = Turn("", "complete_task", {"result": {"response": report}}) if client is GEMINI else Turn(report)
    parent, child = [*spawns[rig.variant], Turn("the-answer")], [client.create(rig, "refunds.txt"), ending]

    def whoever_asks(request: Request) -> Turn:
        turns = parent if GOAL in request.whole else child
        return turns.pop(0) if turns else Turn("ok")

    rig.model.script(client.who, "", *[whoever_asks] * (len(parent) + len(child)))
    rig.sh(client.ask(GOAL))

    rig.sh("atwz import --sessions")
    assert_once(journals(rig), "- User: ", "- Spawned: ", "- Edited: refunds.txt", "- Report of ", report)
    assert_all_understood(rig)
    [origin] = sessions(rig)
    assert origin["tokens"] >= 100 * len(rig.requests(client.who)), origin
    if client is GEMINI:
        return

    forks = {
        "claude": "--continue --fork-session -p",
        "codex": f"{client.arguments} fork {origin['id']}",
        "opencode": f"{client.resuming} --fork",
    }
    rig.sh(f"{client.name} {forks[client.name]} 'Add an index'")
    rig.sh("atwz import --sessions")
    [fork] = [session for session in sessions(rig) if session["id"] != origin["id"]]
    assert_once(journals(rig), GOAL, "- User: Add an index", "- Edited: refunds.txt")
    assert GOAL in rig.sh(f"atwz brief {fork['id']}")
    assert 100 <= fork["tokens"] < 200, fork


def a_patch_is_guarded_to_its_last_path(rig: Rig) -> None:
    client, foreign = OTHERS[rig.variant], "_agent_team_work_zone/billing/intrusion.md"
    rig.sh("atwz onboard billing --role 'Sends the invoices' && atwz onboard worker --role 'Helps out'")
    tool = "patch" if rig.variant == "opencode2" else "apply_patch"
    argument = "patch" if client is CODEX else "patchText"
    moves = [Turn("", tool, {argument: MOVE.format(target)}) for target in (foreign, "MANUAL.md")]
    rig.model.script(client.who, "", *moves, Turn("the-answer"))
    rig.sh(client.launch("worker") + ("" if client is CODEX else " -m mock/gpt-5"))

    assert rig.requests(client.who, "belongs to billing") and not (rig.project / foreign).exists()
    assert_once(journals(rig), f"- Refused: an edit of {foreign}", "- Edited: README.md", "- Edited: MANUAL.md")


def a_linked_worktree_runs_the_hooks(rig: Rig) -> None:
    """One worktree is there before the installation, and one is made after it."""
    rig.sh("git worktree add -q ../earlier && atwz install --client codex && git worktree add -q ../later")
    rig.model.script("codex", "", CODEX.mcp("search", text="refunds"), Turn("the-answer"))
    for name in ("earlier", "later"):
        rig.sh(f"cd ../{name} && {CODEX.ask(f'Work on the {name} one')}")
    assert_once(journals(rig), "Work on the earlier one", "Work on the later one", "- Called: atwz search\n")


def shows(rig: Rig, text: str) -> None:
    rig.until(f"the screen to show {text!r}", lambda: text in rig.screens())


def press_until(rig: Rig, key: str, what: str, condition: Callable[[], object]) -> None:
    """A client draws before it listens, and drops the keys that come between. So one is pressed again."""
    pressed_at = 0.0

    def has_worked() -> bool:
        nonlocal pressed_at
        if condition():
            return True
        if time.monotonic() - pressed_at > SLOWEST_KEY:
            rig.press(key)
            pressed_at = time.monotonic()
        return False

    rig.until(what, has_worked)


def start_at_a_terminal(rig: Rig, client: Client) -> None:
    starts = {
        "codex": "codex --dangerously-bypass-hook-trust",
        "gemini": "gemini -m gemini-2.5-pro -i",
        "opencode": "opencode --prompt",
    }
    rig.start(f"{starts[client.name]} '{GOAL}'", "")


def turn_ends(rig: Rig, answer: str) -> None:
    rig.until(f"the turn that ends with {answer}", lambda: answer in journals(rig))
    shows(rig, answer)


def the_user_declines_and_sets_a_goal_at_a_terminal(rig: Rig) -> None:
    client, asks = OTHERS[rig.variant], {"permission": {"bash": "ask"}}
    rig.sh(f"atwz install --client {client.name}")
    (rig.project / "opencode.json").write_text(json.dumps(asks))
    outside_the_sandbox = {"sandbox_permissions": "require_escalated", "justification": "To tidy up"}
    rig.model.script(client.who, GOAL, command(client, "touch ledger", **(outside_the_sandbox if client is CODEX else {})))
    rig.model.script(client.who, "Leave it", Turn("answer-one"))
    dialog = {"codex": "Would you like to run", "gemini": "Allow execution", "opencode": "Permission required"}

    start_at_a_terminal(rig, client)
    shows(rig, dialog[client.name])
    press_until(rig, "Escape", "the refusal", lambda: dialog[client.name] not in rig.screens())
    rig.type("Leave it")
    turn_ends(rig, "answer-one")
    assert_once(journals(rig), "touch ledger", "- Refused: touch ledger", f"- User: {GOAL}")
    assert "taken back" not in journals(rig), journals(rig)

    if rig.variant in ("codex", "opencode2"):
        rig.model.script(client.who, "Port the ledger", Turn("answer-two"))
        rig.type("/goal Port the ledger")
        rig.until("the goal's first turn", lambda: "answer-two" in journals(rig))
        assert_once(journals(rig), "- User: Port the ledger\n")


def the_user_answers_runs_and_rewinds_at_a_terminal(rig: Rig) -> None:
    client = OTHERS[rig.variant]
    rig.sh(f"atwz install --client {client.name} && echo FIRST-ROW > customers.csv")
    options = [{"label": label, "description": "A store"} for label in ("Plain files", "Redis")]
    question = {"question": "Which store?", "header": "Store", "options": options}
    asking = {
        "gemini": Turn("", "ask_user", {"questions": [{**question, "type": "choice"}]}),
        "opencode": Turn("", "question", {"questions": [question]}),
    }.get(client.name)
    rig.model.script(client.who, GOAL, *filter(None, [asking]), Turn("answer-one"))
    rig.model.script(client.who, "Drop the table", Turn("answer-two"))
    rig.model.script(client.who, "Add an index", Turn("answer-three"))

    start_at_a_terminal(rig, client)
    if asking:
        shows(rig, "Redis")
        press_until(rig, "Enter", "the reply", lambda: rig.requests(client.who)[1:])
    turn_ends(rig, "answer-one")

    rig.press("!")
    rig.type("cat customers.csv")
    shows(rig, "FIRST-ROW")
    if client is GEMINI:
        press_until(rig, "Escape", "the end of shell mode", lambda: "shell mode" not in rig.screens())
    rig.type("Drop the table")
    turn_ends(rig, "answer-two")

    def is_rewound() -> bool:
        return "answer-two" not in rig.screens()

    if client is CODEX:
        press_until(rig, "Escape", "the last prompt", lambda: "Browsing" in rig.screens())
        press_until(rig, "Enter", "the rewind", is_rewound)
    elif client is GEMINI:
        rig.type("/rewind")
        shows(rig, "Stay at current position")
        press_until(rig, "Up", "the last prompt", lambda: "● Drop the table" in rig.screens())
        press_until(rig, "Enter", "the rewind", is_rewound)
    else:
        rig.type("/undo")
        rig.until("the rewind", is_rewound)
    # The prompt that was taken back is there to be edited.
    shows(rig, "Drop the table")
    press_until(rig, "C-u", "an empty prompt", lambda: "Drop the table" not in rig.screens())
    rig.type("Add an index")
    turn_ends(rig, "answer-three")

    journal, brief = journals(rig), rig.sh(f"atwz brief {sessions(rig)[0]['id']}")
    assert_once(journal, "- Ran by the user: cat customers.csv", "- User: Drop the table", "taken back: 1")
    assert "FIRST-ROW" not in journal, journal
    assert not asking or "- Asked: Which store?\n- User, answering: Plain files" in journal, journal
    assert GOAL in brief and "Add an index" in brief and "Drop the table" not in brief, brief
    assert_all_understood(rig)


SCENARIOS = {
    commands_end_as_they_did: tuple(CLIENTS),
    a_subagents_work_is_its_parents_and_a_fork_inherits_it: tuple(CLIENTS),
    a_patch_is_guarded_to_its_last_path: ("codex", "opencode", "opencode2"),
    the_user_declines_and_sets_a_goal_at_a_terminal: tuple(OTHERS),
    the_user_answers_runs_and_rewinds_at_a_terminal: tuple(OTHERS),
    a_linked_worktree_runs_the_hooks: ("codex",),
}
