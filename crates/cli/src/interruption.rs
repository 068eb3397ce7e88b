//! Ctrl-C and the other signals that ask the process to stop.

use std::{
    io,
    pin::pin,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

/// How long work that has asked for notice may go on after a signal.
pub(crate) const NOTICE: Duration = Duration::from_secs(2);
/// A gate that was stopped gets this long to end its children, and is not waited for beyond that.
pub(crate) const LAST_MOMENT: Duration = Duration::from_millis(300);

static WANTS_NOTICE: AtomicBool = AtomicBool::new(false);

/// Ready when a signal asks the process to stop. The work that awaits this is given a moment to
/// tidy up.
pub async fn notice() {
    WANTS_NOTICE.store(true, Ordering::Relaxed);
    signalled().await;
}

/// Never ready if signals cannot be listened to.
async fn signalled() {
    match shutdown() {
        Ok(signal) => signal.await,
        Err(_) => std::future::pending().await,
    }
}

/// Ready when `stop` is, or when a signal comes first. It then sets `is_interrupted`.
pub async fn or_notice(stop: impl Future<Output = ()>, is_interrupted: &AtomicBool) {
    tokio::select! {
        biased;
        () = stop => {}
        () = notice() => is_interrupted.store(true, Ordering::Relaxed),
    }
}

/// Runs work that uses every core, and that stops by itself on [`shutdown`].
pub fn run_service<T>(work: impl Future<Output = T>) -> io::Result<T> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .build()?;
    let done = runtime.block_on(work);
    runtime.shutdown_timeout(LAST_MOMENT);
    Ok(done)
}

/// Runs the work to its end, or gives `None` if a signal asks the process to stop first.
pub fn run_until<T>(work: impl Future<Output = T>) -> io::Result<Option<T>> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let done = runtime.block_on(async {
        let mut work = pin!(work);
        tokio::select! {
            biased;
            () = signalled() => {}
            done = &mut work => return Some(done),
        }
        if WANTS_NOTICE.load(Ordering::Relaxed) {
            tokio::time::timeout(NOTICE, work).await.ok();
        }
        None
    });
    runtime.shutdown_timeout(LAST_MOMENT);
    Ok(done)
}

/// Ready when a signal, from now on, asks the process to stop.
#[cfg(unix)]
pub fn shutdown() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = if is_hangup_ignored() {
        None
    } else {
        Some(signal(SignalKind::hangup())?)
    };
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            Some(()) = async { hangup.as_mut()?.recv().await } => {}
        }
    })
}

/// `nohup` ignores the signal for us, and a handler would undo that. Where the system does not say,
/// it is left alone.
#[cfg(unix)]
fn is_hangup_ignored() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    // `SigIgn: 0000000000000001` is a mask, whose lowest bit is SIGHUP.
    let Some(mask) = status.lines().find_map(|line| line.strip_prefix("SigIgn:")) else {
        return true;
    };
    match u64::from_str_radix(mask.trim(), 16) {
        Ok(ignored) => ignored & 1 == 1,
        Err(_) => true,
    }
}

/// Ready when Ctrl-C, from now on, asks the process to stop.
#[cfg(windows)]
pub fn shutdown() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
