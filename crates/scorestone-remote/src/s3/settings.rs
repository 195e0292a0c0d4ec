//! An `s3://` URL, completed from the `AWS` variables.

use std::sync::Arc;
use std::time::Duration;

use object_store::aws::{AmazonS3Builder, AwsCredential};
use object_store::path::Path;
use object_store::{BackoffConfig, Certificate, ClientOptions, RetryConfig, StaticCredentialProvider};

use crate::OpenError;
use crate::url::{Url, Variables};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const RETRIES: usize = 5;

/// The variables that are passed on as they are. None of them chooses where credentials come from.
const FOR_CLIENT: [&str; 6] = [
    "AWS_DEFAULT_REGION",
    "AWS_REGION",
    "AWS_VIRTUAL_HOSTED_STYLE_REQUEST",
    "AWS_SERVER_SIDE_ENCRYPTION",
    "AWS_SSE_KMS_KEY_ID",
    "AWS_REQUEST_PAYER",
];

/// The variables that are passed on only with `credentials=instance`.
const FOR_INSTANCE: [&str; 8] = [
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_ROLE_ARN",
    "AWS_ROLE_SESSION_NAME",
    "AWS_ENDPOINT_URL_STS",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
    "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
    "AWS_METADATA_ENDPOINT",
];

#[derive(Clone)]
pub(super) struct Settings {
    pub(super) builder: AmazonS3Builder,
    /// The endpoint to use if the builder's knows no such bucket.
    pub(super) other_endpoint: Option<String>,
    pub(super) prefix: Path,
}

impl Settings {
    pub(super) fn new(url: &str, variables: Variables<'_>) -> Result<Self, OpenError> {
        let url = Url::parse(url)?;
        url.allow_only(&["endpoint", "region", "credentials", "timeout"])?;
        let parameter = |name| url.parameters.get(name).cloned();
        let is_plain =
            |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
        let bucket = match &url.hosts[..] {
            _ if !url.user.is_empty() || !url.password.is_empty() => {
                return Err(OpenError::invalid(
                    "keys belong in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, not in the URL",
                ));
            }
            [(bucket, port)] if !bucket.is_empty() && is_plain(bucket) && port.is_empty() => bucket,
            _ => {
                return Err(OpenError::invalid(
                    "a bucket is written s3://BUCKET/FOLDER, with ?endpoint=URL for its server",
                ));
            }
        };
        let prefix = Path::parse(&url.path);
        let prefix = prefix
            .map_err(|_| OpenError::invalid("the bucket's folder has a part that is empty, . or .."))?;

        let mut builder = pass_on(AmazonS3Builder::new().with_bucket_name(bucket), &FOR_CLIENT, variables)?;
        if let Some(region) = parameter("region") {
            builder = builder.with_region(region);
        }
        let endpoint = parameter("endpoint").or_else(|| {
            ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"].into_iter().find_map(variables)
        });
        let endpoint = endpoint.as_deref().map(parse_endpoint).transpose()?;
        let mut other_endpoint = None;
        if let Some(endpoint) = &endpoint {
            let is_virtual =
                variables("AWS_VIRTUAL_HOSTED_STYLE_REQUEST").is_some_and(|value| is_true(&value));
            builder = builder.with_endpoint(endpoint.as_str().trim_end_matches('/'));
            match endpoint.domain().filter(|_| is_virtual) {
                // The name may be the bucket's own, or that of a server which happens to start like it.
                Some(host) if host.starts_with(&format!("{bucket}.")) => {
                    other_endpoint = Some(virtual_host(endpoint, bucket));
                }
                Some(_) => builder = builder.with_endpoint(virtual_host(endpoint, bucket)),
                // No name can go before an IP address.
                None if is_virtual => builder = builder.with_virtual_hosted_style_request(false),
                None => {}
            }
        }
        let is_http = endpoint.is_some_and(|endpoint| endpoint.scheme() == "http");
        let credentials = parameter("credentials");
        let timeout = url.timeout(variables)?;
        let mut options = ClientOptions::new()
            .with_timeout(timeout)
            .with_connect_timeout(CONNECT_TIMEOUT.min(timeout))
            .with_allow_http(is_http)
            .with_no_system_certificates(is_http && credentials.as_deref() != Some("instance"));
        if let Some(file) = variables("AWS_CA_BUNDLE").filter(|_| !is_http) {
            let bundle = std::fs::read(file).ok().and_then(|pem| Certificate::from_pem_bundle(&pem).ok());
            let bundle =
                bundle.ok_or_else(|| OpenError::invalid("AWS_CA_BUNDLE is not a readable PEM file"))?;
            options = bundle.into_iter().fold(options, ClientOptions::with_root_certificate);
        }
        // Every request can be repeated: it leaves the same value under the same key.
        let backoff = BackoffConfig { max_backoff: Duration::from_secs(2), ..BackoffConfig::default() };
        let retry = RetryConfig { backoff, max_retries: RETRIES, retry_timeout: timeout };
        let builder = builder.with_client_options(options).with_retry(retry);
        let builder = with_credentials(builder, credentials.as_deref(), variables)?;
        Ok(Self { builder, other_endpoint, prefix })
    }
}

