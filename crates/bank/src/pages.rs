//! Whether the pages at hand are all those of a statement.
//!
//! A page says that another precedes it, or follows it. The statement is whole once each such
//! break has been seen from both its sides, whatever the order of the files.

use std::{collections::BTreeMap, fmt};

/// The place between two pages.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct PageBreak {
    /// `None` if the pages are those of the whole file.
    pub account: Option<String>,
    /// What both pages state, such as the balance carried over.
    pub shared: String,
    /// The number of the page before it, if pages are numbered.
    pub after_page: Option<u64>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Pages {
    /// Where a page says that it continues another.
    pub starts: Vec<PageBreak>,
    /// Where a page says that another continues it.
    pub ends: Vec<PageBreak>,
    /// How many entries the lists say that they have, over all their pages.
    pub announced: u64,
    /// How many entries those lists hold.
    pub listed: u64,
}

/// What a statement says that it has, and the files lack.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Missing {
    /// The page of this number.
    Page(u64),
    /// A page before the first one given, whose number is not known.
    EarlierPage,
    /// A page after the last one given, whose number is not known.
    LaterPage,
    /// This many entries.
    Entries(u64),
}

impl Pages {
    /// Notes a page whose number counts from 1.
    pub fn add_numbered(&mut self, account: Option<&str>, shared: &str, page: u64, is_last: bool) {
        let page = page.max(1);
        let after = |page| PageBreak {
            account: account.map(str::to_owned),
            shared: shared.to_owned(),
            after_page: Some(page),
        };
        if page > 1 {
            self.starts.push(after(page - 1));
        }
        if !is_last {
            self.ends.push(after(page));
        }
    }

    pub fn append(&mut self, other: Self) {
        self.starts.extend(other.starts);
        self.ends.extend(other.ends);
        self.announced = self.announced.saturating_add(other.announced);
        self.listed += other.listed;
    }

    /// The number of its first page, to put files in order.
    pub fn first_number(&self) -> u64 {
        match self.starts.first() {
            Some(start) => start.after_page.unwrap_or(1).saturating_add(1),
            None => 1,
        }
    }

    pub fn missing(&self, account: Option<&str>) -> Vec<Missing> {
        let is_wanted = |at: &&PageBreak| {
            account.is_none() || at.account.is_none() || at.account.as_deref() == account
        };
        let mut starts = BTreeMap::<PageBreak, usize>::new();
        for start in self.starts.iter().filter(is_wanted) {
            *starts.entry(start.clone()).or_default() += 1;
        }

        let mut missing = Vec::new();
        for end in self.ends.iter().filter(is_wanted) {
            let unnumbered = PageBreak {
                after_page: None,
                ..end.clone()
            };
            if !take(&mut starts, end) && !take(&mut starts, &unnumbered) {
                let next = end.after_page.map(|page| page.saturating_add(1));
                missing.push(next.map_or(Missing::LaterPage, Missing::Page));
            }
        }
        for (start, _) in starts.iter().filter(|(_, left)| **left > 0) {
            missing.push(start.after_page.map_or(Missing::EarlierPage, Missing::Page));
        }

        if missing.is_empty() && self.announced > self.listed {
            missing.push(Missing::Entries(self.announced - self.listed));
        }
        missing.sort_unstable();
        missing.dedup();
        missing
    }
}

fn take(counts: &mut BTreeMap<PageBreak, usize>, wanted: &PageBreak) -> bool {
    match counts.get_mut(wanted) {
        Some(left) if *left > 0 => {
            *left -= 1;
            true
        }
        _ => false,
    }
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Page(number) => write!(f, "page {number}"),
            Self::EarlierPage => f.write_str("an earlier page"),
            Self::LaterPage => f.write_str("a later page"),
            Self::Entries(count) => write!(f, "{count} of its entries"),
        }
    }
}
