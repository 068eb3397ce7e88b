/// A program and the children that it has started. They are killed when this is dropped.
///
/// Only Unix has process groups. Elsewhere this does nothing, and the program alone is killed.
#[derive(Debug)]
pub(crate) struct Group {
    #[cfg(unix)]
    leader: Option<rustix::process::Pid>,
}

#[cfg(unix)]
impl Group {
    pub(crate) fn led_by(child: &tokio::process::Child) -> Self {
        let id = child.id().and_then(|id| i32::try_from(id).ok());
        Self {
            leader: id.and_then(rustix::process::Pid::from_raw),
        }
    }

    pub(crate) fn terminate(&self) {
        self.signal(rustix::process::Signal::TERM);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.leader
            .is_none_or(|leader| rustix::process::test_kill_process_group(leader).is_err())
    }

    fn signal(&self, signal: rustix::process::Signal) {
        if let Some(leader) = self.leader {
            // It fails if they have all ended.
            rustix::process::kill_process_group(leader, signal).ok();
        }
    }
}

#[cfg(not(unix))]
impl Group {
    pub(crate) fn led_by(_: &tokio::process::Child) -> Self {
        Self {}
    }

    pub(crate) fn terminate(&self) {}

    pub(crate) fn is_empty(&self) -> bool {
        true
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        self.signal(rustix::process::Signal::KILL);
    }
}
