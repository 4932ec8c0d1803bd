//! Questions for a person at a terminal.

use std::io::{self, IsTerminal};

use anyhow::Result;

use super::{Context, output};
use crate::error::refuse;
use crate::format::{Time, time};
use crate::page::{Style, fit};
use crate::reactivate::{Asker, Candidate};

pub struct Terminal {
    now: Time,
}

impl Terminal {
    pub fn if_attended(context: &Context) -> Option<Self> {
        (io::stdin().is_terminal() && io::stderr().is_terminal() && !context.is_json())
            .then(|| Self { now: context.now() })
    }

    fn ask(&self, question: &str) -> Result<String> {
        output::to_stderr(|page| {
            page.text(question);
        });
        let mut answer = String::new();
        match io::stdin().read_line(&mut answer)? {
            0 => Err(refuse("no answer was given", "run the command again")),
            _ => Ok(answer.trim().to_lowercase()),
        }
    }
}

impl Asker for Terminal {
    fn pick(&self, candidates: &[(&Candidate, String)]) -> Result<usize> {
        output::to_stderr(|page| {
            let room = page.width().unwrap_or(80).saturating_sub(4);
            for (number, (it, last_words)) in (1..).zip(candidates) {
                page.styled(Style::Id, format!("{number}  ")).line(fit(&it.title, room));
                let state = if it.interrupted { ", interrupted" } else { "" };
                let branch = it.branch.as_ref().map(|branch| format!(" on {branch}")).unwrap_or_default();
                let facts = format!("{}{branch}, {} ago{state}", it.name, time::age(it.last, self.now));
                for line in [&facts, last_words].into_iter().filter(|line| !line.is_empty()) {
                    page.text("   ").styled(Style::Dim, fit(line, room)).end_line();
                }
            }
        });
        loop {
            let answer = self.ask(&format!("Which one? [1-{}, Enter for 1] ", candidates.len()))?;
            let number = if answer.is_empty() { Some(1) } else { answer.parse().ok() };
            if let Some(number) = number.filter(|number| (1..=candidates.len()).contains(number)) {
                return Ok(number - 1);
            }
        }
    }

    fn confirm(&self, question: &str) -> Result<bool> {
        Ok(matches!(self.ask(&format!("{question} [Y/n] "))?.as_str(), "" | "y" | "yes"))
    }
}
