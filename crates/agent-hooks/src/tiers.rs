use std::collections::BTreeMap;

use gate_grants::Tier;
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

    pub(crate) fn of(&self, tool: &str, built_in: Tier) -> Tier {
        // A glob's `*` stops at a slash, and `mcp:*` should not.
        let flat = |name: &str| name.replace('/', "\0");
        let matching = self.0.iter().filter(|(pattern, _)| fast_glob::glob_match(flat(pattern), flat(tool)));
        let best = matching.max_by_key(|(pattern, tier)| (*pattern == tool, pattern.len(), **tier));
        best.map_or(built_in, |(_, tier)| *tier)
    }
}
