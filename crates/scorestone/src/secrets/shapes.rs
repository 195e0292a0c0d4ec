//! The one table of secrets that are known by their shape. None holds a quote or ends inside an escape, so JSON
//! stays valid without them.

use super::shape::{Kind, Shape, shape};

const USER_AND_PASSWORD: &str = r#"[!-~&&[^:/\\"'`?#<>\[\]{},]]*:([!-~&&[^/\\"'`?#<>\[\]{},]]+)@"#;

const USER_AND_UNESCAPED_PASSWORD: &str = r#"(?x)
    [\w.%+-]* : ( [!-~ && [^@/?\#\\"'`<>\[\]{},]]* (?: [/?\#] | \\+/ ) (?: [!-~ && [^@\\"'`<>\[\]{},]] | \\+/ )* ) @ [\w\[]"#;

/// What follows the first slash in a line of a cookie jar: the path, whether it is secure, its end, name and value.
const COOKIE_IN_JAR: &str = r#"(?x)
    [\w/.~%-]* (?:\t|\\+t) (?:TRUE|FALSE) (?:\t|\\+t) \d+ (?:\t|\\+t) [\w.%-]+ (?:\t|\\+t) ([!-~ && [^\\"'`]]+)"#;

/// Programs that take a password as `-pX`, and as `-p X`.
const MYSQL: &[&str] = &["mysql", "mysqladmin", "mysqldump", "mysqlimport", "mariadb", "mariadb-dump"];
#[rustfmt::skip]
const LOGINS: &[&str] = &[
    "docker login", "podman login", "registry login", "az login", "oc login", "mongosh", "mongodump", "mongorestore",
];

/// A private key's lines, also where they are escaped, up to the line that ends it or else to the last long one.
const PEM_LINES: &str =
    r"((?:-{0,4}[[:alnum:]+/=\s\\:,])*-{0,4}[[:alnum:]+/=]{24}(?:-{0,4}[[:alnum:]+/=\s\\:,])*)-----";
const PEM_LINES_CUT_SHORT: &str = r"((?:-{0,4}[[:alnum:]+/=\s\\:,])*-{0,4}[[:alnum:]+/=]{24})";

/// The first import rules knew this many rows. Those stay as they are, or stored results would get other ids.
pub(super) const OF_FIRST_RULES: usize = 14;

#[rustfmt::skip]
pub(super) static SHAPES: [Shape; 50] = {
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
        shape(&[" -u ", " --user ", " --user="], r#"(?:\\*["'])?[\w.@+-]*:([!-~&&[^\\"'`]]+)"#, CurlPassword),
        shape(&[" -b "], r#"(?:\\*["'])?[\w.-]+=((?:[!-~&&[^\\"'`;]]|; ?[\w.-]+=)+)"#, CurlPassword),
        shape(&["PRIVATE KEY BLOCK-----"], PEM_LINES, Group),
        shape(&["PRIVATE KEY BLOCK-----"], PEM_LINES_CUT_SHORT, Group),
        // A URL whose slashes are escaped, as PHP writes JSON
        shape(&[r":\/\/"], USER_AND_PASSWORD, UrlPassword),
        shape(&["://", r":\/\/"], USER_AND_UNESCAPED_PASSWORD, UnescapedUrlPassword),
        shape(&["://", r":\/\/"], r"([\w-]{20,})(?::(?:x-oauth-basic)?)?@", UrlUser),
        shape(&["E\t/", r"\t/"], COOKIE_IN_JAR, Cookie),
        shape(&[" -p"], r#"(?:\\*["'])?"#, PasswordOf(MYSQL)),
        shape(&[" -p "], r#"(?:\\*["'])?"#, PasswordOf(LOGINS)),
        shape(&[" -a "], r#"(?:\\*["'])?"#, PasswordOf(&["redis-cli"])),
        shape(&["sshpass -p"], r#" ?(?:\\*["'])?"#, Password),
        // SQL's IDENTIFIED BY, from where few words start alike
        shape(&["TIFIED BY "], r#"\\*["']"#, Password),
    ]
};
