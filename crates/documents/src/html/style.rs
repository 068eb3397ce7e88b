//! As much of CSS as tells whether text can be seen.

use std::collections::HashMap;

use scraper::{ElementRef, Html, Selector};

const MOST_RULES: usize = 500;
const RELEVANT: [&str; 17] = [
    "decoration",
    "right",
    "flex",
    "grid",
    "display",
    "visibility",
    "opacity",
    "font",
    "color",
    "background",
    "height",
    "width",
    "left",
    "top",
    "indent",
    "clip",
    "transform",
];
const LEAST_CONTRAST: f32 = 0.08;

/// The rules of the page's own `<style>` elements, weakest first.
pub(super) struct Sheet {
    rules: Vec<(Selector, String)>,
    /// Each `var(--name)`, with its first value in any rule.
    variables: HashMap<String, String>,
}

/// What an element's text inherits.
#[derive(Debug, Clone, Copy)]
pub(super) struct Look {
    ink: [f32; 4],
    /// `None` over a picture.
    paper: Option<[f32; 4]>,
    is_tiny: bool,
    is_invisible: bool,
    /// A reason that no descendant can undo.
    gone: Option<&'static str>,
    /// How many of its children stand in a row, in a flex box or a grid. It is not inherited.
    pub columns: Option<usize>,
}

impl Sheet {
    pub(super) fn of(page: &Html) -> Option<Self> {
        let styles = page
            .root_element()
            .descendent_elements()
            .filter(|element| element.value().name() == "style");
        let css = String::from_iter(styles.flat_map(|style| style.text()));
        let css = String::from_iter(css.split("/*").enumerate().map(|(rank, part)| {
            part.split_once("*/")
                .map_or(if rank == 0 { part } else { "" }, |(_, after)| after)
        }));
        let (mut rules, mut skipped) = (Vec::new(), 0_usize);
        for block in css.split('}') {
            // Rules for paper or for a narrow screen are not what the approver sees.
            let opened = Vec::from_iter(block.split('{'));
            let is_conditional = |query: &&str| {
                ["print", "max-", "prefers-", "keyframes"]
                    .iter()
                    .any(|word| query.contains(word))
            };
            let [queries @ .., selectors, declarations] = opened.as_slice() else {
                skipped = skipped.saturating_sub(1);
                continue;
            };
            skipped += queries
                .iter()
                .skip_while(|query| skipped == 0 && !is_conditional(query))
                .count();
            if skipped == 0
                && RELEVANT
                    .iter()
                    .any(|name| declarations.to_lowercase().contains(name))
            {
                for selector in selectors.rsplit(';').next().unwrap_or_default().split(',') {
                    let weight = (
                        selector.matches('#').count(),
                        selector.matches(['.', '[', ':']).count(),
                    );
                    rules.extend(
                        Selector::parse(selector)
                            .ok()
                            .map(|parsed| (weight, parsed, declarations.to_lowercase())),
                    );
                }
            }
        }
        rules.sort_by_key(|(weight, ..)| *weight);
        let work = rules
            .len()
            .saturating_sub(MOST_RULES)
            .saturating_mul(page.tree.values().len());
        let declared = css
            .rsplit([';', '{', '}'])
            .filter_map(|declaration| declaration.trim().split_once(':'));
        let variables = declared
            .filter(|(name, _)| name.starts_with("--"))
            .map(|(name, value)| (name.trim().to_lowercase(), value.trim().to_lowercase()));
        let rules = rules
            .into_iter()
            .map(|(_, selector, declarations)| (selector, declarations))
            .collect();
        (work < 50_000_000).then(|| Self {
            rules,
            variables: variables.collect(),
        })
    }
}

impl Look {
    pub(super) const PLAIN: Self = Self {
        ink: [0.0, 0.0, 0.0, 1.0],
        paper: Some([1.0; 4]),
        is_tiny: false,
        is_invisible: false,
        gone: None,
        columns: None,
    };