/// As the client reads a switch.
fn is_true(value: &str) -> bool {
    ["1", "true", "on", "yes", "y"].iter().any(|word| word.eq_ignore_ascii_case(value))
}

/// The client puts the bucket's name before Amazon's endpoint, but not before one that it is given.
fn virtual_host(endpoint: &reqwest::Url, bucket: &str) -> String {
    endpoint.as_str().trim_end_matches('/').replacen("://", &format!("://{bucket}."), 1)
}

fn parse_endpoint(text: &str) -> Result<reqwest::Url, OpenError> {
    let is_server =
        |url: &reqwest::Url| matches!(url.scheme(), "http" | "https") && !url.authority().contains('@');
    let endpoint = text.parse().ok().filter(is_server);
    endpoint
        .ok_or_else(|| OpenError::invalid("the S3 endpoint is written https://HOST:PORT or http://HOST:PORT"))
}

fn pass_on(
    mut builder: AmazonS3Builder,
    names: &[&str],
    variables: Variables<'_>,
) -> Result<AmazonS3Builder, OpenError> {
    for name in names {
        let Some(value) = variables(name) else { continue };
        let unsupported = |_| OpenError::invalid(format!("{name} is not supported"));
        builder = builder.with_config(name.to_ascii_lowercase().parse().map_err(unsupported)?, value);
    }
    Ok(builder)
}

/// A builder without a provider of credentials would make one that asks the cloud's metadata service. Only
/// `credentials=instance` leaves it without.
fn with_credentials(
    builder: AmazonS3Builder,
    source: Option<&str>,
    variables: Variables<'_>,
) -> Result<AmazonS3Builder, OpenError> {
    let fixed = |key_id, secret_key, token| {
        Arc::new(StaticCredentialProvider::new(AwsCredential { key_id, secret_key, token }))
    };
    let key = |name| variables(name).map(|value| value.trim().to_owned());
    let keys = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"].map(key);
    match (source, keys) {
        (Some("instance"), _) => pass_on(builder, &FOR_INSTANCE, variables),
        (Some("none"), _) => {
            Ok(builder.with_credentials(fixed(String::new(), String::new(), None)).with_skip_signature(true))
        }
        (Some(_), _) => Err(OpenError::invalid("credentials must be instance or none")),
        (None, keys) if keys.iter().flatten().any(|key| key.contains(char::is_control)) => {
            Err(OpenError::invalid("an AWS key has a control character in it"))
        }
        (None, [Some(key_id), Some(secret_key), token]) => {
            Ok(builder.with_credentials(fixed(key_id, secret_key, token)))
        }
        (None, _) => Err(OpenError::invalid(
            "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or end the bucket's URL with ?credentials=instance \
             for this machine's cloud role or ?credentials=none for a public bucket",
        )),
    }
}
