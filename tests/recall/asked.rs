//! What `atwz recall` prints.

use serde_json::json;

use super::*;
use crate::sandbox::assert_says;

#[test]
fn a_question_finds_its_answer_though_some_of_its_words_are_nowhere() {
    let sandbox = installed();
    talk(&sandbox, "Show the sessions in a table", "The table lists every session.");
    let id = talk(&sandbox, REQUEST, REASON);
    talk(&sandbox, "Raise the upload limit", "It is now 20 MB.");
    let question = "remind me why timeouts were dropped for dead sessions";
    assert_says(&sandbox.ok(&format!("search {question}")), &["Nothing found", "atwz recall"]);

    let found = sandbox.json(&format!("recall {question}"));
    assert!(found[0]["session"].as_str().unwrap().starts_with(&id));
    assert_eq!(found[0]["text"], format!("User: {REQUEST}\nAgent: {REASON}"));
    let printed = ask(&sandbox, question);
    assert_says(&printed, &[&format!("session {id}, "), "on main", found[0]["more"].as_str().unwrap()]);
    assert!(!printed.contains("upload"), "{printed}");
    let more = found[0]["more"].as_str().unwrap().strip_prefix("atwz ").unwrap();
    assert_says(&sandbox.ok(more), &["silent for an hour"]);
}

#[test]
fn it_says_so_when_nothing_fits() {
    let sandbox = installed();
    assert_says(&ask(&sandbox, QUESTION), &["Nothing in the record fits."]);
    talk(&sandbox, REQUEST, REASON);
    let question = "which helm chart deploys the session store to kubernetes?";
    assert_says(&ask(&sandbox, question), &["Nothing in the record fits.", "never mentions helm, chart"]);
    assert_eq!(sandbox.json_with("recall -", question), json!([]));
}

#[test]
fn a_question_is_only_text_and_bad_options_are_refused() {
    let sandbox = installed();
    talk(&sandbox, REQUEST, REASON);
    assert_says(&ask(&sandbox, "\"dead\" AND (timeout* NEAR/2 ^session): 'x\" -- %_"), &[REASON]);
    assert_says(&ask(&sandbox, "?! the of"), &["Nothing in the record fits."]);
    assert_says(&sandbox.fails("recall ' '"), &["is empty"]);
    assert_says(&sandbox.fails("recall timeout --budget 10"), &["at least 500"]);
}

#[test]
fn the_budget_holds_and_since_leaves_out_what_is_older() {
    let sandbox = installed();
    let sentences =
        (0..200).map(|number| format!("The kestrel nested on ledge number {number} that spring."));
    talk(sandbox.at("2027-01-05T09:00:00Z"), "Tell me of the kestrel", &Vec::from_iter(sentences).join(" "));
    talk(sandbox.at("2027-03-05T09:00:00Z"), "And now?", "The kestrel has left the ledge.");
    for budget in [500, 1_500, 6_000] {
        let printed = sandbox.ok(&format!("recall kestrel nested ledge --budget {budget}"));
        assert!((budget / 2..=budget).contains(&printed.chars().count()), "{printed}");
    }
    let recent = sandbox.ok("recall kestrel ledge --since 2027-02-01");
    assert!(recent.contains("has left") && !recent.contains("nested"), "{recent}");
}

#[test]
fn a_pasted_error_finds_its_fix_whatever_its_places_and_hashes() {
    let sandbox = installed();
    let id = solve_linker_error(&sandbox);
    let found = sandbox.json_with("recall -", SAME_ERROR_ELSEWHERE);
    assert!(found[0]["session"].as_str().unwrap().starts_with(&id));
    let fix = ["never unpacked", "Ran: ./tools/unpack-vendor --all", "Then it worked: make"];
    assert_says(found[0]["text"].as_str().unwrap(), &fix);
}

#[test]
fn names_match_whole_and_in_parts_and_so_does_text_in_other_scripts() {
    let sandbox = installed();
    let cases = [
        ("I renamed it to parseHTTPDate.", "parse_http_date"),
        ("MAX_RETRY_BUDGET is now five.", "what is the retry budget?"),
        ("退款接口必须是幂等的，因为网关会重复发送请求。", "为什么退款要幂等？"),
        ("請求書の丸め誤差は整数で計算して直しました。", "丸め誤差はどうやって直した？"),
        ("배포가 실패한 이유는 인증서가 만료되었기 때문입니다.", "배포는 왜 실패했나요? 인증서?"),
        ("Мы отключили кэширование заказов.", "почему заказы без кэширования?"),
        ("Le café ferme à midi.", "quand ferme le cafe"),
    ];
    for (answer, _) in cases {
        talk(&sandbox, "Go on", answer);
    }
    for (answer, question) in cases {
        let found = sandbox.json_with("recall -", question);
        assert_says(found[0]["text"].as_str().unwrap_or(question), &[answer]);
    }
}

