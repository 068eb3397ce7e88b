//! The names in the journal that `gate dolibarr apply` keeps of its writes.

/// The shared stream that holds it.
pub const STREAM: &str = "__erp_writes__";
/// A write is about to be sent.
pub const STARTED: &str = "ErpWriteStartedEvent";
/// What became of a write is known.
pub const ENDED: &str = "ErpWriteEndedEvent";
