//! Tokens that announce themselves: a provider's prefix followed by a long body, and JWTs.

use std::ops::RangeInclusive;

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
    /// The prefix is distinctive enough, unless words or a row of `x` stand in for the body.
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
        provider("airtable-token", &["pat"], b".", 79, Randomness),
        provider("alibaba-key", &["LTAI"], b"", 16, Randomness),
        provider("anthropic-key", &["sk-ant-"], b"_-", 20, Prefix),
        provider("artifactory-key", &["AKCp", "cmVmdGtu"], b"", 56, Prefix),
        provider("atlassian-token", &["ATATT3", "ATCTT3"], b"_-=", 60, Prefix),
        provider("aws-access-key", &["AKIA", "ASIA", "ABIA", "ACCA"], b"", 16, Capitals),
        provider("aws-bedrock-key", &["ABSK"], b"+/=", 100, Randomness),
        provider("brevo-key", &["xkeysib-", "xsmtpsib-"], b"-", 64, Prefix),
        provider("buildkite-token", &["bkua_", "bkct_"], b"", 40, Prefix),
        provider("cerebras-key", &["csk-"], b"", 40, Prefix),
        provider("circleci-token", &["CCIPAT_", "CCIPRJ_"], b"_", 40, Prefix),
        provider("clojars-token", &["CLOJARS_"], b"", 60, Prefix),
        provider("crates-io-token", &["cio"], b"", 32, Randomness),
        provider("databricks-token", &["dapi"], b"", 32, Randomness),
        provider("digitalocean-token", &["dop_v1_", "doo_v1_", "dor_v1_"], b"", 40, Prefix),
        provider("docker-token", &["dckr_pat_", "dckr_oat_"], b"_-", 20, Prefix),
        provider("doppler-token", &["dp.pt.", "dp.st.", "dp.sa."], b"._-", 40, Randomness),
        provider("dynatrace-token", &["dt0c01.", "dt0s01."], b".", 80, Prefix),
        provider("facebook-token", &["EAA"], b"", 90, Randomness),
        provider("figma-token", &["figd_"], b"_-", 36, Randomness),
        provider("firecrawl-key", &["fc-"], b"", 32, Randomness),
        provider("fly-token", &["fo1_", "fm1r_", "fm2_"], b"+/=_-", 40, Randomness),
        provider("github-token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], b"", 20, Prefix),
        provider("github-token", &["github_pat_"], b"_", 36, Prefix),
        provider("gitlab-token", &["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-"], b"._-", 20, Prefix),
        provider("gitlab-token", &["glagent-", "glft-", "glimt-", "glsoat-", "glffct-", "GR1348941"], b"_-", 20, Prefix),
        provider("google-key", &["AIza", "GOCSPX-"], b"_-", 28, Prefix),
        provider("google-token", &["ya29."], b"._-", 30, Prefix),
        provider("google-token", &["1//0"], b"_-", 40, Randomness),
        provider("grafana-token", &["glsa_", "glc_"], b"+/=_", 32, Randomness),
        provider("groq-key", &["gsk_"], b"", 40, Prefix),
        provider("heroku-key", &["HRKU-"], b"_-", 36, Prefix),
        provider("hubspot-token", &["pat-na1-", "pat-eu1-"], b"-", 36, Prefix),
        provider("huggingface-token", &["hf_", "api_org_"], b"", 30, Prefix),
        provider("langsmith-key", &["lsv2_pt_", "lsv2_sk_"], b"_", 32, Prefix),
        provider("linear-key", &["lin_api_", "lin_oauth_"], b"", 32, Prefix),
        provider("mailgun-key", &["key-"], b"", 32, Randomness),
        provider("neon-key", &["napi_", "npg_"], b"", 12, Randomness),
        provider("netlify-token", &["nfp_"], b"", 32, Prefix),
        provider("new-relic-key", &["NRAK-", "NRII-", "NRAA-", "NRJS-"], b"_-", 19, Prefix),
        provider("notion-token", &["ntn_", "secret_"], b"", 40, Randomness),
        provider("npm-token", &["npm_"], b"", 30, Prefix),
        provider("nuget-key", &["oy2"], b"", 43, Randomness),
        provider("nvidia-key", &["nvapi-"], b"_-", 60, Prefix),
        provider("openai-key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], b"_-", 20, Prefix),
        provider("openrouter-key", &["sk-or-v1-"], b"", 32, Prefix),
        provider("openshift-token", &["sha256~"], b"_-", 43, Prefix),
        provider("perplexity-key", &["pplx-"], b"", 40, Prefix),
        provider("pinecone-key", &["pcsk_"], b"_", 60, Prefix),
        provider("planetscale-token", &["pscale_tkn_", "pscale_pw_", "pscale_oauth_"], b"_-", 32, Prefix),
        provider("posthog-key", &["phx_"], b"", 40, Prefix),
        provider("postman-key", &["PMAK-"], b"-", 50, Prefix),
        provider("prefect-key", &["pnu_", "pnb_"], b"", 36, Prefix),
        provider("pulumi-token", &["pul-"], b"", 40, Prefix),
        provider("pypi-token", &["pypi-AgE"], b"_-", 40, Prefix),
        provider("readme-key", &["rdme_"], b"", 70, Prefix),
        provider("render-key", &["rnd_"], b"", 24, Randomness),
        provider("replicate-token", &["r8_"], b"", 36, Prefix),
        provider("resend-key", &["re_"], b"_", 32, Randomness),
        provider("rubygems-key", &["rubygems_"], b"", 48, Prefix),
        provider("sendgrid-key", &["SG."], b"._-", 50, Randomness),
        provider("sentry-token", &["sntrys_", "sntryu_"], b"+/=_", 40, Prefix),
        provider("shippo-token", &["shippo_live_", "shippo_test_"], b"", 40, Prefix),
        provider("shopify-token", &["shpat_", "shpca_", "shppa_", "shpss_"], b"", 32, Prefix),
        provider("slack-token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-", "xapp-"], b"-", 20, Prefix),
        provider("sonarqube-token", &["sqp_", "squ_", "sqa_"], b"", 40, Prefix),
        provider("sourcegraph-token", &["sgp_"], b"_", 40, Prefix),
        provider("square-token", &["sq0atp-", "sq0csp-"], b"_-", 22, Prefix),
        provider("stripe-key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], b"", 16, Prefix),
        provider("supabase-key", &["sbp_", "sb_secret_"], b"_-", 30, Randomness),
        provider("tailscale-key", &["tskey-"], b"-", 30, Randomness),
        provider("tavily-key", &["tvly-"], b"_-", 30, Prefix),
        provider("twilio-key", &["SK"], b"", 32, Randomness),
        provider("vault-token", &["hvs.", "hvb."], b"_-", 24, Randomness),
        provider("vercel-token", &["vcp_", "vck_", "vercel_blob_rw_"], b"_", 24, Randomness),
        provider("xai-key", &["xai-"], b"", 40, Prefix),
        // OpenAI's older keys, and those of the many services that imitate them.
        provider("api-key", &["sk-"], b"", 32, Prefix),
        provider("api-key", &["sk-", "sk_"], b"_-", 20, Randomness),
    ]
};

