//! The demo's folders and clock, and the real commands that it runs there.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use chrono::{Days, NaiveDate, NaiveTime};
use serde_json::json;

use crate::format::Time;
use crate::state::Job;
use crate::store::{self, Location};

/// The story ends yesterday, so that whatever the user does next comes after it.
const DAYS: u64 = 3;

pub struct Stage {
    root: PathBuf,
    today: Time,
    pub machine: &'static str,
    now: Time,
}

impl Stage {
    pub fn new(root: &Path, today: Time) -> Self {
        Self { root: root.to_owned(), today, machine: "", now: today }
    }

    /// The date of the story's day, counted from 1.
    pub fn date(&self, day: u64) -> NaiveDate {
        self.today.date_naive() - Days::new(DAYS + 1 - day)
    }

    pub fn set(&mut self, machine: &'static str, day: u64, time: NaiveTime) -> Result<()> {
        self.machine = machine;
        self.now = self
            .date(day)
            .and_time(time)
            .and_local_timezone(*self.today.offset())
            .single()
            .context("no such time")?;
        Ok(fs::create_dir_all(self.root.join(machine))?)
    }

    /// Runs one line of the story, and returns what it printed.
    pub fn run(&self, line: &str, input: &str) -> Result<String> {
        let dir = self.root.join(self.machine);
        let words = shlex::split(line).unwrap_or_default();
        match words.split_first().map(|(program, args)| (program.as_str(), args)) {
            Some(("git", args)) => store::plain_git(&dir, args, &self.environment()),
            Some(("atwz", args)) => self.atwz(&dir, args, input),
            Some(("write", [file])) => {
                let file = dir.join(file);
                fs::create_dir_all(file.parent().unwrap_or(&dir))?;
                fs::write(file, input)?;
                Ok(String::new())
            }
            Some(("session", [id])) => self.session(&dir, id, input).map(|()| String::new()),
            Some(("wait", [])) => self.wait_for_workers(&dir).map(|()| String::new()),
            Some(("lose", [])) => Ok(fs::remove_dir_all(&dir).map(|()| String::new())?),
            _ => bail!("no such command"),
        }
        .with_context(|| format!("the demo stopped at `{line}`"))
    }

    /// Plays Claude Code: writes a transcript whose lines are spoken by the user and the agent in turn,
    /// and runs the hooks that record it.
    fn session(&self, dir: &Path, id: &str, conversation: &str) -> Result<()> {
        let transcript = self.root.join(format!("{id}.jsonl"));
        let mut records = String::new();
        for (index, (words, role)) in
            conversation.lines().zip(["user", "assistant"].iter().cycle()).enumerate()
        {
            let message = json!({ "role": role, "content": [{ "type": "text", "text": words }] });
            let record = json!({ "type": role, "uuid": format!("{id}-{index}"), "timestamp": self.now, "message": message });
            records.push_str(&format!("{record}\n"));
        }
        fs::write(&transcript, records)?;
        for event in ["Stop", "SessionEnd"] {
            let payload = json!({ "hook_event_name": event, "session_id": id, "transcript_path": transcript, "cwd": dir });
            self.atwz(dir, &["hook".into()], &payload.to_string())?;
        }
        Ok(fs::remove_file(transcript)?)
    }

    /// Until all is sent, and no worker writes in the folder any more.
    fn wait_for_workers(&self, dir: &Path) -> Result<()> {
        let location = Location::find(dir).context("no repository")?;
        let is_busy = |job: &Job| job.is_due(&location) || job.has_worker(&location);
        while let Some(job) = Job::ALL.into_iter().find(is_busy) {
            job.failure(&location).map_or(Ok(()), |failure| Err(anyhow::anyhow!(failure)))?;
            // In a client's sandbox no worker starts by itself.
            self.atwz(dir, &["background".into(), job.name().into()], "")?;
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        Ok(())
    }

    fn atwz(&self, dir: &Path, args: &[String], input: &str) -> Result<String> {
        let mut command = Command::new(env::current_exe()?);
        command.args(args).current_dir(dir).envs(self.environment());
        // Whoever runs the demo plays no part in it.
        command
            .env_remove("ATWZ_AGENT")
            .env_remove("ATWZ_RECORD")
            .env_remove("CLAUDE_PID")
            .env_remove("CLAUDE_PROJECT_DIR")
            .env_remove("CLAUDE_CODE_SESSION_ID")
            .env_remove("CODEX_THREAD_ID")
            .env_remove("ATWZ_OPENCODE_SESSION");
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        child.stdin.take().context("no standard input")?.write_all(input.as_bytes())?;
        let output = child.wait_with_output()?;
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        ensure!(output.status.success(), "{}", said.trim());
        Ok(said)
    }

    /// The user's own git settings, such as signing and hooks, have no part in the story.
    fn environment(&self) -> Vec<(&'static str, String)> {
        let clock =
            ["ATWZ_NOW", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, self.now.to_rfc3339()));
        let fixed = [
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_AUTHOR_NAME", "user"),
            ("GIT_COMMITTER_NAME", "user"),
            ("EMAIL", "demo@localhost"),
            ("ATWZ_PASSPHRASE", "the demo has no secrets"),
        ];
        // So that the user's list of projects stays as it is.
        let state = ("XDG_STATE_HOME", self.root.join("state").to_string_lossy().into_owned());
        fixed.into_iter().map(|(name, value)| (name, value.to_owned())).chain(clock).chain([state]).collect()
    }
}
