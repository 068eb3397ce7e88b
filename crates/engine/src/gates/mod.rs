//! The gates that know no domain.

pub(crate) mod exec;
#[cfg(feature = "schema")]
pub(crate) mod schema;
