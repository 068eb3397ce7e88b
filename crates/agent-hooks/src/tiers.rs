use std::collections::BTreeMap;

use gate_grants::{Tier, canonical_tool};
use serde::Deserialize;

/// The user's tiers, by tool name. A name may hold `*`, and the longest that matches wins.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Tiers(BTreeMap<String, Tier>);

impl Tiers {
    /// The tier of a tool that nobody has described, and the highest that is built in.
    pub(crate) const UNKNOWN: Tier = Tier::T3;

    /// Sets the tier of the tools that match.
    #[must_use]
    pub fn with(mut self, pattern: impl Into<String>, tier: Tier) -> Self {
        self.0.insert(pattern.into(), tier);
        self
    }

    /// The highest tier that any tool has. A new entry at this tier or above lowers none.
    pub fn highest(&self) -> Tier {
        self.0.values().copied().fold(Self::UNKNOWN, Tier::max)
    }

    /// The user's tier for a tool, or else the built-in one. Its exact name wins over any pattern,
    /// and of two patterns as long, the higher tier wins.
    pub fn of(&self, tool: &str, built_in: Tier) -> Tier {
        let canonical = canonical_tool(tool);
        let mut best = None;
        for (pattern, tier) in &self.0 {
            let canonical_pattern = canonical_tool(pattern);
            if matches(pattern, tool) || matches(&canonical_pattern, &canonical) {
                best = best.max(Some((canonical_pattern == canonical, pattern.len(), *tier)));
            }
        }
        best.map_or(built_in, |(_, _, tier)| tier)
    }
}

/// A glob's `*` stops at a slash, and that of `mcp:*` should not.
fn matches(pattern: &str, tool: &str) -> bool {
    fast_glob::glob_match(pattern.replace('/', "\0"), tool.replace('/', "\0"))
}
