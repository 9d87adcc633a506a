//! Finds where a text says how a target is delivered. That belongs to the physical architecture.

use gatewright_prose::phrases::occurrences;

use crate::Characteristic;

/// Infrastructure that no quality target needs to name.
const PRODUCTS: &[&str] = &[
    "redis",
    "memcached",
    "kafka",
    "rabbitmq",
    "postgres",
    "postgresql",
    "mysql",
    "mongodb",
    "dynamodb",
    "cassandra",
    "elasticsearch",
    "kubernetes",
    "k8s",
    "docker",
    "terraform",
    "nginx",
    "haproxy",
    "envoy",
    "istio",
    "cloudflare",
    "cloudfront",
    "fastly",
    "akamai",
    "aws",
    "gcp",
    "azure",
    "rds",
    "ec2",
    "auth0",
    "okta",
    "keycloak",
    "cognito",
    "datadog",
    "prometheus",
    "grafana",
    "pagerduty",
    "hashicorp",
];
/// Capitalised names that may follow "via" or "using" without being a mechanism: standards, and tools
/// that users work with.
const STANDARDS: &[&str] = &[
    "tls",
    "mtls",
    "ssl",
    "https",
    "http",
    "aes",
    "rsa",
    "sha",
    "ecdsa",
    "oauth",
    "oauth2",
    "oidc",
    "openid",
    "saml",
    "sso",
    "mfa",
    "2fa",
    "totp",
    "webauthn",
    "fido2",
    "rbac",
    "abac",
    "jwt",
    "api",
    "apis",
    "rest",
    "json",
    "xml",
    "csv",
    "yaml",
    "utf",
    "iso",
    "rfc",
    "nist",
    "owasp",
    "wcag",
    "aria",
    "fips",
    "ssh",
    "sms",
    "cli",
    "ui",
    "ci",
    "pr",
    "url",
    "tab",
    "enter",
    "voiceover",
    "nvda",
    "jaws",
    "talkback",
    "argon2",
    "argon2id",
    "smtp",
    "fhir",
    "hl7",
    "openapi",
    "sftp",
    "vpn",
    "utc",
    "wi",
    "pdf",
    "html",
    "i",
];
const DELIVERY: &[&str] = &[
    "delivered by",
    "delivered via",
    "delivered through",
    "delivered using",
    "powered by",
    "implemented with",
    "implemented using",
    "implemented by",
    "implemented via",
];
const TIMES: &[&str] = &[
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
    "noon",
    "midnight",
    "end",
    "email",
    "next",
];

/// The first words that name a mechanism.
pub(crate) fn find(text: &str, home: Characteristic) -> Option<String> {
    // Lower only ASCII letters, so that offsets stay valid in the original.
    let lower = text.to_ascii_lowercase();
    let following = |end: usize| {
        let mut words = text[end..]
            .split_whitespace()
            .skip_while(|word| ["a", "an", "the", "our"].contains(word));
        words
            .next()
            .unwrap_or("")
            .split(|mark: char| !mark.is_alphanumeric())
            .find(|part| !part.is_empty())
            .unwrap_or("")
    };
    let is_among = |word: &str, list: &[&str]| list.contains(&word.to_lowercase().as_str());
    let after = |leads: &[&'static str], is_mechanism: &dyn Fn(&str) -> bool| {
        leads.iter().find_map(|lead| {
            let word = occurrences(&lower, lead)
                .map(|span| following(span.end()))
                .find(|word| is_mechanism(word))?;
            Some(format!("{lead} {word}"))
        })
    };
    let is_standard = |word: &str| {
        is_among(word, STANDARDS)
            || is_among(word.trim_end_matches(|digit: char| digit.is_ascii_digit()), STANDARDS)
    };
    let is_product = |word: &str| {
        is_among(word, PRODUCTS) || (word.starts_with(char::is_uppercase) && !is_standard(word))
    };
    // These two characteristics are about what a product works with or runs on, so they may name products.
    let may_name_products =
        matches!(home, Characteristic::Compatibility | Characteristic::Flexibility);
    after(DELIVERY, &|word| word.starts_with(char::is_alphabetic) && !is_among(word, TIMES))
        .or_else(|| after(&["via", "using"], &is_product))
        .or_else(|| {
            let named = PRODUCTS
                .iter()
                .filter(|_| !may_name_products)
                .find_map(|name| occurrences(&lower, name).next());
            named.map(|span| span.of(text).to_owned())
        })
}