#[test]
fn checkpoints_decisions_and_documents_are_read_and_marked_when_they_no_longer_hold() {
    let sandbox = Sandbox::with_team();
    sandbox.checkpoint("billing", "## Current Objective\nMigrate the quarterly invoices to Postgres.\n");
    assert!(!ask(&sandbox, "quarterly invoices").contains('['));
    sandbox.checkpoint("billing", "## Current Objective\nRest.\n");
    let printed = ask(&sandbox, "quarterly invoices");
    assert_says(&printed, &["checkpoint billing", "[since replaced or removed]", "Agent billing: Migrate"]);

    sandbox.ok_with("send --as shop --to billing --subject 'Rounding of taxes'", "Round half to even.");
    sandbox.ok("decide 'Key refunds by order' --why 'Retries reuse the order' --as billing");
    let old = sandbox.json("recall refunds retries")[0].clone();
    assert_eq!((&old["kind"], &old["caveats"]), (&json!("decision"), &json!([])));
    let id = old["more"].as_str().unwrap().rsplit(' ').next().unwrap();
    sandbox
        .ok(&format!("decide 'Use a nonce' --why 'Partial amounts collide' --supersedes {id} --as billing"));
    assert_says(&ask(&sandbox, "refunds retries"), &["[superseded by "]);
    sandbox.ok("undo --as billing");
    assert!(!ask(&sandbox, "refunds retries").contains("superseded"));
    assert_says(&ask(&sandbox, "nonce collide"), &["[superseded by "]);

    for (question, words) in
        [("how are taxes rounded", "half to even"), ("invoices", "Postgres"), ("refunds", "reuse")]
    {
        let found = sandbox.json_with("recall -", question);
        assert_says(found[0]["text"].as_str().unwrap(), &[words]);
        assert_says(&sandbox.ok(found[0]["more"].as_str().unwrap().strip_prefix("atwz ").unwrap()), &[words]);
    }
}

#[test]
fn a_passage_is_marked_once_its_code_is_rewritten() {
    let sandbox = installed();
    let (client, code) = (Client::start(&sandbox), "let pause = exponential_backoff(attempt, JITTER);\n");
    client.user("Add backoff to the webhook sender");
    sandbox.write("send.rs", code);
    let input = json!({ "file_path": sandbox.dir.join("send.rs"), "content": code });
    client.finish(&client.begin("Write", input), false);
    client.end_turn("The sender now backs off.");
    assert!(!ask(&sandbox, "webhook backoff").contains("rewritten"));
    sandbox.write("send.rs", "queue.push_for_later(delivery);\n");
    assert_says(&ask(&sandbox, "webhook backoff"), &["[send.rs since rewritten]"]);
}

#[test]
fn a_rewound_turn_is_marked_and_never_offered() {
    let sandbox = installed();
    sandbox.ok("onboard billing --role Bills");
    let entry = |order: u32, steps: &str| {
        let mark = json!({ "order": order, "session": "elsewhere", "client": "claude" });
        format!("### 2027-02-03T09:00:00Z — turn ended\n{steps}\n<!-- atwz {mark} -->\n\n")
    };
    let page = entry(1, &format!("- User: {REQUEST}\n- Answer: {REASON}"));
    sandbox.commit_with_git("billing/journal/2027-02/03.md", &page);
    assert_says(&unasked::prompt(&Client::start(&sandbox), QUESTION), &[REASON]);

    let rewind = entry(2, "- Requests taken back: 1\n- User: Paint the footer\n- Answer: Painted.");
    sandbox.commit_with_git("billing/journal/2027-02/03.md", page + &rewind);
    assert_says(&ask(&sandbox, QUESTION), &["[rewound by the user]", REASON]);
    assert!(!ask(&sandbox, "paint the footer").split("\n\n").next().unwrap().contains("rewound"));
    assert_eq!(unasked::prompt(&Client::start(&sandbox), QUESTION), "");
}
