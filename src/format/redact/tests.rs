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
        "db:\n  password: |-\n    §\n  user: app",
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
fn a_password_is_found_by_the_tool_that_takes_it() {
    let templates = [
        "mariadb -h db -uroot -p§ shop",
        "docker exec db /usr/bin/mysqldump -p'§' shop",
        "mysql -u root \\\n  -p§ shop",
        "sshpass -p § ssh -p 2222 host",
        "helm registry login -u ci -p § host",
        "az login --service-principal -u app -p \"§\" --tenant shop",
        "cd ops && redis-cli -a § ping",
        "ldapsearch -x -D cn=admin -w § -b dc=shop",
        "7z a -p§ out.7z src",
        "unzip -P § in.zip",
        "sqlplus scott/§@shop",
        "smbclient //host/share -U ci%§",
        "lftp -u ci,§ host",
        "http -a ci:§ host",
        "htpasswd -bc users ci §",
        "rabbitmqctl add_user ci §",
        "openssl enc -aes-256-cbc -k § -in a",
        "openssl rsa -passin 'pass:§' -in a",
        "keytool -genkey -keypass § -alias a",
        "plink -pw § host",
        "printf '%s\\n' '§' | sudo -S make install",
        "echo -n § | podman login --password-stdin host",
        "sudo -S true <<< '§'",
        "echo ci:§ | chpasswd",
        "unheard-of -u ci -p § run",
        "Run `mysql -p§` first.",
        "curl -H 'Cookie: theme=dark; sid=§' host",
    ];
    for password in ["Walnutgrove7", "p@ss#w0rd!"] {
        assert_redacted(&templates[..if password.contains('@') { 10 } else { templates.len() }], password);
    }
    assert_redacted(&templates[..10], "swordfish");
}

#[test]
fn a_password_is_found_by_the_code_or_the_sentence_around_it() {
    let templates = [
        "CREATE USER ci IDENTIFIED BY '§';",
        "alter role ci with password '§';",
        "machine host login ci password §",
        "aws configure set db_password §",
        "os.environ.get('DB_PASSWORD', '§')",
        "ENV[\"DB_PASSWORD\"] || \"§\"",
        "env::var(\"DB_PASSWORD\").unwrap_or(\"§\")",
        "builder.password(\"§\").build()",
        "var dbPassword string = \"§\"",
        "<db.password>§</db.password>",
        "<add key=\"Password\" value=\"§\"/>",
        "{\"name\": \"DB_PASSWORD\", \"value\": \"§\"}",
        "the password for the staging db is §.",
        "Пароль от базы: §",
        "パスワードは§です",
        "비밀번호는 § 입니다",
        "Das Passwort lautet §.",
        "Mot de passe : §",
        "La contraseña es §",
    ];
    assert_redacted(&templates, "Walnutgrove7");
    assert_redacted(&["password: §", "пароль: §", "ΚΛΕΙΔΙ password = '§'"], "СинийКит42");
}

#[test]
fn a_long_random_string_needs_no_name_but_hashes_and_ids_pass() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut noise = |length| (0..length).map(|_| rng.alphanumeric()).collect::<String>();
    let masked =
        (0..1000).filter(|_| clean(&format!("Try acme_{} now", noise(43))) == "Try REDACTED now").count();
    assert!(masked >= 950, "{masked} of 1000");
    for public in [
        format!("\"integrity\": \"sha512-{}==\"", noise(86)),
        format!("example.com/shop v1.2.0 h1:{}=", noise(43)),
        format!("ssh-ed25519 AAAA{} ci", noise(64)),
        format!("https://docs.example.com/d/{}/edit", noise(44)),
        format!("folder_id: {}", noise(33)),
        format!("toolu_{}", noise(24)),
        format!("-----BEGIN CERTIFICATE-----\n{}\n{}\n{}\n", noise(64), noise(64), noise(40)),
        format!("commit {}", random(HEX, 40)),
        "TestHTTP2ServerRejectsOversizedHeadersV2_WithTLS13".into(),
    ] {
        assert_eq!(clean(&public), public);
    }
}

#[test]
fn ids_that_a_client_made_up_pass_wherever_atwz_writes_them() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut noise = |length| (0..length).map(|_| rng.alphanumeric()).collect::<String>();
    for _ in 0..1000 {
        let (session, branch) = (format!("ses_{}", noise(26)), format!("claude/fix-tax-01{}", noise(22)));
        for text in [
            format!("2027-02-03T09:00:00Z sessions/2027-02/{session}"),
            format!("id: {session}\nbranch: {branch}\ncontinues: sessions/2027-02/more/3f/{session}"),
            format!(r#"{{"session":"{session}","branch":"{branch}"}}"#),
            format!("session {session}: journal: Ran: ls sessions/2027-02/{session}/journal"),
            format!("Atwz-Session: {session}"),
        ] {
            assert_eq!(clean(&text), text);
        }
    }
}

#[test]
fn slashes_do_not_make_a_secret_a_path() {
    let mut rng = fastrand::Rng::with_seed(4);
    let base64 = format!("{ALPHANUMERIC}+/");
    let mut noise = || (0..40).map(|_| *rng.choice(base64.as_bytes()).unwrap() as char).collect::<String>();
    let secrets = std::iter::repeat_with(&mut noise).filter(|it| it.contains('/')).take(1000);
    let masked = secrets.filter(|it| clean(&format!("Try {it} now")) == "Try REDACTED now").count();
    assert!(masked >= 950, "{masked} of 1000");
    assert_eq!(clean(&format!("GET hooks/deploy/{}", random(ALPHANUMERIC, 48))), "GET REDACTED");
}

