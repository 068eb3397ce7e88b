use std::{
    cmp::Ordering,
    io::{self, Read},
    time::Duration,
};

use gate_http::ureq::http::Uri;

use crate::LlmError;

const MOST_REDIRECTS: u32 = 5;
const FIRST_BYTE_TIMEOUT: Duration = Duration::from_secs(120);
/// How many bytes come between two reports of progress.
const STEP: u64 = 256 << 10;

/// Gets a file of a known size. `go_on` is told how many bytes have come, and stops the download by
/// returning false.
pub fn download(url: &str, size: u64, go_on: impl Fn(u64) -> bool) -> Result<Vec<u8>, LlmError> {
    let uri: Uri = url
        .parse()
        .map_err(|_| LlmError::Setting("the download's address is not a URL".to_owned()))?;
    // A mirror's address may hold a password.
    let shown = format!("{}{}", uri.host().unwrap_or_default(), uri.path());
    let failed = |cause: String| LlmError::Download {
        url: shown.clone(),
        cause,
    };

    let response = gate_http::agent(&uri, MOST_REDIRECTS)
        .get(url)
        .config()
        .timeout_recv_response(Some(FIRST_BYTE_TIMEOUT))
        .build()
        .call()
        .map_err(|error| failed(error.to_string()))?;
    let status = response.status();
    if !status.is_success() {
        return Err(LlmError::Refused {
            url: shown,
            status: status.as_u16(),
            message: status.canonical_reason().unwrap_or_default().to_owned(),
        });
    }

    let body = response.into_body().into_reader();
    read_exactly(body, size, &go_on).map_err(|error| failed(error.to_string()))
}

fn read_exactly(body: impl Read, size: u64, go_on: &dyn Fn(u64) -> bool) -> io::Result<Vec<u8>> {
    // One byte more shows a file that is too long.
    let mut body = body.take(size.saturating_add(1));
    let mut bytes = Vec::new();
    while body.by_ref().take(STEP).read_to_end(&mut bytes)? > 0 {
        if !go_on(bytes.len() as u64) {
            return Err(io::Error::other("the download was stopped"));
        }
    }

    let length = bytes.len() as u64;
    let cause = match length.cmp(&size) {
        Ordering::Equal => return Ok(bytes),
        Ordering::Less => format!("it ends after {length} of the expected {size} bytes"),
        Ordering::Greater => format!("it is longer than the expected {size} bytes"),
    };
    Err(io::Error::other(cause))
}
