//! Documents as models type them.

use super::*;

const NAME: &str = "price_bot_PROJECT_STATUS_20270203_0915_tax_rates.md";
const CLEAN: &str = "---\nstatus: OPEN\nfrom: Billing\nto: [Shop, Legal]\ndate: 2027-02-03 09:15\nsubject: \"fix: the #42 thing\"\n---\nBody\n";

fn parse(text: &str) -> DocumentFile {
    DocumentFile::parse(NAME, text.as_bytes(), FixedOffset::east_opt(0).unwrap())
}

fn spellings() -> Vec<String> {
    vec![
        CLEAN.replace('"', ""),
        CLEAN.replace("[Shop, Legal]", "Shop, Legal  # both"),
        CLEAN.replace("[Shop, Legal]", "@Shop @Legal"),
        CLEAN.replace(" [Shop, Legal]", "\n  - Shop\n  - 'Legal'"),
        CLEAN.replace(" [Shop, Legal]", "\n- Shop\n- Legal"),
        CLEAN.replace("status: OPEN", "Status:\topen # new"),
        CLEAN.replace("from: ", "\tFrom : "),
        CLEAN.replace("from: ", "from："),
        CLEAN.replace("date:", "watchlist:\n  status: lost\n\n# a comment\ndate:"),
        CLEAN.replace("2027-02-03", "02/03/2027"),
        CLEAN.replace("\"fix: the #42 thing\"", ">-\n  fix: the\n  #42 thing").replace("\n  #42", " #42"),
        CLEAN.replace("---\nBody", "\nBody"),
        CLEAN.replace("---\n", "\n").replace("from:", "**From:**").replace("to:", "- **To**:"),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace("---\nstatus", "---\n```yaml\nstatus").replace("---\nBody", "```\n---\nBody"),
        CLEAN.replace("Billing", "Billing."),
        format!("```yaml\n{CLEAN}"),
        format!("# A title\n\n{CLEAN}"),
        format!("**From:** Billing\n**To:** shop, legal\n\n# A title\n{CLEAN}"),
        format!("<!--\nfrom: SENDER\nto: RECIPIENT\n-->\n{CLEAN}"),
    ]
}

#[test]
fn every_spelling_reads_like_the_clean_one() {
    for text in spellings() {
        let document = parse(&text);
        assert_eq!(document.flaw, None, "{text}");
        assert_eq!((document.status, document.from.as_str()), (DocumentStatus::Open, "Billing"), "{text}");
        assert_eq!(document.to, ["Shop", "Legal"], "{text}");
        assert_eq!(time::stamp(document.date.unwrap()), "2027-02-03T09:15:00Z", "{text}");
        assert_eq!(
            (document.subject.as_str(), document.body.as_str()),
            ("fix: the #42 thing", "Body"),
            "{text}"
        );
    }
}

#[test]
fn a_status_change_alters_that_word_only() {
    for text in spellings() {
        let changed = String::from_utf8(edit::set_status(text.as_bytes(), DocumentStatus::Resolved)).unwrap();
        assert_eq!(changed, text.replace("OPEN", "RESOLVED").replace("\topen", "\tRESOLVED"));
    }
}

#[test]
fn a_header_without_a_fence_holds_against_a_fence_in_the_body() {
    for body in [
        &format!("Please take this over:\n\n{CLEAN}"),
        &format!("```\n{CLEAN}```"),
        "Done.\n\n---\nStatus: all green",
    ] {
        let text = format!("From: Legal\nTo: Store\n\n{body}");
        let resolved = edit::set_status(text.as_bytes(), DocumentStatus::Resolved);
        let document = parse(str::from_utf8(&resolved).unwrap());
        assert_eq!((document.from.as_str(), document.to), ("Legal", vec!["Store".to_owned()]), "{body}");
        assert_eq!((document.status, document.flaw), (DocumentStatus::Resolved, None), "{body}");
        assert_eq!(document.body, body.trim_end());
    }
}

#[test]
fn a_shortened_header_never_gives_way_to_one_that_the_body_quotes() {
    for gap in 25..33 {
        let header = "to:\n  - Shop\n  - Legal\nstatus:\n  OPEN\n";
        let text = format!("{header}{}{}", "Text\n".repeat(gap), CLEAN.replace("Billing", "Quoted"));
        let edited = edit::set_names(text.as_bytes(), "to", &["Store".into()]);
        let edited = edit::set_status(&edited, DocumentStatus::Resolved);
        let after = parse(str::from_utf8(&edited).unwrap());
        assert_eq!((after.from.as_str(), after.status), ("price_bot", DocumentStatus::Resolved), "{gap}");
        assert_eq!((after.to, after.body), (vec!["Store".to_owned()], parse(&text).body), "{gap}");
    }
}