#[test]
fn commands_and_names_that_only_look_like_secrets_pass() {
    for line in [
        "sudo -u app mkdir -p build2027x",
        "docker run --name mysql -p3306:3306 -u 1000:1000 db",
        "find /var/lib -name mysql -print",
        "mysql -u root -p shop_2027",
        "psql -U shop -p 5432",
        "sshpass -e ssh -p 2222 host",
        "docker login -u ci -p \"$TOKEN\" host",
        "cat key.txt | docker login --password-stdin",
        "openssl rsa -passin env:PASS2027",
        "kubectl get secret shop-db2",
        "imagePullSecret: registry-2027",
        "vault.getSecret(\"shop2027\")",
        "fields = [\"password\", \"email\"]",
        "Set-Cookie: lang=en; Path=/v2/account; Domain=shop2.example.com",
    ] {
        assert_eq!(clean(line), line);
    }
    let blank = ["ghp", &"x".repeat(36)].join("_");
    assert_eq!(clean(&blank), blank);
}

#[test]
fn a_users_own_patterns_and_exceptions_are_obeyed() {
    let rules = OwnRules::parse("# ours\nACME-\\d{6}\n\npin (\\d{4})\r\n", "/ACME-0+/").unwrap();
    let text = "ACME-123456, ACME-000000, pin 4321";
    assert_eq!(Redactor::new(rules).text(text), "REDACTED, ACME-000000, pin REDACTED");
    let fault = OwnRules::parse("ok\n(unclosed", "").unwrap_err().to_string();
    assert!(fault.starts_with("secret-patterns, line 2"), "{fault}");
}

#[test]
fn an_empty_comment_is_no_pattern() {
    let rules = OwnRules::parse("# ours\n#\n# \n", "").unwrap();
    assert_eq!(Redactor::new(rules).text("## Notes"), "## Notes");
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
    let redactor = Redactor::new(OwnRules::parse("", &format!("# test data\nghp_{allowed}\r\n")).unwrap());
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

/// The scanners look ahead of the word at hand, and a text may end, or go on, in any way.
#[test]
fn no_run_of_telling_words_and_marks_breaks_a_scanner() {
    let pieces: Vec<&str> = "password|Pass0|token|API_KEY|secret|密码|пароль|is|mysql|sshpass|curl|echo|chpasswd|login|Bearer|https://|a:b@|\
        -p|-u|--|pass:|<<<|IDENTIFIED BY|ghp_|-----BEGIN|PRIVATE KEY-----|x7Qz9| | | |=|:|=>|\"|'|`|\\|\n|(|)|[|]|<|>|</|,|;|.|é|⏎|%"
        .split('|')
        .collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let texts = (0..10_000)
        .map(|_| (0..rng.usize(1..8)).map(|_| pieces[rng.usize(..pieces.len())]).collect::<String>());
    let broken: Vec<String> =
        texts.filter(|text| std::panic::catch_unwind(|| clean(text)).is_err()).take(8).collect();
    assert_eq!(broken, [""; 0]);
}

#[test]
fn a_password_may_be_written_in_korean() {
    for secret in ["사랑해요1234", "바다7하늘!9", "love사랑2027"] {
        assert_redacted(
            &["비밀번호: §", "비밀번호는 § 입니다", "비번은 §입니다", "password: §", "DB_PASSWORD=§"],
            secret,
        );
    }
    assert_redacted(&["DB_PASSWORD=§"], "열려라참깨");
    for prose in ["비밀번호 변경은 관리자에게 문의하세요", "비밀번호는 8자리입니다", "password: 필수입니다"]
    {
        assert_eq!(clean(prose), prose);
    }
}

#[test]
fn zeros_and_identifiers_that_start_like_a_token_stay() {
    let zeros = |count| "0".repeat(count);
    for text in [
        format!("ghp_{} AKIA{} sk_live_{}", zeros(36), zeros(16), zeros(24)),
        format!("API_TOKEN={} xoxb-{}-{}", zeros(32), zeros(12), zeros(24)),
        "github_pat_validation_middleware_for_all_v2_endpoints".into(),
        "hf_AutoModelForSequenceClassificationWrapper2".into(),
        "SKPaymentTransactionObserverDelegateForTheStoreFront".into(),
        "sk-ant-colony-simulation-with-2-queens".into(),
    ] {
        assert_eq!(clean(&text), text);
    }
}

#[test]
fn a_random_body_hardly_ever_reads_as_words() {
    let mut rng = fastrand::Rng::with_seed(7);
    for alphabet in [ALPHANUMERIC, HEX, &format!("{ALPHANUMERIC}-_")] {
        let body = |_| Vec::from_iter((0..24).filter_map(|_| rng.choice(alphabet.bytes())));
        let missed = (0..20_000).map(body).filter(|body| shape::reads_as_words(body)).count();
        assert!(missed <= 2, "{missed} of 20,000 in {alphabet}");
    }
}

#[test]
fn a_pattern_is_obeyed_however_it_is_decorated() {
    for line in
        [r"acme-\d{6}  # tickets", r"/ACME-\d{6}/i", r#""acme-\d{6}""#, r"- acme-\d{6}", r"^acme-\d{6}$"]
    {
        let redactor = Redactor::new(OwnRules::parse(line, "").unwrap());
        assert_eq!(redactor.text("See acme-123456."), "See REDACTED.", "{line}");
    }
}
