"""A scratch project in which the real clients run, with a home and a key of their own."""

import contextlib
import json
import os
import re
import select
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import profiles
from model import Model, Request

T = TypeVar("T")

KEY = "dummy-key-for-the-scripted-model"
PATIENCE = 90
# A command that is still running when the client is killed.
ENDLESS = "tail -f README.md"
# What a hook logs whose client was killed between starting it and sending it the event.
NEVER_SENT = "is not a hook's JSON: EOF while parsing a value at line 1 column 0"


def kill_and_wait(pid: int) -> None:
    """A process of many threads takes a moment to die, and until then its work counts as running."""
    with contextlib.suppress(ProcessLookupError), open(os.pidfd_open(pid)) as process:
        os.kill(pid, signal.SIGKILL)
        assert select.select([process], [], [], PATIENCE)[0], f"process {pid} outlived SIGKILL"


class Rig:
    def __init__(self, folder: Path, programs: Path, variant: str) -> None:
        self.folder, self.variant, self._programs = folder, variant, programs
        self.model = Model(folder / "requests.log")
        self._url = self.model.serve()
        self._pane = ""
        self._has_killed = False
        self._headless: subprocess.Popen[bytes] | None = None
        (folder / "tmp").mkdir()
        self.move_to("shop")
        self.sh("git init -q -b main . && echo Shop > README.md && atwz install && git add -A && git commit -qm 'Start'")

    def move_to(self, name: str) -> None:
        """Goes on in another folder, with an empty home, as on another machine."""
        self.project, home = self.folder / name, self.folder / f"{name}-home"
        self.project.mkdir(exist_ok=True)
        config = home / ".claude"
        config.mkdir(parents=True)

        def hook(command: str) -> list[Any]:
            return [{"hooks": [{"type": "command", "command": command}]}]

        prompted = hook(f"cat >> {self.folder}/prompts")
        settings = {
            "teammateMode": "tmux" if self.variant == "tmux" else "in-process",
            # `expr` prints its argument as `echo` does, and a brief does not drop it as looking around.
            "permissions": {"defaultMode": "default", "allow": [f"Bash({ENDLESS})", "Bash(expr *)"]},
            "hooks": {
                "SessionStart": hook(f"echo $CLAUDE_PID >> {self.folder}/clients"),
                "PermissionRequest": prompted,
                "Notification": [{"matcher": ".*permission_prompt", **prompted[0]}],
            },
        }
        first_run_answers = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        (config / "settings.json").write_text(json.dumps(settings))
        (config / ".claude.json").write_text(json.dumps(first_run_answers))
        (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
        self._socket = name
        self._env = {
            "PATH": f"{self._programs}:/usr/bin:/bin",
            "HOME": str(home),
            "CLAUDE_CONFIG_DIR": str(config),
            "TMPDIR": str(self.folder / "tmp"),
            "TMUX_TMPDIR": str(self.folder / "tmp"),
            "SHELL": "/bin/bash",
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            "ATWZ_PASSPHRASE": "six words that nobody would guess",
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self._url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            **profiles.write(home, self.project, self._url),
        }
        # Codex runs a login shell.
        (home / ".bash_profile").write_text(f"export PATH={self._env['PATH']}\n")

    def _call(self, *argv: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            argv,
            env=self._env,
            cwd=self.project,
            text=True,
            timeout=PATIENCE,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def _tmux(self, *argv: str) -> str:
        return self._call("tmux", "-L", self._socket, "-f", "/dev/null", *argv).stdout

    def sh(self, command: str, status: int = 0) -> str:
        done = self._call("bash", "-c", command)
        assert done.returncode == status, f"{command}: exit {done.returncode}\n{done.stdout}"
        return done.stdout

    def start(self, command: str = "claude", ready: str = "❯") -> None:
        size = ("-x", "240", "-y", "60")
        self._pane = self._tmux("new-session", "-dP", "-F", "#{pane_id}", *size, command).strip()
        self.until("the client's prompt", lambda: ready in self._screen(self._pane))

    def start_headless(self, command: str) -> None:
        with (self.folder / "output").open("w") as output:
            self._headless = subprocess.Popen(
                ["bash", "-c", command],
                env=self._env,
                cwd=self.project,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def type(self, text: str) -> None:
        time.sleep(1)  # The prompt is drawn before it listens.
        self.press("-l", text)
        self.until("the typed text", lambda: text in self._screen(self._pane))
        time.sleep(0.5)  # An Enter that follows at once counts as pasted.
        self.press("Enter")

    def trust(self, folder: Path) -> None:
        """Answers the question that Claude Code asks in a folder that is new to it."""
        file = Path(self._env["CLAUDE_CONFIG_DIR"]) / ".claude.json"
        answers = json.loads(file.read_text())
        answers["projects"][str(folder)] = {"hasTrustDialogAccepted": True}
        file.write_text(json.dumps(answers))

    def press(self, *keys: str) -> None:
        self._tmux("send-keys", "-t", self._pane, *keys)

    def kill(self) -> None:
        """SIGKILL for every client that this rig has started: the lead, and tmux teammates."""
        if self._headless:
            os.killpg(self._headless.pid, signal.SIGKILL)
            # A client's launcher dies before the client does, whose parent is then this process.
            with contextlib.suppress(ChildProcessError):
                while True:
                    os.waitpid(-self._headless.pid, 0)
            self._headless = None
        clients = self.folder / "clients"
        clients.touch()
        for pid in set(clients.read_text().split()):
            kill_and_wait(int(pid))
        clients.unlink()
        self._tmux("kill-server")
        self._socket, self._pane, self._has_killed = self._socket + "+", "", True
        self.model.requests.clear()

    def lose_machine(self) -> None:
        """Deletes the project and its home. A worker that is still writing there makes the first try fail."""
        self.sh("until rm -rf ../shop ../shop-home; do sleep 0.2; done")

    def until(self, what: str, condition: Callable[[], T | None]) -> T:
        deadline = time.monotonic() + PATIENCE
        while not (found := condition()):
            assert time.monotonic() < deadline, f"gave up waiting for {what}"
            assert not self._headless or self._headless.poll() is None, f"it ended before {what}"
            self.check_undisturbed()
            self._decline_auto_mode()
            time.sleep(0.2)
        return found

    def _decline_auto_mode(self) -> None:
        """A new profile is offered it once, and holds back messages until it has answered."""
        if self._pane and "No, keep manual mode" in self._screen(self._pane):
            self.press("Escape")
            time.sleep(1)

    def requests(self, who: str, pattern: str = "") -> list[Request]:
        """The requests of `who`, since the last kill, whose new text matches `pattern`."""
        return [r for r in self.model.requests if r.who == who and re.search(pattern, r.new, re.S)]

    def request(self, who: str, pattern: str = "") -> Request:
        """Waits for the first such request."""
        return self.until(f"{who} to be sent {pattern!r}", lambda: self.requests(who, pattern))[0]

    def until_written(self, *texts: str) -> None:
        """The client writes its transcripts a moment after the fact, and a kill loses the rest."""

        def written() -> bool:
            files = (file for it in profiles.TRANSCRIPTS for file in Path(self._env["HOME"]).glob(it))
            transcripts = "".join(file.read_text(errors="replace") for file in files)
            return all(text in transcripts for text in texts)

        self.until(f"the transcripts to hold {texts}", written)

    def check_undisturbed(self) -> None:
        prompts, log = self.folder / "prompts", self.project / ".git/atwz/hook-errors.log"
        assert not prompts.exists(), f"{prompts.name}: {prompts.read_text()}"
        errors = log.read_text().splitlines() if log.exists() else []
        assert all(self._has_killed and error.endswith(NEVER_SENT) for error in errors), f"{log.name}: {errors}"

    def _screen(self, pane: str) -> str:
        return self._tmux("capture-pane", "-pJ", "-t", pane).rstrip()

    def screens(self) -> str:
        panes = re.findall(r"^%\d+$", self._tmux("list-panes", "-aF", "#{pane_id}"), re.M)
        if self._headless:
            return (self.folder / "output").read_text()
        return "\n".join(f"--- pane {pane}\n{self._screen(pane)}" for pane in panes)