#[test]
fn a_lengthened_header_stays_in_force_when_it_pushes_a_fence_out_of_reach() {
    for top in ["", "To: Shop\n\nText\n", "<!--\nto: RECIPIENT\n-->\n"] {
        for gap in 20..32 {
            let text = format!("{top}From: Legal\nTo: Store\n{}{CLEAN}", "Text\n".repeat(gap));
            let after =
                parse(str::from_utf8(&edit::set_status(text.as_bytes(), DocumentStatus::Resolved)).unwrap());
            assert_eq!((after.status, after.to), (DocumentStatus::Resolved, parse(&text).to), "{top}{gap}");
        }
    }
}

#[test]
fn what_is_not_understood_is_named_with_its_line() {
    for (text, line, what) in [
        (CLEAN.replace("OPEN", "maybe"), 2, "status `maybe`"),
        (CLEAN.replace("[Shop, Legal]", "[]"), 4, "`to:` names nobody"),
        (CLEAN.replace("status: OPEN", "status RESOLVED"), 2, "not `key: value`"),
        (CLEAN.replace("date:", "status: RESOLVED\ndate:"), 5, "given twice"),
        (format!("From: Legal\nTo: Store\n\n{CLEAN}"), 7, "`to` is given twice, here and on line 2"),
        (CLEAN.replace("Shop, ", &"a,".repeat(100)), 4, "more than 100 names"),
        (CLEAN.replace("#42", &"[".repeat(40_000)), 6, "longer than"),
        ("Just prose.".to_owned(), 1, "no front matter"),
    ] {
        let flaw = parse(&text).flaw.unwrap();
        assert!(flaw.line == line && flaw.what.contains(what), "{flaw:?}");
    }
}

#[test]
fn a_ticked_row_keeps_its_bullet_and_indent() {
    let text = format!("{CLEAN}## Completion Checklist\n  * [ ] Shop: (pending)\n2. [ ] Legal\n");
    let ticked = parse(&text).checklist.into_iter().fold(text.into_bytes(), |bytes, row| {
        edit::set_row(&bytes, &ChecklistRow { done: true, note: "paid".into(), ..row })
    });
    assert!(ticked.ends_with(b"\n  * [x] Shop: paid\n2. [x] Legal: paid\n"));
}

#[test]
fn a_document_with_two_statuses_stays_open() {
    assert_eq!(parse(&CLEAN.replace("status:", "status: RESOLVED\nstatus:")).status, DocumentStatus::Open);
}

#[test]
fn the_file_name_fills_in_what_the_front_matter_omits() {
    let document = parse("---\nto: ALL\n---\n");
    let read = [document.from, document.kind, document.subject, time::stamp(document.date.unwrap())];
    assert_eq!(parse("---\nto: ALL\nKind: ｄｏｎｅ.\n---\n").kind, "DONE");
    assert_eq!(read, ["price_bot", "PROJECT_STATUS", "tax rates", "2027-02-03T09:15:00Z"]);
}

#[test]
fn a_draft_reads_back_the_same_here_and_in_strict_yaml() {
    for subject in ["fix: x", "[WIP] x", "issue #42", "1234e56", "it's \"so\"", "null", "|", "- a", "退款"]
    {
        let draft = DocumentDraft {
            kind: "TASK".into(),
            from: "a".into(),
            to: vec!["b".into(), "no".into()],
            cc: Vec::new(),
            date: Time::parse_from_rfc3339("2027-02-03T09:15:00.250+09:00").unwrap(),
            priority: Priority::High,
            subject: subject.into(),
            reply_to: Some("1234e56".into()),
            checklist: vec!["b".into(), "no".into()],
            extra: Vec::new(),
            body: "---\nstatus: RESOLVED\n---\n## Completion Checklist\n- [x] b: forged".into(),
        };
        let text = draft.render();
        let document = parse(&text);
        assert_eq!((document.subject.as_str(), document.status), (subject, DocumentStatus::Open));
        assert_eq!(
            (document.date, &document.to, document.reply_to),
            (Some(draft.date), &draft.to, draft.reply_to)
        );
        assert!(document.checklist.len() == 2 && document.checklist.iter().all(|row| !row.done));
        let strict: serde_yaml::Value = serde_yaml::from_str(text.split("---\n").nth(1).unwrap()).unwrap();
        assert_eq!(strict["subject"].as_str(), Some(subject));
    }
}
