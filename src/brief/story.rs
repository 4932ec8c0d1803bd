//! Telling a story: each request, with what came of it. Recorded text is always on one line behind a label,
//! so none can pass for a section or for another speaker.

use crate::format::journal::digest::{Background, ChosenPassage, Digest, Selector, StoryMessage, Voice};
use crate::format::text;
use crate::work::Work;

/// Stands for passages that are left out.
const GAP: &str = "…";
/// In bytes. The agent's next message starts a new line after one this long.
const LONG_LINE: usize = 500;
const LONGEST_NAME: usize = 40;

pub struct Narrator<'a> {
    digest: &'a Digest,
    selector: Selector<'a>,
    background: Background,
    /// The git identity and the name of each person other than the reader's user.
    others: Vec<(&'a str, String)>,
}

pub struct Telling {
    pub lines: Vec<String>,
    pub is_whole: bool,
}

impl<'a> Narrator<'a> {
    pub fn new(digest: &'a Digest, background: Background, work: &Work) -> Self {
        let named = |person: &'a String| Some((person.as_str(), work.name_unless_mine(person)?));
        let others = digest.people.iter().filter_map(named).collect();
        Self { digest, selector: digest.story.selector(background), background, others }
    }

    /// As much as `room` characters hold, and at least the start of the first request.
    pub fn tell(&self, room: usize) -> Telling {
        let selection = self.selector.select(room, None);
        let mut ranks: Vec<usize> = selection.chosen.iter().map(|chosen| chosen.rank).collect();
        ranks.sort_unstable();
        ranks.dedup();
        let up_to = |rank: usize| {
            let chosen = selection.chosen.iter().filter(|chosen| chosen.rank <= rank);
            self.lines(&chosen.copied().collect::<Vec<_>>())
        };
        // A selection does not count the labels, so its last choices may have to go.
        let fits =
            |rank: &usize| up_to(*rank).iter().map(|line| line.chars().count() + 1).sum::<usize>() <= room;
        let fitting = if ranks.last().is_some_and(fits) { ranks.len() } else { ranks.partition_point(fits) };
        let lines = ranks.get(fitting.saturating_sub(1)).map_or_else(Vec::new, |&rank| up_to(rank));
        Telling {
            lines,
            is_whole: selection.is_whole && fitting == ranks.len() && !self.digest.story.is_thinned,
        }
    }

    /// The name of the user who made this request, unless that is the reader's own.
    pub fn other_user(&self, request: &StoryMessage) -> Option<&str> {
        let Voice::User { person: Some(person), .. } = &request.voice else { return None };
        self.others.iter().find(|(identity, _)| identity == person).map(|(_, name)| name.as_str())
    }

    fn lines(&self, chosen: &[ChosenPassage]) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        let mut before: Option<&StoryMessage> = None;
        for passages in chosen.chunk_by(|one, next| std::ptr::eq(one.message, next.message)) {
            let message = passages[0].message;
            let (interlude, words) = (self.interlude(before, message), quotation(passages));
            let goes_on = before.is_some_and(|before| before.voice.is_agents() && message.voice.is_agents());
            match lines.last_mut().filter(|line| goes_on && interlude.is_empty() && line.len() < LONG_LINE) {
                Some(line) if line.ends_with(GAP) => {
                    line.push_str(&format!(" {}", words.trim_start_matches("… ")))
                }
                Some(line) => line.push_str(&format!(" {words}")),
                None => {
                    lines.extend(interlude);
                    lines.push(format!("{}: {words}", self.label(message)));
                }
            }
            before = Some(message);
        }
        lines
    }

    /// What lies between two messages that are told one after the other.
    fn interlude(&self, before: Option<&StoryMessage>, message: &StoryMessage) -> Vec<String> {
        let is_saved = |message: &StoryMessage| self.background.is_in_checkpoint(message.moment.order);
        let mut lines = Vec::new();
        if before.is_some_and(is_saved) && !is_saved(message) {
            lines.push("(Here you saved the checkpoint.)".to_owned());
        }
        let told = before.map_or(0, |before| before.requests) + usize::from(message.voice.is_users());
        if message.requests > told {
            lines.push(format!("({} left out)", text::count(message.requests - told, "request")));
        }
        lines
    }

    fn label(&self, message: &StoryMessage) -> String {
        let name = |name: &str| text::cut(&text::one_line(name), LONGEST_NAME);
        match &message.voice {
            Voice::User { occasion, .. } => {
                let occasion = occasion.as_ref().map(|occasion| format!(" ({occasion})")).unwrap_or_default();
                format!("- {}{occasion}", self.other_user(message).map_or("User".to_owned(), name))
            }
            Voice::Remark | Voice::Answer => "  You".into(),
            Voice::Note => "  Your note".into(),
            Voice::Plan => "- The approved plan".into(),
            Voice::Summary => "- The client's summary up to here".into(),
            Voice::From(sender) => format!("- From {}", name(sender)),
            Voice::To(recipient) => format!("  You, to {}", name(recipient)),
            Voice::Commit => "  Committed".into(),
            Voice::Failure(command) => {
                let last = self.digest.runs.failures.iter().find(|failure| failure.command == *command);
                let is_mended = last.is_some_and(|failure| failure.mended.is_some());
                if is_mended { "  Failed, and passed later" } else { "  Failed at this point" }.into()
            }
        }
    }
}

/// These passages of one message, with a mark wherever any of it is left out.
fn quotation(passages: &[ChosenPassage]) -> String {
    let mut words: Vec<&str> = Vec::new();
    let mut expected: Option<u64> = None;
    for ChosenPassage { passage, .. } in passages {
        if expected.map_or(passage.offset > 0, |id| id != passage.id) {
            words.push(GAP);
        }
        words.push(&passage.text);
        expected = Some(passage.id + 1);
    }
    if expected != Some(passages[0].message.end) {
        words.push(GAP);
    }
    words.join(" ").replace("; …", " …")
}