    pub(super) fn within(mut self, element: ElementRef, sheet: &Sheet) -> Self {
        let attribute = |name| element.attr(name).unwrap_or_default().to_lowercase();
        let is_closed = element.value().name() == "dialog" && element.attr("open").is_none();
        let shown = if is_closed || element.attr("hidden").is_some() {
            "display:none"
        } else {
            ""
        };
        let presented = format!(
            "{shown};color:{};background:{}",
            attribute("color"),
            attribute("bgcolor")
        );
        let matching = sheet
            .rules
            .iter()
            .filter(|(selector, _)| selector.matches(&element))
            .map(|(_, declarations)| declarations.as_str());
        let all = Vec::from_iter(
            [presented.as_str()]
                .into_iter()
                .chain(matching)
                .chain([attribute("style").as_str()]),
        )
        .join(";");
        let mut declared = Vec::from_iter(
            all.split(';')
                .filter_map(|declaration| declaration.split_once(':')),
        );
        declared.sort_by_key(|(_, value)| value.contains("!important"));
        let get = |names: &[&str]| {
            let mut set = declared
                .iter()
                .rev()
                .filter(|(name, value)| names.contains(&name.trim()) && !value.trim().is_empty());
            let value = set
                .next()
                .and_then(|(_, value)| value.split('!').next())
                .map(str::trim)?;
            let name = value
                .strip_prefix("var(")
                .and_then(|rest| rest.split([',', ')']).next())
                .map(str::trim);
            let own = |name| {
                declared
                    .iter()
                    .rfind(|(other, _)| other.trim() == name)
                    .map(|(_, value)| value.trim())
            };
            Some(
                name.and_then(|name| own(name).or(sheet.variables.get(name).map(String::as_str)))
                    .unwrap_or(value),
            )
        };
        let colour = |value: &str| {
            csscolorparser::parse(value)
                .ok()
                .map(|colour| colour.to_array())
        };
        let length = |names: &[&str]| get(names).and_then(pixels);

        self.ink = get(&["color"]).and_then(colour).unwrap_or(self.ink);
        self.paper = match get(&["background", "background-color", "background-image"]) {
            Some(value)
                if value.contains("url(")
                    || value.contains("gradient(")
                    || value.contains("var(") =>
            {
                None
            }
            Some(value) => colour(value)
                .or_else(|| value.split(' ').find_map(colour))
                .filter(|colour| colour[3] > 0.5)
                .or(self.paper),
            None => self.paper,
        };
        let size = get(&["font-size"]).or_else(|| {
            get(&["font"])?
                .split([' ', '/'])
                .find(|word| *word == "0" || word.ends_with("px"))
        });
        let is_relative = size.is_some_and(|size| {
            size.ends_with('%') || size.ends_with("em") && !size.ends_with("rem")
        });
        self.is_tiny = size.and_then(pixels).map_or(self.is_tiny, |size| {
            size < 3.0 || is_relative && self.is_tiny
        });
        self.is_invisible = get(&["visibility"]).map_or(self.is_invisible, |value| {
            matches!(value, "hidden" | "collapse")
        });

        self.columns = match get(&["display"])
            .unwrap_or_default()
            .trim_start_matches("inline-")
        {
            "flex"
                if !get(&["flex-direction", "flex-flow"])
                    .is_some_and(|way| way.starts_with("column")) =>
            {
                Some(usize::MAX)
            }
            "table-row" => Some(usize::MAX),
            "grid" => Some(get(&["grid-template-columns"]).map_or(1, tracks)),
            _ => None,
        };

        let is_shut = [["height", "max-height"], ["width", "max-width"]]
            .iter()
            .any(|names| length(names).is_some_and(|size| size <= 1.0));
        let is_far = ["left", "top", "text-indent", "margin-left", "margin-top"]
            .iter()
            .any(|name| length(&[name]).is_some_and(|by| by <= -500.0))
            || length(&["right"]).is_some_and(|by| by >= 3000.0);
        let is_cut = get(&["clip", "clip-path", "transform"]).is_some_and(|how| {
            ["rect(0", "rect(1px", "inset(50%", "inset(100%", "scale(0)"]
                .iter()
                .any(|start| how.starts_with(start))
        });
        self.gone = self.gone.or(match () {
            () if get(&["display"]) == Some("none") => Some("it is not displayed"),
            () if get(&["opacity"])
                .and_then(|value| value.trim_end_matches('%').parse::<f32>().ok())
                .is_some_and(|opacity| opacity < 0.1) =>
            {
                Some("it is transparent")
            }
            () if is_cut || is_shut && get(&["overflow"]) == Some("hidden") => {
                Some("it is clipped")
            }
            () if ["s", "del", "strike"].contains(&element.value().name())
                || get(&["text-decoration", "text-decoration-line"])
                    .is_some_and(|how| how.contains("line-through")) =>
            {
                Some("it is struck out")
            }
            () if is_far => Some("it is off the page"),
            () => None,
        });
        self
    }

    pub(super) fn folded(self, is_folded: bool) -> Self {
        Self {
            gone: self.gone.or(is_folded.then_some("it is folded away")),
            ..self
        }
    }

    pub(super) fn why_hidden(&self) -> Option<&'static str> {
        let is_alike = self.paper.is_some_and(|paper| {
            paper
                .iter()
                .zip(self.ink)
                .take(3)
                .all(|(a, b)| (a - b).abs() < LEAST_CONTRAST)
        });
        self.gone.or(match () {
            () if self.is_invisible => Some("it is not displayed"),
            () if self.is_tiny => Some("it is too small to read"),
            () if self.ink[3] < 0.1 => Some("it is transparent"),
            () if is_alike => Some("it has the colour of its background"),
            () => None,
        })
    }
}

/// How many columns `1fr 2fr` or `repeat(3, 1fr)` makes.
fn tracks(template: &str) -> usize {
    let repeated = template.strip_prefix("repeat(").map(|rest| {
        rest.split(',')
            .next()
            .and_then(|count| count.trim().parse().ok())
            .unwrap_or(usize::MAX)
    });
    repeated
        .unwrap_or_else(|| template.replace(", ", ",").split_whitespace().count())
        .max(1)
}

fn pixels(length: &str) -> Option<f32> {
    let number = length.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%');
    let unit = if length.ends_with("em") {
        16.0
    } else if length.ends_with('%') {
        0.16
    } else {
        1.0
    };
    number.parse::<f32>().ok().map(|number| number * unit)
}
