//! The one table of secrets that are known by their shape. None holds a quote or ends inside an escape, so JSON
//! stays valid without them.

use std::ops::Range;

use memchr::memmem;

use super::pattern::{CONTEXT, Pattern};
use super::text::{is_base64, is_random, reads_as_words, starts_word};
use super::values;

pub(super) struct Shape {
    pub(super) prefixes: &'static [&'static str],
    /// What follows a prefix.
    pub(super) body: Pattern,
    kind: Kind,
}

/// Which part of a match is the secret, and what else must hold.
#[derive(Clone, Copy)]
enum Kind {
    /// All of it, where a word starts.
    Key,
    /// The same, if its body [is random](is_random).
    RandomKey,
    /// The same, if its body does not [read as words](reads_as_words): the prefix also starts names in code.
    UnreadableKey,
    /// A key of fixed length, whose prefix also occurs in base64 data.
    FixedKey,
    /// The body, if it is random.
    RandomBody,
    /// The body, if it does not read as words.
    UnreadableBody,
    /// The pattern's group.
    Group,
    /// The pattern's group, before the host of a URL.
    UrlPassword,
    /// The pattern's group, in a line that runs curl.
    CurlPassword,
}

const fn shape(prefixes: &'static [&'static str], body: &'static str, kind: Kind) -> Shape {
    Shape { prefixes, body: Pattern::new(body), kind }
}

const USER_AND_PASSWORD: &str = r#"[!-~&&[^:/\\"'`?#<>\[\]{},]]*:([!-~&&[^/\\"'`?#<>\[\]{},]]+)@"#;

/// A private key's lines, also where they are escaped, up to the line that ends it or else to the last long one.
const PEM_LINES: &str =
    r"((?:-{0,4}[[:alnum:]+/=\s\\:,])*-{0,4}[[:alnum:]+/=]{24}(?:-{0,4}[[:alnum:]+/=\s\\:,])*)-----";
const PEM_LINES_CUT_SHORT: &str = r"((?:-{0,4}[[:alnum:]+/=\s\\:,])*-{0,4}[[:alnum:]+/=]{24})";

/// The first import rules knew this many rows. Those stay as they are, or stored results would get other ids.
pub(super) const OF_FIRST_RULES: usize = 14;

