//! The table of leads and solo agents in the zone's README, in English or Chinese.

use crate::format::markdown::{self, LineEditor};
use crate::format::text;

const HEADINGS: [&str; 2] = ["Project Team Members", "项目组成员"];
/// Each column's English and Chinese title, in the order of [`MemberRow`]'s fields.
const COLUMNS: [[&str; 2]; 5] = [
    ["Role Name", "角色名"],
    ["English Name", "英文名"],
    ["Workstation Directory", "工位目录"],
    ["Mode", "模式"],
    ["Brief Responsibilities", "职责简述"],
];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct MemberRow {
    /// A name in the user's language; may be blank.
    pub role_name: String,
    pub english_name: String,
    /// The workstation's folder, such as `shop_team`.
    pub dir: String,
    pub is_team: bool,
    pub duties: String,
}

/// The table as it lies in the file.
struct Table {
    /// Where each of [`COLUMNS`] is, if the table has it.
    places: [Option<usize>; 5],
    width: usize,
    rows: Vec<(usize, Vec<String>)>,
    last_line: usize,
}

impl Table {
    fn find(text: &str) -> Option<Self> {
        // The framework's own part of the README may show an example of the table.
        let start = text.lines().position(|line| line.contains("<!-- FRAMEWORK:END")).unwrap_or(0);
        let mut lines =
            markdown::prose(text).filter(|(index, line)| *index >= start && !line.trim().is_empty());
        let mut table = lines.find_map(|(index, line)| {
            let header = markdown::cells(line)?;
            let places = COLUMNS.map(|titles| {
                header.iter().position(|cell| {
                    titles.iter().any(|title| markdown::bare(cell).eq_ignore_ascii_case(title))
                })
            });
            places[2].map(|_| Self { places, width: header.len(), rows: Vec::new(), last_line: index })
        })?;
        for (index, cells) in lines.map_while(|(index, line)| Some((index, markdown::cells(line)?))) {
            table.last_line = index;
            if !markdown::is_rule(&cells) {
                table.rows.push((index, cells));
            }
        }
        Some(table)
    }

    fn read(&self, cells: &[String]) -> MemberRow {
        let [role_name, english_name, dir, mode, duties] =
            self.places.map(|place| place.and_then(|place| cells.get(place)).map_or("", String::as_str));
        MemberRow {
            role_name: markdown::bare(role_name).to_owned(),
            english_name: markdown::bare(english_name).to_owned(),
            dir: markdown::bare(dir).trim_end_matches('/').rsplit('/').next().unwrap_or_default().to_owned(),
            is_team: markdown::bare(mode).eq_ignore_ascii_case("team"),
            duties: duties.to_owned(),
        }
    }

    fn row_of(&self, dir: &str) -> Option<&(usize, Vec<String>)> {
        self.rows.iter().find(|(_, cells)| self.read(cells).dir.eq_ignore_ascii_case(dir))
    }

    /// The row's line, keeping the cells of columns that are not ours.
    fn render(&self, row: &MemberRow, mut cells: Vec<String>) -> String {
        cells.resize(self.width.max(cells.len()), String::new());
        let mode = if row.is_team { "team" } else { "flat" };
        let values = [&row.role_name, &row.english_name, &format!("`{}/`", row.dir), mode, &row.duties];
        for (place, value) in self.places.iter().zip(values) {
            if let Some(place) = *place {
                value.clone_into(&mut cells[place]);
            }
        }
        markdown::row(&cells)
    }
}

pub fn rows(text: &str) -> Vec<MemberRow> {
    let Some(table) = Table::find(text) else { return Vec::new() };
    table.rows.iter().map(|(_, cells)| table.read(cells)).filter(|row| !row.dir.is_empty()).collect()
}

/// Puts `row` in place of the row for the folder `dir`, or adds it. A README without a table gets one.
pub fn set(bytes: &[u8], dir: &str, row: &MemberRow) -> Vec<u8> {
    let text = text::verbatim(bytes);
    let mut editor = LineEditor::new(bytes);
    match Table::find(&text) {
        Some(table) => match table.row_of(dir) {
            Some((line, cells)) => editor.change(*line, |_| table.render(row, cells.clone())),
            None => editor.insert(table.last_line + 1, &table.render(row, Vec::new())),
        },
        None => {
            let heading = markdown::prose(&text).filter_map(|(index, line)| {
                let (_, title) = markdown::heading(line)?;
                Some((index, HEADINGS.iter().position(|known| title.eq_ignore_ascii_case(known))?))
            });
            let heading = heading.last();
            let titles = COLUMNS.map(|titles| titles[heading.map_or(0, |(_, language)| language)]);
            let table = Table { places: [0, 1, 2, 3, 4].map(Some), width: 5, rows: Vec::new(), last_line: 0 };
            let lines = format!(
                "\n{}\n|---|---|---|---|---|\n{}",
                markdown::row(&titles),
                table.render(row, Vec::new())
            );
            match heading {
                Some((index, _)) => editor.insert(index + 1, &lines),
                None => editor.push_block(&format!("## {}\n{lines}", HEADINGS[0])),
            }
        }
    }
    editor.finish()
}

/// Drops the last row for the folder `dir`.
pub fn remove(bytes: &[u8], dir: &str) -> Vec<u8> {
    let mut editor = LineEditor::new(bytes);
    if let Some(table) = Table::find(&text::decode(bytes))
        && let Some((line, _)) = table.rows.iter().rfind(|(_, cells)| table.read(cells).dir == dir)
    {
        editor.remove(*line);
    }
    editor.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chinese_table_is_kept_current_in_place() {
        let readme = "## 项目组成员\n\n| 角色名 | 英文名 | 工位目录 | 模式 | 职责简述 | 备注 |\n|---|---|---|---|---|---|\n\
            | 店长 | Shop | `shop/` | flat | 看店 | 早班 |\n\nAfter\n";
        let row = MemberRow { dir: "shop_team".into(), is_team: true, ..rows(readme).remove(0) };
        let promoted = String::from_utf8(set(readme.as_bytes(), "shop", &row)).unwrap();
        assert_eq!(promoted, readme.replace("`shop/` | flat", "`shop_team/` | team"));
    }

    #[test]
    fn a_readme_without_a_table_gets_one() {
        let row = |dir: &str| MemberRow { dir: dir.into(), duties: "a | b".into(), ..MemberRow::default() };
        let readme = set(&set(b"# Zone", "a", &row("a")), "b", &row("b"));
        assert_eq!(rows(&text::decode(&readme)), [row("a"), row("b")]);
    }
}
