//! Teams and their documents, through the real binary.

mod by_hand;
mod documents;
mod handoffs;
mod life;
mod lists;
mod names;
mod staff;
mod status;

use serde_json::Value;

use crate::sandbox::Sandbox;

const ROSTER: &str = "shop_team/TEAMMATE_INFO.json";

/// The `field` of each element of a JSON list.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}

impl Sandbox {
    /// Runs a command that creates something, and returns its id.
    #[track_caller]
    fn id(&self, line: &str) -> String {
        self.json(line)["id"].as_str().unwrap().to_owned()
    }

    /// The subjects in an agent's inbox.
    #[track_caller]
    fn inbox(&self, agent: &str) -> Vec<String> {
        each(&self.json(&format!("inbox --as {agent}"))["inbox"], "subject")
            .into_iter()
            .map(String::from)
            .collect()
    }

    /// The texts of an agent's open tasks or promises.
    #[track_caller]
    fn open(&self, noun: &str, agent: &str) -> Vec<String> {
        let listed = self.json(&format!("{noun} list {agent}"));
        each(&listed[format!("{noun}s")], "text").into_iter().map(String::from).collect()
    }

    /// A member's entry in the stored roster of `shop_team`.
    #[track_caller]
    fn entry(&self, name: &str) -> Value {
        let roster: Value = serde_json::from_str(&self.stored(ROSTER)).unwrap();
        roster["active_teammates"]
            .as_array()
            .unwrap()
            .iter()
            .find(|entry| entry["name"] == name)
            .unwrap()
            .clone()
    }

    /// The stored text of the document that a command returned.
    #[track_caller]
    fn text_of(&self, document: &Value) -> String {
        self.stored(document["path"].as_str().unwrap())
    }

    fn commits(&self) -> usize {
        self.git("rev-list --count atwz").parse().unwrap()
    }
}
