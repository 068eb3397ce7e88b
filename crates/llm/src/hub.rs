use std::{ffi::OsString, path::PathBuf, time::Duration};

use gate_http::{Address, Key};

use crate::{LlmError, download::Download};

const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
const DEFAULT_READ_TIMEOUT: Duration = Duration::from_secs(10);

/// The Hugging Face hub or a mirror of it, set up by the variables of its own client.
pub struct Hub {
    /// It may hold a password.
    endpoint: String,
    token: Key,
    is_offline: bool,
    read_timeout: Duration,
    cache: Option<PathBuf>,
}

/// One version of a file of a model.
#[derive(Debug, Clone, Copy)]
pub struct HubFile<'a> {
    /// Such as `Xenova/all-MiniLM-L6-v2`.
    pub repository: &'a str,
    /// A commit.
    pub revision: &'a str,
    /// Its path in the repository.
    pub path: &'a str,
    /// Its size.
    pub bytes: u64,
}

impl Hub {
    /// `variable` gives the value of an environment variable, as [`std::env::var_os`] does.
    pub fn new(variable: impl Fn(&'static str) -> Option<OsString>) -> Result<Self, LlmError> {
        let given = |name| variable(name).filter(|value| !value.is_empty());
        let text = |name| given(name).map(|value| value.to_string_lossy().trim().to_owned());
        let path = |name| given(name).map(PathBuf::from);
        let is_on = |name| {
            text(name)
                .is_some_and(|word| ["1", "on", "yes", "true"].contains(&&*word.to_lowercase()))
        };

        let endpoint = text("HF_ENDPOINT").unwrap_or_else(|| DEFAULT_ENDPOINT.to_owned());
        // A token never crosses a network in clear, nor takes the place of a URL's password.
        let may_send_token = !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN")
            && Address::parse(&endpoint).is_ok_and(|address| !address.is_exposed());
        let token = text("HF_TOKEN").filter(|_| may_send_token);

        let read_timeout = match text("HF_HUB_DOWNLOAD_TIMEOUT") {
            Some(seconds) => read_seconds(&seconds)?,
            None => DEFAULT_READ_TIMEOUT,
        };

        let user_cache =
            path("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let home = path("HF_HOME").or_else(|| Some(user_cache?.join("huggingface")));
        Ok(Self {
            endpoint: endpoint.trim_end_matches('/').to_owned(),
            token: Key::new(&token.unwrap_or_default()),
            is_offline: is_on("HF_HUB_OFFLINE"),
            read_timeout,
            cache: path("HF_HUB_CACHE").or_else(|| Some(home?.join("hub"))),
        })
    }

    /// The file, if the hub's own client has it in its cache at the right size.
    pub fn cached(&self, file: HubFile<'_>) -> Option<Vec<u8>> {
        let model = format!("models--{}", file.repository.replace('/', "--"));
        let snapshots = self.cache.as_ref()?.join(model).join("snapshots");
        let path = snapshots.join(file.revision).join(file.path);
        if path.metadata().ok()?.len() != file.bytes {
            return None;
        }
        std::fs::read(path).ok()
    }

    /// Gets a file. `go_on` is told how many bytes have come, and stops the download by returning
    /// false.
    pub fn download(
        &self,
        file: HubFile<'_>,
        go_on: impl Fn(u64) -> bool,
    ) -> Result<Vec<u8>, LlmError> {
        if self.is_offline {
            return Err(LlmError::Setting(format!(
                "{} is in no cache, and HF_HUB_OFFLINE forbids its download",
                file.path
            )));
        }
        let url = format!(
            "{}/{}/resolve/{}/{}",
            self.endpoint, file.repository, file.revision, file.path
        );
        let not_a_url = |_| LlmError::Setting("HF_ENDPOINT is not a URL".to_owned());
        let download = Download {
            uri: url.parse().map_err(not_a_url)?,
            size: file.bytes,
            token: &self.token,
            read_timeout: self.read_timeout,
            go_on: &go_on,
        };
        download.run()
    }
}

fn read_seconds(text: &str) -> Result<Duration, LlmError> {
    match text.parse().map(Duration::try_from_secs_f64) {
        Ok(Ok(duration)) if !duration.is_zero() => Ok(duration),
        _ => Err(LlmError::Setting(
            "HF_HUB_DOWNLOAD_TIMEOUT must be a number of seconds, above 0".to_owned(),
        )),
    }
}