/// The length of the token that a text begins with.
type Measure = fn(&[u8]) -> Option<usize>;

/// Tokens that do not begin with a fixed prefix.
const SHAPES: &[(&str, Measure)] = &[
    ("jwt", jwt_length),
    ("telegram-token", |text| around(text, 8..=10, ":AA", 30)),
    ("terraform-token", |text| around(text, 14..=14, ".atlasv1.", 60)),
    ("mailchimp-key", |text| {
        around(text, 32..=32, "-us", 1).filter(|&length| length <= 37 && text[35].is_ascii_digit())
    }),
];

pub fn find(text: &[u8], secrets: &mut Vec<Secret>) {
    let mut at = 0;
    while at < text.len() {
        let word_end = run_end(text, at, |byte| is_base64url(byte) || b".+/~".contains(&byte));
        let word_end = match text[word_end..].starts_with(b":AA") {
            true => run_end(text, word_end + 1, is_base64url),
            false => word_end,
        };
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
    let shaped = SHAPES.iter().find_map(|(rule, length)| Some((*rule, length(rest)?)));
    let (rule, length) = shaped.or_else(|| {
        let mut matches = PROVIDERS.iter().filter_map(|p| Some((p.rule, p.token_length(rest)?)));
        let (rule, length) = matches.next()?;
        Some((rule, matches.fold(length, |longest, (_, other)| longest.max(other))))
    })?;
    Some(Secret { span: at..at + length, rule })
}

impl Provider {
    fn token_length(&self, text: &[u8]) -> Option<usize> {
        // The first byte settles nearly all, without a call to compare the rest.
        let begins = |prefix: &[u8]| text.first() == prefix.first() && text.starts_with(prefix);
        let prefix = self.prefixes.iter().find(|prefix| begins(prefix.as_bytes()))?;
        let belongs = |byte: u8| byte.is_ascii_alphanumeric() || self.punctuation.contains(&byte);
        let sample = &text[..text.len().min(SAMPLE)];
        let body = &sample[prefix.len()..run_end(sample, prefix.len(), belongs)];
        let proven = body.len() >= self.length
            && !shape::reads_as_words(body)
            && match self.proof {
                Proof::Prefix => {
                    shape::is_random(body) || (shape::has_digit(body) && !shape::is_placeholder(body))
                }
                Proof::Capitals => {
                    body.len() == self.length
                        && body.iter().any(|byte| !b"0X".contains(byte))
                        && !body.iter().any(u8::is_ascii_lowercase)
                }
                Proof::Randomness => shape::is_random(body) && !shape::is_uuid(body),
            };
        proven.then(|| {
            let token = &text[..run_end(text, prefix.len(), belongs)];
            token.strip_suffix(b".").unwrap_or(token).len()
        })
    }
}

/// Letters and digits of a length in `head`, then `mark`, then a body of at least `body` characters.
fn around(text: &[u8], head: RangeInclusive<usize>, mark: &str, body: usize) -> Option<usize> {
    let at = run_end(&text[..text.len().min(head.end() + 1)], 0, |byte| byte.is_ascii_alphanumeric());
    let start = (head.contains(&at) && text[at..].starts_with(mark.as_bytes())).then(|| at + mark.len())?;
    Some(run_end(text, start, is_base64url)).filter(|end| end - start >= body)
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
