//! The gates that know no domain.

pub(crate) mod exec;
pub(crate) mod schema;
