use schemars::JsonSchema;
use serde::Serialize;

/// An image for a person, with places marked on it. It is shown in the HTML report, and never
/// recorded.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// What it shows.
    pub title: String,
    /// Such as `image/png`.
    pub media_type: &'static str,
    /// The image.
    pub bytes: Vec<u8>,
    /// Its width and height, in the unit of the marks.
    pub size: [f64; 2],
    /// The places.
    pub marks: Vec<Mark>,
}

impl Picture {
    /// An image whose `size` and `marks` are in one unit, such as pixels or points.
    pub fn new(
        title: impl Into<String>,
        media_type: &'static str,
        bytes: Vec<u8>,
        size: [f64; 2],
        marks: Vec<Mark>,
    ) -> Self {
        Self {
            title: title.into(),
            media_type,
            bytes,
            size,
            marks,
        }
    }
}

/// A place on a [`Picture`].
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Mark {
    /// A word or two.
    pub label: String,
    /// Left, top, right and bottom, from the top left corner.
    pub bounds: [f64; 4],
    /// Whether it shows something right, or something wrong.
    pub is_sound: bool,
}

impl Mark {
    /// A labelled box, drawn as right if `is_sound` and as wrong otherwise.
    pub fn new(label: impl Into<String>, bounds: [f64; 4], is_sound: bool) -> Self {
        Self {
            label: label.into(),
            bounds,
            is_sound,
        }
    }
}
