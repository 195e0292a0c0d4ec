//! What kind of fault an error is.

use scorestone::record::Fault;

/// Words that tell a kind, in lower case and with nothing but letters and digits. The first match decides.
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
            "code429",
        ],
    ),
    (
        Fault::Authentication,
        &["authentication", "unauthorized", "apikey", "permissiondeniederror", "code401"],
    ),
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

/// The kind of an error, from its type's name and the start of its text.
pub(crate) fn fault_of(error: &str) -> Fault {
    let start = error.bytes().take(TELLING_BYTES).filter(u8::is_ascii_alphanumeric);
    let letters: String = start.map(|byte| char::from(byte.to_ascii_lowercase())).collect();
    if letters.starts_with("cancelled") {
        return Fault::Cancelled;
    }
    let found = SIGNS.iter().find(|(_, signs)| signs.iter().any(|sign| letters.contains(sign)));
    found.map_or(Fault::Error, |(fault, _)| *fault)
}
