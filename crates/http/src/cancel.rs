//! ureq's reads block, and no other thread can close its socket. So they wait a little at a time,
//! and look at a flag.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use ureq::{
    Agent, Error,
    config::Config,
    unversioned::{
        resolver::DefaultResolver,
        transport::{
            Buffers, ConnectionDetails, Connector, DefaultConnector, NextTimeout, Transport,
        },
    },
};

const POLL: Duration = Duration::from_millis(100);

/// Ends, from any thread, the requests of the [agents](crate::Endpoint::agent) that were made with
/// it.
#[derive(Debug, Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Ends them. Each closes its connection.
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether they were ended.
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Blocks for this long, or until it is set.
    pub fn sleep(&self, mut left: Duration) {
        while !left.is_zero() && !self.is_set() {
            std::thread::sleep(left.min(POLL));
            left = left.saturating_sub(POLL);
        }
    }

    pub(crate) fn agent(&self, config: Config) -> Agent {
        let connector = DefaultConnector::new().chain(CancellableConnector(self.clone()));
        Agent::with_parts(config, connector, DefaultResolver::default())
    }
}

#[derive(Debug)]
struct CancellableConnector(Cancel);

impl<T: Transport> Connector<T> for CancellableConnector {
    type Out = Cancellable<T>;

    fn connect(&self, _: &ConnectionDetails, inner: Option<T>) -> Result<Option<Self::Out>, Error> {
        Ok(inner.map(|inner| Cancellable {
            inner,
            cancel: self.0.clone(),
        }))
    }
}

#[derive(Debug)]
struct Cancellable<T> {
    inner: T,
    cancel: Cancel,
}

impl<T> Cancellable<T> {
    fn check(&self) -> Result<(), Error> {
        if self.cancel.is_set() {
            Err(io::Error::other("the request was cancelled").into())
        } else {
            Ok(())
        }
    }
}

impl<T: Transport> Transport for Cancellable<T> {
    fn buffers(&mut self) -> &mut dyn Buffers {
        self.inner.buffers()
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), Error> {
        self.check()?;
        self.inner.transmit_output(amount, timeout)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, Error> {
        let mut left = *timeout.after;
        let mut short = timeout;
        short.after = POLL.into();
        loop {
            self.check()?;
            match self.inner.await_input(short) {
                Err(Error::Timeout(_)) if left > POLL => left -= POLL,
                outcome => return outcome,
            }
        }
    }

    fn is_open(&mut self) -> bool {
        self.inner.is_open()
    }

    fn is_tls(&self) -> bool {
        self.inner.is_tls()
    }
}
