use std::{io::Read, time::Duration};

use gate_http::ureq::http::Uri;

use crate::LlmError;

const MOST_REDIRECTS: u32 = 5;
const FIRST_BYTE: Duration = Duration::from_secs(120);
const STEP: u64 = 256 << 10;

/// Gets a file of a known size. `go_on` is told how many bytes have come, and stops the download by returning false.
pub fn download(url: &str, size: u64, go_on: impl Fn(u64) -> bool) -> Result<Vec<u8>, LlmError> {
    let uri: Uri = url
        .parse()
        .map_err(|_| LlmError::Setting("the download's address is not a URL".to_owned()))?;
    // A mirror's address may hold a password.
    let shown = format!("{}{}", uri.host().unwrap_or_default(), uri.path());
    let failed = |cause: &dyn ToString| LlmError::Download {
        url: shown.clone(),
        cause: cause.to_string(),
    };
    let request = gate_http::agent(&uri, MOST_REDIRECTS)
        .get(url)
        .config()
        .timeout_recv_response(Some(FIRST_BYTE))
        .build();
    let response = request.call().map_err(|error| failed(&error))?;
    if !response.status().is_success() {
        let message = response
            .status()
            .canonical_reason()
            .unwrap_or_default()
            .to_owned();
        return Err(LlmError::Refused {
            url: shown,
            status: response.status().as_u16(),
            message,
        });
    }
    let (mut body, mut bytes) = (
        response
            .into_body()
            .into_reader()
            .take(size.saturating_add(1)),
        Vec::new(),
    );
    while body
        .by_ref()
        .take(STEP)
        .read_to_end(&mut bytes)
        .map_err(|error| failed(&error))?
        > 0
    {
        if !go_on(bytes.len() as u64) {
            return Err(failed(&"the download was stopped"));
        }
    }
    match bytes.len() as u64 {
        length if length == size => Ok(bytes),
        length if length < size => Err(failed(&format!(
            "it ends after {length} of the expected {size} bytes"
        ))),
        _ => Err(failed(&format!(
            "it is longer than the expected {size} bytes"
        ))),
    }
}