#[rustfmt::skip]
pub(super) static SHAPES: [Shape; 42] = {
    use Kind::*;
    [
        // OpenAI, Anthropic, OpenRouter, DeepSeek, Moonshot, DashScope, LiteLLM; Google OAuth; GitLab; Tavily; Slack
        shape(&["sk-", "ya29.", "glpat-", "tvly-", "xoxb-", "xoxp-", "xapp-"], r"[\w-]{20,}", RandomKey),
        // Stripe
        shape(&["sk_live_", "sk_test_", "rk_live_"], r"[[:alnum:]]{16,}", Key),
        // AWS
        shape(&["AKIA", "ASIA"], r"[A-Z0-9]{16}", FixedKey),
        // Google
        shape(&["AIza"], r"[\w-]{35}", FixedKey),
        // GitHub
        shape(&["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], r"[[:alnum:]]{30,}", Key),
        shape(&["github_pat_"], r"[\w-]{22,}", RandomKey),
        // Hugging Face, Groq, xAI, Replicate, Perplexity
        shape(&["hf_", "gsk_", "xai-", "r8_", "pplx-"], r"[[:alnum:]]{30,}", Key),
        // NVIDIA, PyPI
        shape(&["nvapi-", "pypi-AgE"], r"[\w-]{30,}", RandomKey),
        // npm
        shape(&["npm_"], r"[[:alnum:]]{36,}", Key),
        // JSON Web Tokens
        shape(&["eyJ"], r"[\w-]*\.eyJ[\w-]*\.[\w-]{16,}", Key),
        // HTTP
        shape(&["Bearer ", ": Basic "], r"[\w+/=.~-]{11,}[\w+/=~-]", RandomBody),
        shape(&["://"], USER_AND_PASSWORD, UrlPassword),
        shape(&["PRIVATE KEY-----"], PEM_LINES, Group),
        shape(&["PRIVATE KEY-----"], PEM_LINES_CUT_SHORT, Group),

        // Google: API keys, OAuth client secrets, and access tokens with further dots
        shape(&["AQ.", "GOCSPX-", "ya29."], r"[\w.-]{23,}[\w-]", UnreadableKey),
        // Google's refresh tokens
        shape(&["1//0"], r"[\w-]{40,}", UnreadableKey),
        // GitHub's installation tokens that hold an app's id and a JSON Web Token
        shape(&["ghs_"], r"\d+_[\w.-]{30,}[\w-]", UnreadableKey),
        // Amazon Bedrock: long-term and short-term keys
        shape(&["ABSK", "bedrock-api-key-"], r"(?:[[:alnum:]+/]|\\+/){40,}=*", UnreadableKey),
        // GitLab. A token may end in a version and a checksum.
        shape(
            &["glpat-", "gloas-", "gldt-", "glrt-", "glrtr-", "glcbt-", "glptt-", "glft-", "glimt-", "glagent-",
              "glwt-", "glsoat-", "glffct-", "GR1348941"],
            r"[\w-]{20,}(?:\.(?:[0-9a-z]{2}\.)?[0-9a-z]{9}\b)?", UnreadableKey,
        ),
        // Slack
        shape(&["xoxa-", "xoxc-", "xoxe-", "xoxo-", "xoxr-", "xoxs-", "xwfp-"], r"[\w-]{20,}", UnreadableKey),
        shape(&["xoxe."], r"x[a-z]{3}-[\w-]{20,}", UnreadableKey),
        shape(&["xoxd-"], r"[\w%+/=-]{40,}", UnreadableKey),
        // The addresses of Slack's and Discord's webhooks
        shape(
            &["hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/",
              "discord.com/api/webhooks/", "discordapp.com/api/webhooks/"],
            r"[\w/-]{40,}", UnreadableBody,
        ),
        // Webhook secrets of Stripe, OpenAI and others
        shape(&["whsec_"], r"[[:alnum:]+/]{24,}=*", UnreadableKey),
        // Stripe
        shape(&["rk_test_", "sk_org_"], r"[[:alnum:]]{16,}", UnreadableKey),
        // Cerebras, Fireworks, Friendli
        shape(&["csk-", "csk_", "fw_", "flp_"], r"[[:alnum:]]{20,}", UnreadableKey),
        // Together, Jina, Weights & Biases, Vercel AI Gateway, Heroku
        shape(&["tgp_v1_", "jina_", "wandb_v1_", "vck_", "HRKU-"], r"[\w-]{32,}", UnreadableKey),
        // Voyage
        shape(&["pa-"], r"[\w-]{43}", FixedKey),
        // Novita, ElevenLabs
        shape(&["sk_"], r"(?:[[:alnum:]]{40,}|[\w-]{43}\b)", UnreadableKey),
        // Meta's Llama API
        shape(&["LLM|"], r"\d{8,}\|[\w-]{20,}", Key),
        // Databricks
        shape(&["dapi"], r"[0-9a-f]{32}(?:-\d)?\b", Key),
        // Cloudflare, DigitalOcean, RunPod, LlamaCloud, E2B, Hugging Face's organisations
        shape(
            &["cfut_", "cfat_", "dop_v1_", "doo_v1_", "dor_v1_", "rpa_", "llx-", "e2b_", "api_org_"],
            r"[[:alnum:]]{32,}", UnreadableKey,
        ),
        // Hugging Face's OAuth tokens
        shape(&["hf_oauth_"], r"[\w.-]{29,}[\w-]", UnreadableKey),
        // LangSmith, Pinecone
        shape(&["lsv2_pt_", "lsv2_sk_", "pcsk_"], r"\w{32,}", UnreadableKey),
        // Docker Hub
        shape(&["dckr_pat_", "dckr_oat_"], r"[\w-]{24,}", UnreadableKey),
        // age
        shape(&["AGE-SECRET-KEY-1"], r"[A-Z0-9]{58}", Key),
        shape(&["bearer ", "BEARER ", "Bearer%20"], r"[\w+/=.~-]{15,}[\w+/=~-]", UnreadableBody),
        shape(&["-u ", "--user ", "--user="], r#"(?:\\*["'])?[\w.@+-]*:([!-~&&[^\\"'`]]+)"#, CurlPassword),
        shape(&["-b "], r#"(?:\\*["'])?[\w.-]+=((?:[!-~&&[^\\"'`;]]|; ?[\w.-]+=)+)"#, CurlPassword),
        shape(&["PRIVATE KEY BLOCK-----"], PEM_LINES, Group),
        shape(&["PRIVATE KEY BLOCK-----"], PEM_LINES_CUT_SHORT, Group),
        // A URL whose slashes are escaped, as PHP writes JSON
        shape(&[r":\/\/"], USER_AND_PASSWORD, UrlPassword),
    ]
};

/// What a shape matches. Neither it nor any part of it need be tried again.
pub(super) struct Match {
    pub(super) range: Range<usize>,
    pub(super) is_secret: bool,
}

impl Shape {
    /// Its match, if one of its prefixes is at `prefix`.
    pub(super) fn at(&self, bytes: &[u8], prefix: Range<usize>) -> Option<Match> {
        let before = &bytes[prefix.start.saturating_sub(CONTEXT)..prefix.start];
        if !self.may_lie_between(before, &bytes[prefix.end..]) {
            return None;
        }
        let body = match self.kind {
            Kind::Group | Kind::UrlPassword | Kind::CurlPassword => self.body.group(bytes, prefix.end)?,
            _ => prefix.end..self.body.end(bytes, prefix.end)?,
        };
        let text = &bytes[body.clone()];
        let is_secret = match self.kind {
            Kind::Key | Kind::Group | Kind::UrlPassword => true,
            Kind::RandomKey | Kind::RandomBody => is_random(text),
            Kind::UnreadableKey | Kind::UnreadableBody => !reads_as_words(text) && !values::is_masked(text),
            Kind::FixedKey => {
                !is_data(before) && bytes.get(body.end).is_none_or(|next| !next.is_ascii_alphanumeric())
            }
            Kind::CurlPassword => !values::is_placeholder(text) && !text.starts_with(b"//"),
        };
        Some(Match { range: if self.is_key() { prefix.start..body.end } else { body }, is_secret })
    }

    /// Whether the prefix is part of the secret, as in the random keys that services issue.
    pub(super) fn is_key(&self) -> bool {
        matches!(self.kind, Kind::Key | Kind::RandomKey | Kind::UnreadableKey | Kind::FixedKey)
    }

    /// Spares ordinary text the pattern, and most commands its compilation.
    fn may_lie_between(&self, before: &[u8], after: &[u8]) -> bool {
        match self.kind {
            Kind::CurlPassword => {
                let line = before.rsplit(|byte| b"|;&".contains(byte)).next().unwrap_or(before);
                before.ends_with(b" ") && memmem::find(line, b"curl ").is_some()
            }
            Kind::UrlPassword => after.iter().find(|byte| b"@/\" ".contains(byte)) == Some(&b'@'),
            Kind::Group => true,
            _ => {
                let is_long = after.first_chunk::<12>().is_some_and(|start| start.iter().all(is_of_key));
                is_long && (!self.is_key() || starts_word(before))
            }
        }
    }
}

fn is_of_key(byte: &u8) -> bool {
    is_base64(byte) || br"-_.~%|\".contains(byte)
}

/// Whether `before` ends in the middle of base64 data.
fn is_data(before: &[u8]) -> bool {
    before.last_chunk::<48>().is_some_and(|last| last.iter().all(is_base64) && !last.ends_with(b"="))
}
