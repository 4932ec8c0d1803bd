//! Tokens that announce themselves: a provider's prefix followed by a long body, and JWTs.

use super::{Secret, run_end, shape};

/// No token is shorter, which lets the scan pass over ordinary words.
const SHORTEST: usize = 16;

/// Only this much of a candidate is judged, so that text made of prefixes takes linear time.
const SAMPLE: usize = 160;
const LONGEST_JWT_HEADER: usize = 1024;

struct Provider {
    rule: &'static str,
    prefixes: &'static [&'static str],
    /// What the body may hold besides letters and digits.
    punctuation: &'static [u8],
    /// The body's least length.
    length: usize,
    proof: Proof,
}

/// What sets a token apart from an identifier that happens to begin like one.
enum Proof {
    /// The prefix is distinctive enough.
    Prefix,
    /// The body is capitals and digits, of exactly the least length.
    Capitals,
    /// The body does not read as words.
    Randomness,
}

const fn provider(
    rule: &'static str,
    prefixes: &'static [&'static str],
    punctuation: &'static [u8],
    length: usize,
    proof: Proof,
) -> Provider {
    Provider { rule, prefixes, punctuation, length, proof }
}

#[rustfmt::skip]
const PROVIDERS: &[Provider] = {
    use Proof::{Capitals, Prefix, Randomness};
    &[
        provider("1password-token", &["ops_eyJ"], b"+/=_-", 100, Prefix),
        provider("age-key", &["AGE-SECRET-KEY-1"], b"", 50, Prefix),
        provider("anthropic-key", &["sk-ant-"], b"_-", 20, Prefix),
        provider("atlassian-token", &["ATATT3", "ATCTT3"], b"_-=", 60, Prefix),
        provider("aws-access-key", &["AKIA", "ASIA", "ABIA", "ACCA"], b"", 16, Capitals),
        provider("aws-bedrock-key", &["ABSK"], b"+/=", 100, Randomness),
        provider("crates-io-token", &["cio"], b"", 32, Randomness),
        provider("databricks-token", &["dapi"], b"", 32, Randomness),
        provider("digitalocean-token", &["dop_v1_", "doo_v1_", "dor_v1_"], b"", 40, Prefix),
        provider("docker-token", &["dckr_pat_", "dckr_oat_"], b"_-", 20, Prefix),
        provider("doppler-token", &["dp.pt.", "dp.st.", "dp.sa."], b"._-", 40, Randomness),
        provider("figma-token", &["figd_"], b"_-", 36, Randomness),
        provider("fly-token", &["fo1_", "fm1r_", "fm2_"], b"+/=_-", 40, Randomness),
        provider("github-token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], b"", 20, Prefix),
        provider("github-token", &["github_pat_"], b"_", 36, Prefix),
        provider("gitlab-token", &["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-"], b"._-", 20, Prefix),
        provider("google-key", &["AIza", "GOCSPX-"], b"_-", 28, Prefix),
        provider("google-token", &["ya29."], b"._-", 30, Prefix),
        provider("grafana-token", &["glsa_", "glc_"], b"+/=_", 32, Randomness),
        provider("groq-key", &["gsk_"], b"", 40, Prefix),
        provider("heroku-key", &["HRKU-"], b"_-", 36, Prefix),
        provider("huggingface-token", &["hf_", "api_org_"], b"", 30, Prefix),
        provider("langsmith-key", &["lsv2_pt_", "lsv2_sk_"], b"_", 32, Prefix),
        provider("linear-key", &["lin_api_", "lin_oauth_"], b"", 32, Prefix),
        provider("mailgun-key", &["key-"], b"", 32, Randomness),
        provider("netlify-token", &["nfp_"], b"", 32, Prefix),
        provider("notion-token", &["ntn_", "secret_"], b"", 40, Randomness),
        provider("npm-token", &["npm_"], b"", 30, Prefix),
        provider("openai-key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], b"_-", 20, Prefix),
        provider("openrouter-key", &["sk-or-v1-"], b"", 32, Prefix),
        provider("perplexity-key", &["pplx-"], b"", 40, Prefix),
        provider("planetscale-token", &["pscale_tkn_", "pscale_pw_", "pscale_oauth_"], b"_-", 32, Prefix),
        provider("postman-key", &["PMAK-"], b"-", 50, Prefix),
        provider("pulumi-token", &["pul-"], b"", 40, Prefix),
        provider("pypi-token", &["pypi-AgE"], b"_-", 40, Prefix),
        provider("replicate-token", &["r8_"], b"", 36, Prefix),
        provider("rubygems-key", &["rubygems_"], b"", 48, Prefix),
        provider("sendgrid-key", &["SG."], b"._-", 50, Randomness),
        provider("sentry-token", &["sntrys_", "sntryu_"], b"+/=_", 40, Prefix),
        provider("shopify-token", &["shpat_", "shpca_", "shppa_", "shpss_"], b"", 32, Prefix),
        provider("slack-token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-", "xapp-"], b"-", 20, Prefix),
        provider("square-token", &["sq0atp-", "sq0csp-"], b"_-", 22, Prefix),
        provider("stripe-key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], b"", 16, Prefix),
        provider("supabase-key", &["sbp_", "sb_secret_"], b"_-", 30, Randomness),
        provider("tailscale-key", &["tskey-"], b"-", 30, Randomness),
        provider("vault-token", &["hvs.", "hvb."], b"_-", 24, Randomness),
        provider("xai-key", &["xai-"], b"", 40, Prefix),
        // OpenAI's older keys, and those of the many services that imitate them.
        provider("api-key", &["sk-"], b"", 32, Prefix),
        provider("api-key", &["sk-", "sk_"], b"_-", 20, Randomness),
    ]
};

pub fn find(text: &[u8], secrets: &mut Vec<Secret>) {
    let mut at = 0;
    while at < text.len() {
        let word_end = run_end(text, at, |byte| is_base64url(byte) || b".+/".contains(&byte));
        while at + SHORTEST <= word_end {
            let found = begins_word(text, at).then(|| token_at(text, at)).flatten();
            at = found.as_ref().map_or(at + 1, |secret| secret.span.end);
            secrets.extend(found);
        }
        at = at.max(word_end + 1);
    }
}

/// A word also begins after an escape, as in JSON's `\n` or a URL's `%3D`, and after a colour code.
fn begins_word(text: &[u8], at: usize) -> bool {
    match text[..at] {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [.., b'\\', b'u', _, _, _, _] => true,
        [.., b'[' | b';', b'0'..=b'9', b'm'] | [.., b'[' | b';', _, b'0'..=b'9', b'm'] => true,
        [.., before] => !before.is_ascii_alphanumeric(),
        [] => true,
    }
}

fn token_at(text: &[u8], at: usize) -> Option<Secret> {
    let rest = &text[at..];
    let (rule, length) = jwt_length(rest).map(|length| ("jwt", length)).or_else(|| {
        let mut matches = PROVIDERS.iter().filter_map(|p| Some((p.rule, p.token_length(rest)?)));
        let (rule, length) = matches.next()?;
        Some((rule, matches.fold(length, |longest, (_, other)| longest.max(other))))
    })?;
    Some(Secret { span: at..at + length, rule })
}

impl Provider {
    fn token_length(&self, text: &[u8]) -> Option<usize> {
        let prefix = self.prefixes.iter().find(|prefix| text.starts_with(prefix.as_bytes()))?;
        let belongs = |byte: u8| byte.is_ascii_alphanumeric() || self.punctuation.contains(&byte);
        let sample = &text[..text.len().min(SAMPLE)];
        let body = &sample[prefix.len()..run_end(sample, prefix.len(), belongs)];
        let proven = body.len() >= self.length
            && match self.proof {
                Proof::Prefix => true,
                Proof::Capitals => body.len() == self.length && !body.iter().any(u8::is_ascii_lowercase),
                Proof::Randomness => shape::is_random(body) && !shape::is_uuid(body),
            };
        proven.then(|| {
            let token = &text[..run_end(text, prefix.len(), belongs)];
            token.strip_suffix(b".").unwrap_or(token).len()
        })
    }
}

/// A JWT is three or (encrypted) five parts joined by dots. The first is JSON, so it begins `eyJ`.
fn jwt_length(text: &[u8]) -> Option<usize> {
    if !text.starts_with(b"eyJ") {
        return None;
    }
    let header = run_end(&text[..text.len().min(LONGEST_JWT_HEADER)], 0, is_base64url);
    if header < 10 || text.get(header) != Some(&b'.') {
        return None;
    }
    let token = &text[..run_end(text, header, |byte| is_base64url(byte) || byte == b'.')];
    let length = token.iter().rposition(|&byte| byte != b'.')? + 1;
    (length >= header + 10).then_some(length)
}

fn is_base64url(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}
