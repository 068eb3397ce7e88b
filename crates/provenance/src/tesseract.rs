//! Runs tesseract.

use std::process::Command;

use gate_core::GateError;
use gate_process::Finished;
use gate_values::WordList;

use crate::ProvenanceConfig;

/// The confidence, of 100, from which a word is seldom noise.
const SURE: f32 = 70.0;

static DEFAULT_LANGUAGES: WordList = WordList::new(include_str!("../data/ocr-languages.txt"));

/// The page segmentation mode that finds blocks of text first. It often takes a receipt's column
/// of amounts for a picture.
const IN_BLOCKS: &str = "3";
/// The mode that reads the whole page line by line. It may garble columns that are not level.
const IN_LINES: &str = "6";
/// As [`IN_BLOCKS`], after finding which way up the page lies.
const TURNING: &str = "1";

/// Whether this machine can read a scan.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum OcrStatus {
    /// Tesseract cannot be started.
    NotInstalled,
    /// The setting `ocr_languages` names this language, whose data is not installed.
    LacksLanguage(String),
    /// Tesseract has no language at all. This is what it said, worded to follow a message.
    NoLanguage(String),
    /// Tesseract has these languages.
    Ready(Vec<String>),
}

/// Asks tesseract for its languages, and sets them against the settings.
pub async fn ocr_status(config: &ProvenanceConfig) -> OcrStatus {
    let Ok(listing) = list_languages().await else {
        return OcrStatus::NotInstalled;
    };
    let installed = languages_in(&listing.output);

    let mut chosen = config.ocr_languages.iter().flat_map(|all| all.split('+'));
    if let Some(absent) = chosen.find(|language| !installed.iter().any(|own| own == language)) {
        OcrStatus::LacksLanguage(absent.to_owned())
    } else if installed.is_empty() {
        OcrStatus::NoLanguage(listing.last_words())
    } else {
        OcrStatus::Ready(installed)
    }
}

/// The words of an image, as TSV. A scan has no other text, and so is worth two readings.
pub(crate) async fn recognise(
    image: &[u8],
    is_scan: bool,
    config: &ProvenanceConfig,
) -> Result<String, GateError> {
    let languages = match &config.ocr_languages {
        Some(chosen) => chosen.clone(),
        None => installed_defaults().await?.join("+"),
    };
    if languages.is_empty() {
        let known = DEFAULT_LANGUAGES.entries().join(", ");
        return Err(GateError::Unavailable(format!(
            "tesseract has no language to read in; install one of {known}, or name yours in \
             `ocr_languages`"
        )));
    }

    let in_blocks = read_any_way_up(image, &languages).await?;
    if !is_scan {
        return Ok(in_blocks);
    }
    let in_lines = read(image, &languages, &["--psm", IN_LINES]).await?;
    Ok(gate_documents::merge_readings(&in_blocks, &in_lines))
}

/// Looking for the orientation costs as much as reading, and can err on an upright page. So it is
/// done only when the page reads badly as it lies.
async fn read_any_way_up(image: &[u8], languages: &str) -> Result<String, GateError> {
    let as_it_lies = read(image, languages, &["--psm", IN_BLOCKS]).await?;
    let reading = Reading::of(&as_it_lies);
    if reading.sure > 2 * reading.unsure {
        return Ok(as_it_lies);
    }

    let options = ["--psm", TURNING, "-c", "min_characters_to_try=10"];
    match read(image, languages, &options).await {
        Ok(turned) if Reading::of(&turned).sure > reading.sure => Ok(turned),
        // The orientation data is optional.
        _ => Ok(as_it_lies),
    }
}

async fn read(image: &[u8], languages: &str, options: &[&str]) -> Result<String, GateError> {
    let arguments = [&["stdin", "stdout", "-l", languages], options, &["tsv"]].concat();
    let tsv = output_of(run(&arguments, image).await?)?;
    Ok(String::from_utf8_lossy(&tsv).into_owned())
}

/// The characters that tesseract is sure of, and the others. A page that lies upside down gives
/// mostly the others.
#[derive(Default)]
struct Reading {
    sure: usize,
    unsure: usize,
}

impl Reading {
    fn of(tsv: &str) -> Self {
        let mut reading = Self::default();
        for row in tsv.lines() {
            let mut cells = row.splitn(12, '\t').skip(10);
            let confidence = cells.next().and_then(|cell| cell.parse::<f32>().ok());
            let characters = cells.next().unwrap_or_default().trim().chars().count();
            match confidence {
                Some(SURE..) => reading.sure += characters,
                Some(_) => reading.unsure += characters,
                None => {}
            }
        }
        reading
    }
}

async fn installed_defaults() -> Result<Vec<&'static str>, GateError> {
    let installed = languages_in(&output_of(list_languages().await?)?);
    let is_installed = |language: &&str| installed.iter().any(|own| own == language);
    Ok(DEFAULT_LANGUAGES.iter().filter(is_installed).collect())
}

async fn list_languages() -> Result<Finished, GateError> {
    run(&["--list-langs"], &[]).await
}

/// The first line is a title, and `osd` is no language: it detects a page's orientation.
fn languages_in(listing: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(listing)
        .lines()
        .skip(1)
        .map(str::trim)
        .filter(|language| *language != "osd")
        .map(str::to_owned)
        .collect()
}

async fn run(arguments: &[&str], input: &[u8]) -> Result<Finished, GateError> {
    let mut command = Command::new("tesseract");
    // Its threads cost more than they save.
    command.args(arguments).env("OMP_THREAD_LIMIT", "1");

    gate_process::run(command, input).await.map_err(|error| {
        GateError::Unavailable(format!(
            "OCR needs tesseract ({error}); install it, as with \
             `apt install tesseract-ocr tesseract-ocr-fra`"
        ))
    })
}

fn output_of(finished: Finished) -> Result<Vec<u8>, GateError> {
    if finished.status.success() {
        Ok(finished.output)
    } else {
        let message = format!("tesseract failed{}", finished.last_words());
        Err(GateError::Unavailable(message))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_title_and_the_orientation_data_are_no_languages() {
        let listing = b"List of available languages (3):\r\neng\r\nosd\r\nfra\r\n";
        assert_eq!(super::languages_in(listing), ["eng", "fra"]);
    }
}
