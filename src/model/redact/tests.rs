//! Secrets are made at run time, so that no scanner finds one in this repository.

use super::*;

const ALPHANUMERIC: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const HEX: &str = "0123456789abcdef";

fn random(alphabet: &str, length: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(length as u64);
    (0..length).map(|_| rng.choice(alphabet.as_bytes()).map(|&b| b as char).unwrap()).collect()
}

fn clean(text: &str) -> String {
    Redactor::default().text(text).into_owned()
}

/// Each template holds `§` where the secret goes.
fn assert_redacted(templates: &[&str], secret: &str) {
    let wrong: Vec<_> = templates
        .iter()
        .map(|template| (clean(&template.replace('§', secret)), template.replace('§', "REDACTED")))
        .filter(|(actual, expected)| actual != expected)
        .collect();
    assert!(wrong.is_empty(), "{secret}: {wrong:#?}");
}

fn pem(line_break: &str) -> String {
    let body = random(ALPHANUMERIC, 150);
    let lines = [&body[..64], &body[64..128], &body[128..135]].join(line_break);
    let label = ["RSA PRIVATE", "KEY-----"].join(" ");
    format!("-----BEGIN {label}{line_break}{lines}={line_break}-----END {label}")
}

#[test]
fn provider_tokens_are_found_wherever_they_stand() {
    let body = |length| random(ALPHANUMERIC, length);
    for token in [
        format!("ghp_{}", body(36)),
        format!("github_pat_{}_{}", body(22), body(59)),
        format!("sk-ant-api03-{}-{}AA", body(40), body(52)),
        format!("sk-proj-{}", body(120)),
        format!("sk-{}", body(48)),
        format!("AKIA{}", body(16).to_uppercase()),
        format!("AIza{}", body(35)),
        format!("xoxb-{}-{}", random("0123456789", 12), body(24)),
        format!("sk_live_{}", body(24)),
        format!("glpat-{}", body(20)),
        format!("hf_{}", body(34)),
        format!("npm_{}", body(36)),
        format!("SG.{}.{}", body(22), body(43)),
        format!("eyJ{}.eyJ{}.{}", body(17), body(60), body(43)),
    ] {
        let places =
            ["§", "use §.", "(§)", "`§`", "密钥§。", r#"{"a":"x\n§\n"}"#, "a%3D§&b", "\x1b[32m§\x1b[0m"];
        assert_redacted(&places, &token);
    }
}

#[test]
fn assigned_tokens_are_found_in_every_syntax() {
    let templates = [
        "export API_KEY=§ && run",
        "AWS_SECRET_ACCESS_KEY=§",
        "aws_secret_access_key = §",
        "MAPS_KEY=§",
        "API_KEY_PROD='§'",
        r#"{"apiKey": "§", "n": 1}"#,
        r#"{"command": "TOKEN=\"§\" run\nls"}"#,
        "client_secret: § # rotate",
        "{auth_token: §, user: bob}",
        "curl -H 'Authorization: Bearer §' host",
        "curl -H \"X-Api-Key: §\" host",
        "curl -u admin:§ host",
        "deploy --token § --force",
        "https://host/path?access_token=§&page=2",
        "https://§@host/repo.git",
        "The API key is §.",
        "- **Token:** §",
        "env['SECRET_KEY'] = '§'",
        "const TOKEN: &str = \"§\";",
        "AccountName=a;AccountKey=§;EndpointSuffix=b",
    ];
    assert_redacted(&templates, &random(ALPHANUMERIC, 40));
    assert_redacted(&templates, &random(HEX, 32));
    assert_redacted(&templates[..10], &format!("-{}", random(ALPHANUMERIC, 5000)));
    assert_redacted(&["SECRET_KEY = '§'"], &format!("({}$({})", random(HEX, 20), random(HEX, 21)));
}

#[test]
fn passwords_that_people_choose_are_found() {
    let templates = [
        "postgres://app:§@db:5432/shop",
        "redis://:§@cache",
        "PGPASSWORD=§ psql",
        "password: §",
        "the password is §, I think",
        "数据库密码：§，不要外传",
        r#"connect(password="§")"#,
        "mysql --password=§ shop",
    ];
    for password in ["hunter2", "p@ss#w0rd!", "Tr0ub4dor&3", "Sommer2027"] {
        assert_redacted(&templates, password);
    }
    assert_redacted(&["DB_PASS=§", "POSTGRES_PASSWORD: §\n", r#""password": "§""#], "swordfish");
    assert_redacted(&["PASSPHRASE=\"§\""], "correct horse battery staple");
}

#[test]
fn a_private_key_loses_its_body_however_it_is_wrapped() {
    for line_break in ["\n", "\r\n", "\\n", "\\\\n", "\n    ", "\n> ", " "] {
        let key = pem(line_break);
        let (begin, end) = (&key[..31], &key[key.len() - 29..]);
        assert_eq!(clean(&key), format!("{begin}{line_break}REDACTED{line_break}{end}"));
    }
    let cut = format!("{}\n\nThen I stopped.\n", &pem("\n")[..120]);
    assert!(clean(&cut).ends_with("-----\nREDACTED\n\nThen I stopped.\n"));
    let listed = serde_json::to_string(&pem("\n").lines().collect::<Vec<_>>()).unwrap();
    let lines: Vec<String> = serde_json::from_str(&clean(&listed)).unwrap();
    assert_eq!(lines[1..4], ["REDACTED"; 3]);
}

#[test]
fn ordinary_words_and_code_pass_unchanged() {
    let prose = include_str!("../../../fixtures/install/no-secrets.txt");
    let changed: Vec<_> = prose.lines().filter(|line| clean(line) != *line).collect();
    assert!(changed.is_empty(), "{changed:#?}");
    assert_eq!(clean(prose), prose);
}

#[test]
fn an_allowed_value_passes_and_others_do_not() {
    let (allowed, other) = (random(ALPHANUMERIC, 36), random(ALPHANUMERIC, 37));
    let redactor = Redactor::new(vec!["# test data".into(), format!("ghp_{allowed}\r")]);
    let redacted = redactor.redact(format!("TOKEN=ghp_{allowed} ghp_{other}").as_bytes()).unwrap();
    assert_eq!(redacted.content, format!("TOKEN=ghp_{allowed} REDACTED").as_bytes());
    assert_eq!(redacted.rules, ["github-token"]);
}

#[test]
fn other_encodings_keep_every_byte_but_the_secret() {
    let text = format!("\u{feff}é ghp_{}\r\n", random(ALPHANUMERIC, 36));
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let redact = |content: &[u8]| Redactor::default().redact(content).unwrap().content;
    assert_eq!(redact(&utf16(&text)), utf16("\u{feff}é REDACTED\r\n"));
    assert_eq!(redact(b"caf\xe9 PASSWORD=hunter2 \xff"), b"caf\xe9 PASSWORD=REDACTED \xff");
}

#[test]
fn redaction_is_idempotent_and_keeps_json_and_yaml_valid() {
    let (token, key) = (format!("ghp_{}", random(ALPHANUMERIC, 36)), pem("\n"));
    #[rustfmt::skip]
    let pieces = [
        "password", "API_KEY", "token", "=", "=", ":", ": ", " ", "\"", "'", "`", "\\", "\n", ",", "{", "}", "[", "]",
        "hunter2", "a1b2c3d4e5f6g7", "https://u:", "@host", " --secret ", "Bearer ", " is ", "é", "是", "&", "#",
        &token, &key, &key[..70],
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let mut text =
            || -> String { (0..rng.usize(1..9)).map(|_| pieces[rng.usize(..pieces.len())]).collect() };
        let data = serde_json::json!({"a": text(), "password": text(), "list": [text(), 12345678, text()], "secret": 12345678});
        let (json, yaml) = (data.to_string(), serde_yaml::to_string(&data).unwrap());
        for original in [&text(), &json, &yaml] {
            let once = clean(original);
            assert_eq!(clean(&once), once, "{original}");
        }
        let fields = |value: serde_json::Value| value.as_object().map(serde_json::Map::len);
        assert_eq!(
            serde_json::from_str(&clean(&json)).ok().and_then(fields),
            Some(4),
            "{json}\n{}",
            clean(&json)
        );
        assert_eq!(
            serde_yaml::from_str(&clean(&yaml)).ok().and_then(fields),
            Some(4),
            "{yaml}\n{}",
            clean(&yaml)
        );
    }
}
