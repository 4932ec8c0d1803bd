//! The options that `log` and `search` share.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::audit::log::request;
use crate::format::Kind;

#[derive(clap::Args)]
pub struct FilterArgs {
    /// Only these kinds of commit
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = kinds(), ignore_case = true)]
    kind: Vec<Kind>,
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

impl From<FilterArgs> for request::FilterOptions {
    fn from(FilterArgs { kind, since, until }: FilterArgs) -> Self {
        Self { kinds: kind, since, until }
    }
}
