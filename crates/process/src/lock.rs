use std::{
    fs::{File, TryLockError},
    io,
    path::Path,
};

/// A lock on a file, which shows other processes that its holder is alive.
///
/// On Unix, a program that is [given it](crate::run_streaming) holds it too. If we are killed, it
/// then stays locked until that program and its children have ended.
#[derive(Debug)]
pub struct Lock(File);

impl Lock {
    /// Creates the file if need be, and locks it.
    pub fn take(path: &Path) -> io::Result<Self> {
        let file = File::options()
            .create(true)
            .append(true)
            .read(true)
            .open(path)?;
        file.lock()?;
        Ok(Self(file))
    }

    /// Whether a living process holds the lock. It is an error if there is no such file.
    pub fn is_held(path: &Path) -> io::Result<bool> {
        match File::open(path)?.try_lock_shared() {
            Ok(()) => Ok(false),
            Err(TryLockError::WouldBlock) => Ok(true),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// A copy of the descriptor that, unlike those of the standard library, stays open in a child.
    #[cfg(unix)]
    pub(crate) fn inheritable(&self) -> io::Result<std::os::fd::OwnedFd> {
        Ok(rustix::io::dup(&self.0)?)
    }

    #[cfg(not(unix))]
    pub(crate) fn inheritable(&self) -> io::Result<File> {
        self.0.try_clone()
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough: a daemon that the program left behind has its own copy.
        self.0.unlock().ok();
    }
}
