//! The driver that calls a model's HTTP API.

mod api;

use std::sync::Mutex;
use std::time::Duration;

use gatewright_source::Error;
use gatewright_source::files::INPUT_LIMIT;
use gatewright_workflow::{Request, Spent};
use serde_json::Value;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

pub use self::api::Api;
use self::api::{Ending, Options};
use crate::failure::{Failure, Retry};
use crate::process::locked;

const DEFAULT_MAX_TOKENS: u64 = 16_000;

pub(crate) struct Endpoint {
    url: Uri,
    api: Api,
    key: Option<String>,
    /// These adapt to what the server turns out to accept. A reply is judged by the options that its
    /// own call sent, since another call may have changed them meanwhile.
    options: Mutex<Options>,
}

impl Endpoint {
    pub fn new(
        url: &str,
        api: Option<Api>,
        model: String,
        key: Option<String>,
        max_tokens: Option<u64>,
    ) -> Result<Self, Error> {
        // The address may hold a key, so no message repeats it.
        let invalid = || {
            Error::new("--endpoint", "not an http or https URL")
                .hint("for example, http://127.0.0.1:8080/v1")
        };
        let (base, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        let base = base.trim_end_matches('/');
        let given: Uri = base.parse().map_err(|_| invalid())?;
        if !matches!(given.scheme_str(), Some("http" | "https")) {
            return Err(invalid());
        }
        let is_anthropic = given.host() == Some("api.anthropic.com") || base.ends_with("/messages");
        let api = api.unwrap_or(if is_anthropic { Api::Anthropic } else { Api::Openai });
        let url = match given.path() {
            path if path.ends_with(api.route()) => format!("{base}{query}"),
            "" | "/" => format!("{base}/v1{}{query}", api.route()),
            path if api == Api::Anthropic && !path.ends_with("/v1") => {
                format!("{base}/v1{}{query}", api.route())
            }
            _ => format!("{base}{}{query}", api.route()),
        };
        let options = Options {
            model,
            max_tokens: max_tokens.unwrap_or(DEFAULT_MAX_TOKENS),
            may_raise_limit: max_tokens.is_none(),
            sends_schema: true,
            uses_old_limit_name: false,
        };
        let url = url.parse().map_err(|_| invalid())?;
        Ok(Self { url, api, key, options: Mutex::new(options) })
    }

    /// The host and port alone.
    pub fn name(&self) -> String {
        let port = self.url.port().map(|port| format!(":{port}")).unwrap_or_default();
        format!("{}{port}", self.url.host().unwrap_or(""))
    }

    pub fn call(
        &self,
        request: &Request,
        timeout: Duration,
        spent: &mut Spent,
    ) -> Result<String, Failure> {
        let sent = locked(&self.options).clone();
        let (status, retry_after, text) =
            self.post(request, &sent, timeout).map_err(|error| match error {
                ureq::Error::Timeout(_) => Failure::timed_out(timeout).retry(Retry::Once),
                ureq::Error::BodyExceedsLimit(_) => Failure::too_large(),
                ureq::Error::Io(error) if error.kind() != std::io::ErrorKind::ConnectionRefused => {
                    Failure::new(gatewright_source::describe_io(&error)).retry(Retry::Once)
                }
                error => Failure::new("cannot connect")
                    .saying(error.to_string().trim_start_matches("io: "))
                    .hint("check --endpoint, and that the server is running")
                    .retry(Retry::IfWaiting),
            })?;
        let body: Value = serde_json::from_str(&text).unwrap_or_default();
        if !(200..300).contains(&status) {
            return Err(self.refused(&sent, status, retry_after, &body, &text));
        }
        *spent += self.api.usage(&body);
        Err(match self.api.ending(&body) {
            Ending::Answer(answer) if answer.trim().is_empty() => {
                Failure::new("the model gave an empty reply").retry(Retry::Once)
            }
            Ending::Answer(answer) => return Ok(answer),
            Ending::Refusal(reason) => Failure::new("the model refused to answer").saying(&reason),
            Ending::ContextFull => {
                Failure::new("the answer was cut off: the model's context is full")
                    .hint("use a model with a larger context")
            }
            Ending::CutOff => self.cut_off(&sent),
            Ending::Unknown => Failure::new("the reply is not in the API's shape")
                .saying(&text)
                .hint("check --endpoint and --api"),
        })
    }

    fn post(
        &self,
        request: &Request,
        options: &Options,
        timeout: Duration,
    ) -> Result<(u16, Option<Duration>, String), ureq::Error> {
        let mut config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            // A redirect would carry the key to another host.
            .max_redirects(0)
            .timeout_global(Some(timeout))
            .user_agent(concat!("gatewright/", env!("CARGO_PKG_VERSION")))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
        if matches!(self.url.host(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            config = config.proxy(None);
        }
        let mut post = config.build().new_agent().post(&self.url).content_type("application/json");
        for (name, value) in self.api.headers(self.key.as_deref()) {
            post = post.header(name, value);
        }
        let mut response = post.send(self.api.body(request, options).to_string())?;
        let header = response.headers().get("retry-after").and_then(|value| value.to_str().ok());
        let retry_after = header.and_then(parse_retry_after);
        let body = response
            .body_mut()
            .with_config()
            .limit(INPUT_LIMIT)
            .lossy_utf8(true)
            .read_to_string()?;
        Ok((response.status().as_u16(), retry_after, body))
    }

    fn cut_off(&self, sent: &Options) -> Failure {
        let cause = format!("the answer was cut off at the limit of {} tokens", sent.max_tokens);
        let failure = Failure::new(cause).hint("raise --max-tokens, or the server's context size");
        if !sent.may_raise_limit {
            return failure;
        }
        let mut options = locked(&self.options);
        (options.max_tokens, options.may_raise_limit) = (sent.max_tokens * 2, false);
        failure.retry(Retry::Changed("with twice the limit"))
    }

    fn refused(
        &self,
        sent: &Options,
        status: u16,
        retry_after: Option<Duration>,
        body: &Value,
        text: &str,
    ) -> Failure {
        let error = &body["error"];
        let said = error["message"].as_str().or(error.as_str()).unwrap_or(text);
        let failure = Failure::new(format!("HTTP {status}")).saying(said);
        let lower = text.to_lowercase();
        let mentions = |words: &[&str]| words.iter().any(|word| lower.contains(word));
        let mut options = locked(&self.options);
        match status {
            _ if mentions(&["insufficient_quota", "enforced_spend_limit_reached"]) => {
                failure.hint("the account's budget is spent, so waiting will not help")
            }
            408 | 429 | 500.. => failure.retry(Retry::Later(retry_after.unwrap_or_default())),
            400 | 422 if !sent.uses_old_limit_name && mentions(&["max_completion_tokens"]) => {
                options.uses_old_limit_name = true;
                failure.retry(Retry::Changed("with `max_tokens`"))
            }
            400 | 422
                if sent.sends_schema
                    && mentions(&["schema", "response_format", "output_config", "grammar"]) =>
            {
                options.sends_schema = false;
                failure.retry(Retry::Changed("with the schema in the prompt alone"))
            }
            400 if mentions(&["max_tokens"]) => {
                failure.hint("set --max-tokens to what the model allows")
            }
            401 | 403 => {
                failure.hint("name the variable that holds a valid key with --api-key-env")
            }
            300..400 => {
                failure.hint("redirects are not followed; give the final address as --endpoint")
            }
            404 => failure.hint("check --endpoint, --model and --api"),
            _ => failure,
        }
    }
}

/// Seconds, or an HTTP date.
fn parse_retry_after(value: &str) -> Option<Duration> {
    if let Ok(seconds) = value.trim().parse::<f64>() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok()?;
    Duration::try_from(date.duration_since(crate::clock())).ok()
}
