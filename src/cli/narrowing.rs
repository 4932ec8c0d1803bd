//! The options that `log` and `search` share.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Context;
use crate::audit::Filter;
use crate::model::Kind;
use crate::model::time::Edge;

#[derive(clap::Args)]
pub struct Narrowing {
    /// Only these kinds of commit
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = kinds(), ignore_case = true)]
    pub kind: Vec<Kind>,
    /// From this date or time on, or after this commit
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Up to this date, time or commit
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
}

fn kinds() -> impl TypedValueParser<Value = Kind> {
    let words = PossibleValuesParser::new(Kind::ALL.iter().map(|kind| kind.as_str()));
    words.map(|word| Kind::parse(&word).unwrap_or(Kind::Other))
}

impl Narrowing {
    pub fn filter(self, context: &Context) -> Result<Filter> {
        Ok(Filter {
            kinds: self.kind,
            since: self.since.map(|when| context.when(&when, Edge::Start)).transpose()?,
            until: self.until.map(|when| context.when(&when, Edge::End)).transpose()?,
            ..Filter::default()
        })
    }
}
