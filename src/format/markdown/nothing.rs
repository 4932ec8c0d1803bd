//! The ways to say that a list or a section has nothing in it.

/// Whether the text is blank, or one word for that: `None`, `(暂无)`, `_n/a_`.
pub fn says_nothing(text: &str) -> bool {
    const WORDS: [&str; 10] =
        ["", "none", "none yet", "nothing", "nothing yet", "n/a", "empty", "无", "暂无", "없음"];
    let word = text.trim_matches(|c: char| !c.is_alphanumeric());
    WORDS.iter().any(|nothing| word.eq_ignore_ascii_case(nothing))
}

/// Whether an item only says that the list has no news: `No open commitments.`, `Unchanged; see above`.
/// Its first clause must speak of nothing but the list, so `Nothing ships before Friday` is news.
pub fn is_no_news(item: &str) -> bool {
    const OPENINGS: [&str; 9] = ["none", "nothing", "no", "unchanged", "same", "see", "无", "暂", "没"];
    const OF_THE_LIST: &str = "new open other others outstanding pending active further else more change changes \
        changed commitment commitments promise promises decision decisions md made owed recorded yet so far \
        since as at in for from to of the this that last previous checkpoint session turn task time moment now \
        right today currently present before above report add note are is were was has have been 无 有 变 化 更 新 \
        的 增 承 诺 决 策 定";
    let item = item.trim_start_matches(|c: char| !c.is_alphanumeric()).to_lowercase().replace(" - ", ";");
    let clause = item.split(['.', ';', '(', '—', '–', '。', '；', '，', '（']).next().unwrap_or_default();
    let spaced: String =
        clause.chars().flat_map(|c| [c, ' '].into_iter().take(1 + usize::from(!c.is_ascii()))).collect();
    let mut words = spaced.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.next().is_some_and(|first| OPENINGS.contains(&first))
        && words.all(|word| OF_THE_LIST.split(' ').any(|known| known == word))
}
