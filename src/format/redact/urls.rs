//! Credentials inside URLs: `scheme://user:password@host`, and webhooks whose path is the secret.

use std::ops::Range;

use memchr::{memchr, memmem, memrchr};

use super::{Secret, run_end, shape};

const LONGEST_AUTHORITY: usize = 512;

const WEBHOOKS: &[&str] = &[
    "hooks.slack.com/services/",
    "hooks.slack.com/workflows/",
    "hooks.slack.com/triggers/",
    "discord.com/api/webhooks/",
    "discordapp.com/api/webhooks/",
    "api.telegram.org/bot",
];

pub fn find(text: &[u8], secrets: &mut Vec<Secret>) {
    for scheme_end in memmem::find_iter(text, b"://") {
        let start = scheme_end + 3;
        let url = &text[start..text.len().min(start + LONGEST_AUTHORITY)];
        let url = &url[..run_end(url, 0, |b| b > b' ' && !b"\"'`<>\\".contains(&b))];
        let found = password(url).map(|span| (span, "url-password"));
        if let Some((span, rule)) = found.or_else(|| Some((webhook(url)?, "webhook"))) {
            secrets.push(Secret { span: start + span.start..start + span.end, rule });
        }
    }
}

/// People leave `@`, `#` and `/` unescaped in passwords, so this is laxer than a URL parser.
fn password(url: &[u8]) -> Option<Range<usize>> {
    let first_at = memchr(b'@', url)?;
    let host_end = run_end(url, first_at, |byte| !b"/,".contains(&byte));
    let end = memrchr(b'@', &url[..host_end])?;
    let user_end = run_end(&url[..end], 0, |byte| !b":/?#[".contains(&byte));
    if user_end == end {
        let user = &url[..end];
        let is_token = user.len() >= 20 && !user.contains(&b'@') && shape::is_random(user);
        return is_token.then_some(0..end);
    }
    let password = &url[user_end + 1..end];
    let digits = run_end(password, 0, |byte| byte.is_ascii_digit());
    let is_port = digits > 0 && password.get(digits).is_some_and(|byte| b"/?,".contains(byte));
    let is_secret = url[user_end] == b':' && !is_port && !shape::is_placeholder(password);
    is_secret.then_some(user_end + 1..end)
}

fn webhook(url: &[u8]) -> Option<Range<usize>> {
    let start = WEBHOOKS.iter().find(|base| url.starts_with(base.as_bytes()))?.len();
    let end = run_end(url, start, |byte| byte.is_ascii_alphanumeric() || b"/:_-".contains(&byte));
    (end - start >= 30).then_some(start..end)
}
