//! Gets a file of a known size, and goes on from where a connection broke.

use std::{cmp::Ordering, io::Read, time::Duration};

use gate_http::{
    Key,
    ureq::{
        self, Body, Timeout,
        http::{Response, StatusCode, Uri},
    },
};

use crate::{
    LlmError,
    retry::{Backoff, Failure, Retry},
};

const MOST_REDIRECTS: u32 = 5;
/// How many bytes come between two reports of progress.
const STEP: u64 = 256 << 10;
/// A server that asks for a longer pause has refused.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// How often a pause looks whether the download is still wanted.
const POLL: Duration = Duration::from_millis(100);
const STOPPED: &str = "the download was stopped";

pub(crate) struct Download<'a> {
    pub(crate) uri: Uri,
    pub(crate) size: u64,
    /// Sent only to the origin of `uri`.
    pub(crate) token: &'a Key,
    /// The longest silence. A slow download may take any time.
    pub(crate) read_timeout: Duration,
    pub(crate) go_on: &'a dyn Fn(u64) -> bool,
}

impl Download<'_> {
    pub(crate) fn run(&self) -> Result<Vec<u8>, LlmError> {
        let mut bytes = Vec::new();
        let mut furthest = 0;
        let mut backoff = Backoff::default();
        while let Err(failure) = self.try_once(&mut bytes) {
            // Only tries that bring nothing new are counted.
            if bytes.len() > furthest {
                furthest = bytes.len();
                backoff = Backoff::default();
            }
            match backoff.next(failure.retry, failure.pause) {
                Some(pause) if pause <= LONGEST_PAUSE => self.wait(pause, bytes.len() as u64)?,
                _ => return Err(failure.error),
            }
        }

        let size = self.size;
        let length = bytes.len() as u64;
        let cause = match length.cmp(&size) {
            Ordering::Equal => return Ok(bytes),
            Ordering::Less => format!("it ends after {length} of the expected {size} bytes"),
            Ordering::Greater => format!("it is longer than the expected {size} bytes"),
        };
        Err(self.failed(&cause))
    }

    /// Adds the rest of the file to `bytes`, or as much of it as comes.
    fn try_once(&self, bytes: &mut Vec<u8>) -> Result<(), Failure> {
        let response = self
            .get(bytes.len())
            .map_err(|error| self.interrupted(&error))?;
        match response.status() {
            StatusCode::PARTIAL_CONTENT => {}
            StatusCode::OK => bytes.clear(),
            _ => return Err(self.refusal(&response)),
        }

        // One byte more shows a file that is too long.
        let missing = self.size.saturating_sub(bytes.len() as u64);
        let reader = response.into_body().into_reader();
        let mut body = reader.take(missing.saturating_add(1));
        loop {
            match body.by_ref().take(STEP).read_to_end(bytes) {
                Ok(0) => return Ok(()),
                Ok(_) if (self.go_on)(bytes.len() as u64) => {}
                Ok(_) => return Err(Failure::new(self.failed(STOPPED), Retry::Never)),
                Err(error) => return Err(self.interrupted(&error.into())),
            }
        }
    }

    /// Follows redirects itself, because ureq would send the token to another port of the host.
    fn get(&self, from: usize) -> Result<Response<Body>, ureq::Error> {
        let mut uri = self.uri.clone();
        for _ in 0..=MOST_REDIRECTS {
            let mut request = gate_http::agent(&uri, 0)
                .get(&uri)
                .config()
                .timeout_per_read(Some(self.read_timeout))
                .build();
            if let Some(bearer) = self.token.bearer()
                && uri.scheme() == self.uri.scheme()
                && uri.authority() == self.uri.authority()
            {
                request = request.header("Authorization", bearer);
            }
            if from > 0 {
                request = request.header("Range", format!("bytes={from}-"));
            }

            let response = request.call()?;
            if !response.status().is_redirection() {
                return Ok(response);
            }
            uri = redirected(&uri, &response).ok_or(ureq::Error::RedirectFailed)?;
        }
        Err(ureq::Error::TooManyRedirects)
    }

    fn wait(&self, mut left: Duration, done: u64) -> Result<(), LlmError> {
        while !left.is_zero() {
            if !(self.go_on)(done) {
                return Err(self.failed(STOPPED));
            }
            std::thread::sleep(left.min(POLL));
            left = left.saturating_sub(POLL);
        }
        Ok(())
    }

    fn interrupted(&self, error: &ureq::Error) -> Failure {
        match error {
            ureq::Error::Timeout(step) if !matches!(step, Timeout::Resolve | Timeout::Connect) => {
                let cause = format!(
                    "nothing came for {:?}; HF_HUB_DOWNLOAD_TIMEOUT sets that limit",
                    self.read_timeout
                );
                Failure::new(self.failed(&cause), Retry::Briefly)
            }
            _ => Failure::new(self.failed(&error.to_string()), Retry::after_error(error)),
        }
    }

    fn refusal(&self, response: &Response<Body>) -> Failure {
        let status = response.status();
        let reason = status.canonical_reason().unwrap_or_default();
        let message = match (status.as_u16(), self.token.bearer()) {
            (401 | 403, Some(_)) => format!("{reason}; check HF_TOKEN"),
            (401 | 403, None) => format!("{reason}; no HF_TOKEN was sent"),
            _ => reason.to_owned(),
        };
        Failure {
            error: LlmError::Refused {
                url: self.shown(),
                status: status.as_u16(),
                message,
            },
            retry: Retry::after_status(status.as_u16()),
            pause: gate_http::retry_after(response.headers()),
        }
    }

    fn failed(&self, cause: &str) -> LlmError {
        LlmError::Download {
            url: self.shown(),
            cause: self.token.redact(cause),
        }
    }

    /// A mirror's address may hold a password.
    fn shown(&self) -> String {
        format!("{}{}", self.uri.host().unwrap_or_default(), self.uri.path())
    }
}

/// Where a redirect leads. Its `Location` may be relative.
fn redirected(from: &Uri, response: &Response<Body>) -> Option<Uri> {
    let location = response.headers().get("Location")?.to_str().ok()?;
    let scheme = from.scheme_str()?;
    let authority = from.authority()?;
    let url = if location.starts_with("https://") || location.starts_with("http://") {
        location.to_owned()
    } else if location.starts_with("//") {
        format!("{scheme}:{location}")
    } else if location.starts_with('/') {
        format!("{scheme}://{authority}{location}")
    } else {
        let (folder, _) = from.path().rsplit_once('/')?;
        format!("{scheme}://{authority}{folder}/{location}")
    };
    url.parse().ok()
}
