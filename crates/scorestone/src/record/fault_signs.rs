//! What kind of fault an error is, by its text. Imported ids depend on these rules.

use super::Fault;

/// Phrases that tell a kind, whatever their case, spacing and punctuation. The first kind to match decides.
const SIGNS: &[(Fault, &[&str])] = &[
    (
        Fault::RateLimit,
        &[
            "ratelimit",
            "toomanyrequests",
            "quota",
            "usagelimit",
            "resourceexhausted",
            "throttling",
            "creditbalance",
        ],
    ),
    (Fault::Authentication, &["authentication", "unauthorized", "apikey", "permissiondeniederror"]),
    (Fault::Verifier, &["verifier", "rewardfile", "addtestsdir", "regradeerror"]),
    (Fault::Setup, &["environmentstart", "setuptimeout", "buildfailed", "healthcheck", "dockercompose"]),
    (
        Fault::Api,
        &[
            "apierror",
            "apiconnection",
            "apiresponse",
            "apistatus",
            "apitimeout",
            "badrequest",
            "internalserver",
            "modelnotfound",
            "networkconnection",
            "overloaded",
            "serviceunavailable",
            "validationexception",
        ],
    ),
    (Fault::Timeout, &["timeout", "timedout"]),
];

/// Further on, an error's text quotes requests and output, whose words say nothing about it.
const TELLING_BYTES: usize = 300;

impl Fault {
    /// The kind of an error that anything may have raised, from its type's name and the start of its text.
    #[doc(hidden)]
    pub fn of_error(error: &str) -> Self {
        let text = error[..error.floor_char_boundary(TELLING_BYTES)].to_ascii_lowercase();
        let start = text.bytes().filter(u8::is_ascii_alphanumeric).take("cancelled".len());
        if start.eq(*b"cancelled") { Self::Cancelled } else { by_signs(&text) }
    }

    /// The kind of an error that is known to be a provider's, so that vaguer words tell too.
    pub(super) fn of_provider_error(status: Option<u64>, message: &str) -> Self {
        let text = format!("{message} {}", status.unwrap_or_default()).to_ascii_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
        let words = || text.split(|letter: char| !letter.is_alphanumeric());
        let is_denial =
            |word: &str| matches!(word, "401" | "403") || word.replace("author", "").contains("auth");
        let is_exhausted = says(&["your limit", "credit", "billing", "five_hour_line"]);
        let needs_login =
            says(&["authoriz", "authoris", "login", "logged in", "sign-in", "signin", "credential"]);
        match by_signs(&text) {
            _ if words().any(|word| word == "429") || is_exhausted => Self::RateLimit,
            fault @ (Self::RateLimit | Self::Authentication) => fault,
            _ if words().any(is_denial) || needs_login => Self::Authentication,
            _ => Self::Api,
        }
    }
}

/// `text` is in lower case.
fn by_signs(text: &str) -> Fault {
    let letters: String = text.bytes().filter(u8::is_ascii_alphanumeric).map(char::from).collect();
    let matches = |(fault, signs): &&(Fault, &[&str])| {
        signs.iter().any(|sign| letters.contains(sign))
            || (*fault == Fault::RateLimit && names_status(text, "429"))
            || (*fault == Fault::Authentication && names_status(text, "401"))
    };
    SIGNS.iter().find(matches).map_or(Fault::Error, |(fault, _)| *fault)
}

/// Whether the number stands there as an HTTP status, and not as a count, a line or a part of an id.
fn names_status(text: &str, status: &str) -> bool {
    text.match_indices(status).any(|(at, _)| {
        let label = text[..at].trim_end_matches(|letter: char| !letter.is_ascii_alphanumeric());
        let goes_on = text[at + status.len()..].starts_with(|letter: char| letter.is_ascii_digit());
        !goes_on && ["code", "status", "http"].iter().any(|known| label.ends_with(known))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_error_is_told_only_by_sure_signs() {
        for (error, fault) in [
            ("CancelledError: rate limit", Fault::Cancelled),
            ("RateLimitError", Fault::RateLimit),
            ("Error code: 429", Fault::RateLimit),
            ("HTTP 429", Fault::RateLimit),
            ("BadRequestError: Your credit balance is too low", Fault::RateLimit),
            ("unexpected status 401", Fault::Authentication),
            ("VerifierTimeoutError", Fault::Verifier),
            ("APITimeoutError", Fault::Api),
            ("Command timed out after 429 seconds", Fault::Timeout),
            ("KeyError: 'author' on line 401 of login.py", Fault::Error),
            ("exit code 4294967295", Fault::Error),
            (&format!("{} quota", "é".repeat(TELLING_BYTES)), Fault::Error),
        ] {
            assert_eq!(Fault::of_error(error), fault, "{error}");
        }
    }

    #[test]
    fn a_providers_error_is_told_by_vaguer_signs_too() {
        for (status, message, fault) in [
            (Some(429), "Invalid API key", Fault::RateLimit),
            (None, "Request rejected (429)", Fault::RateLimit),
            (None, "RESOURCE_EXHAUSTED", Fault::RateLimit),
            (Some(403), "No", Fault::Authentication),
            (None, "Please set an Auth method", Fault::Authentication),
            (None, "Not logged in", Fault::Authentication),
            (Some(400), "Unknown field: author", Fault::Api),
            (None, "Request req_a429b timed out", Fault::Api),
        ] {
            assert_eq!(Fault::of_provider_error(status, message), fault, "{message}");
        }
    }
}
