use std::fs;

use gate_llm::{Hub, HubFile, LlmError};

use crate::{response, serve_raw};

const FILE: HubFile<'_> = HubFile {
    repository: "acme/model",
    revision: "c0ffee",
    path: "onnx/model.onnx",
    bytes: 4,
};
/// The head of the file's response, and half of its body.
const HALF: &str = "HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n12";

fn hub(variables: &[(&str, &str)]) -> Result<Hub, LlmError> {
    Hub::new(|name| {
        let (_, value) = variables.iter().find(|(given, _)| *given == name)?;
        Some(value.into())
    })
}

fn download(variables: &[(&str, &str)]) -> Result<Vec<u8>, String> {
    let bytes = hub(variables).and_then(|hub| hub.download(FILE, |_| true));
    bytes.map_err(|error| error.to_string())
}

#[test]
fn a_download_of_another_size_says_how_it_differs() {
    for (body, ending) in [
        ("12", "it ends after 2 of the expected 4 bytes"),
        ("123456", "it is longer than the expected 4 bytes"),
    ] {
        let (url, _) = serve_raw(vec![response(200, "", body)]);
        let error = download(&[("HF_ENDPOINT", &url)]).unwrap_err();
        assert!(error.ends_with(ending), "{error}");
    }
}

#[test]
fn a_busy_hub_is_waited_for_and_a_silent_one_is_asked_for_the_rest() {
    let (url, server) = serve_raw(vec![
        response(429, "", ""),
        format!("{HALF}\0"),
        response(206, "Content-Range: bytes 2-3/4\r\n", "34"),
    ]);
    let variables = [
        ("HF_ENDPOINT", url.as_str()),
        ("HF_HUB_DOWNLOAD_TIMEOUT", "1"),
    ];
    assert_eq!(download(&variables).unwrap(), b"1234");

    let (head, _) = server.join().unwrap().remove(2);
    assert!(head.starts_with("GET /acme/model/resolve/c0ffee/onnx/model.onnx "));
    assert!(head.contains("range: bytes=2-"));
}

#[test]
fn a_mirror_that_knows_no_range_starts_again() {
    let (url, _) = serve_raw(vec![HALF.to_owned(), response(200, "", "1234")]);
    assert_eq!(download(&[("HF_ENDPOINT", &url)]).unwrap(), b"1234");
}

#[test]
fn the_token_follows_a_redirect_only_within_the_hub() {
    let redirect = |to: &str| response(302, &format!("Location: {to}\r\n"), "");
    let (storage_url, storage) = serve_raw(vec![redirect("blob"), response(200, "", "1234")]);
    let (url, server) = serve_raw(vec![redirect("/cache?etag=1"), redirect(&storage_url)]);
    let variables = [("HF_ENDPOINT", url.as_str()), ("HF_TOKEN", "hf_dummy")];
    assert_eq!(download(&variables).unwrap(), b"1234");

    for (head, _) in server.join().unwrap() {
        assert!(head.contains("authorization: Bearer hf_dummy"), "{head}");
    }
    for (head, _) in storage.join().unwrap() {
        assert!(!head.contains("hf_dummy"), "{head}");
    }
}

#[test]
fn offline_only_the_cache_is_read() {
    let home = tempfile::tempdir().unwrap();
    let (url, _) = serve_raw(vec![response(200, "", "1234")]);
    let variables = [
        ("HF_ENDPOINT", url.as_str()),
        ("HF_HOME", home.path().to_str().unwrap()),
        ("HF_HUB_OFFLINE", "True"),
    ];
    assert!(download(&variables).unwrap_err().contains("HF_HUB_OFFLINE"));
    assert_eq!(hub(&variables).unwrap().cached(FILE), None);

    let folder = home
        .path()
        .join("hub/models--acme--model/snapshots/c0ffee/onnx");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("model.onnx"), "1234").unwrap();
    assert_eq!(hub(&variables).unwrap().cached(FILE).unwrap(), b"1234");
}

#[test]
fn a_time_out_that_is_no_number_of_seconds_is_refused() {
    for seconds in ["ten", "0", "-1"] {
        assert!(hub(&[("HF_HUB_DOWNLOAD_TIMEOUT", seconds)]).is_err());
    }
}
