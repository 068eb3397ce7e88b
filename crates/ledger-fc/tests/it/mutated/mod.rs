#[cfg(feature = "blockedlog")]
mod blockedlog;
#[cfg(feature = "fec")]
mod fec;
#[cfg(feature = "fiscal")]
mod fiscal;
#[cfg(feature = "numbering")]
mod numbering;
