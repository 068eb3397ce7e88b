use gate_core::{GateError, Scope};

use crate::{Call, GrantScope, Terms, Tier, shell::programs::READERS};

/// The note on each grant of the starter set.
pub const STARTER_NOTE: &str = "starter set";

/// Each with the options by which it would write a file or run a program.
const GUARDED: [(&str, &[&str]); 6] = [
    ("git status", &[]),
    ("git log", GIT_WRITES),
    ("git diff", GIT_WRITES),
    ("git show", GIT_WRITES),
    ("git blame", GIT_WRITES),
    ("rg", &["--pre", "--hostname-bin"]),
];
const GIT_WRITES: &[&str] = &["--output", "--ext-diff"];

/// Grants for commands that only read. They can read any file, secrets included.
pub fn starter_set(scope: GrantScope, place: &Scope) -> Result<Vec<Terms>, GateError> {
    let grant = |(prefix, except): (&str, &[&str])| {
        let terms = Terms::new(scope, place, Call::SHELL, Tier::T3)?.command(prefix)?;
        Ok(Terms {
            except: except.iter().map(|option| (*option).to_owned()).collect(),
            note: Some(STARTER_NOTE.to_owned()),
            ..terms
        })
    };
    READERS.into_iter().map(|program| (program, &[][..])).chain(GUARDED).map(grant).collect()
}
