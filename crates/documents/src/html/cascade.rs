//! Which value of a property holds for one element.

use scraper::ElementRef;

use super::stylesheet::Stylesheet;

/// All that is declared for an element, in lower case and weakest first: by its attributes, by the
/// stylesheet, and by its own `style`.
pub(super) fn declarations(element: ElementRef, stylesheet: &Stylesheet) -> String {
    let attribute = |name| element.attr(name).unwrap_or_default().to_lowercase();
    let is_closed_dialog = element.value().name() == "dialog" && element.attr("open").is_none();

    let mut css = String::new();
    if is_closed_dialog || element.attr("hidden").is_some() {
        css.push_str("display:none;");
    }
    css.extend(["color:", &attribute("color"), ";"]);
    css.extend(["background:", &attribute("bgcolor"), ";"]);
    for rule in stylesheet.matching(element) {
        css.extend([rule, ";"]);
    }
    css + &attribute("style")
}

pub(super) struct Cascade<'a> {
    /// Names and values, weakest first.
    declared: Vec<(&'a str, &'a str)>,
    stylesheet: &'a Stylesheet,
}

impl<'a> Cascade<'a> {
    pub(super) fn new(declarations: &'a str, stylesheet: &'a Stylesheet) -> Self {
        let mut declared: Vec<_> = declarations
            .split(';')
            .filter_map(|declaration| declaration.split_once(':'))
            .map(|(name, value)| (name.trim(), value.trim()))
            .collect();
        declared.sort_by_key(|(_, value)| value.contains("!important"));
        Self {
            declared,
            stylesheet,
        }
    }

    /// The strongest value of any of these properties. `--a: white; color: var(--a) !important`
    /// gives `white` for `color`.
    pub(super) fn get(&self, names: &[&str]) -> Option<&'a str> {
        let (_, value) = self
            .declared
            .iter()
            .rfind(|(name, value)| names.contains(name) && !value.is_empty())?;
        let value = value.split('!').next()?.trim();
        Some(self.variable(value).unwrap_or(value))
    }

    /// As [`get`](Self::get), for a length in pixels.
    pub(super) fn length(&self, names: &[&str]) -> Option<f32> {
        pixels(self.get(names)?)
    }

    fn variable(&self, value: &str) -> Option<&'a str> {
        let arguments = value.strip_prefix("var(")?;
        let wanted = arguments.split([',', ')']).next()?.trim();
        match self.declared.iter().rfind(|(name, _)| *name == wanted) {
            Some((_, own)) => Some(own),
            None => self.stylesheet.variable(wanted),
        }
    }
}

/// `2em` gives 32, and `50%` gives 8: both are of a font of 16 pixels. Other units count as pixels.
pub(super) fn pixels(length: &str) -> Option<f32> {
    let number = length.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%');
    let unit = if length.ends_with("em") {
        16.0
    } else if length.ends_with('%') {
        0.16
    } else {
        1.0
    };
    Some(number.parse::<f32>().ok()? * unit)
}
