//! Runs another program to its end, then kills its process group. A [`Service`] is one that runs
//! beside us.
//!
//! A child that leaves the group, as `setsid` and daemons do, is not killed. While it holds the
//! program's output open, the call goes on waiting.

mod group;
mod lock;
mod run;
mod service;
mod spawn;
mod stderr;

pub use lock::Lock;
pub use run::{Finished, LAST_WORDS, run, run_into, run_streaming};
pub use service::Service;
