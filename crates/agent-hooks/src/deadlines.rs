use std::time::{Duration, Instant};

const LONGEST_TIMEOUT: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

/// When a hook stops waiting for each thing, so that it replies before its agent gives up on it. An
/// agent runs the call of a hook that is late.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Deadlines {
    /// For a person's answer. A check that is under way then still has time to end.
    pub person: Instant,
    /// For a server's answer.
    pub server: Instant,
    /// For any decision. What is left is for the reply to arrive.
    pub decision: Instant,
}

impl Deadlines {
    /// For a hook that starts now, and whose agent waits this long.
    pub fn within(timeout: Duration) -> Self {
        // No clock can hold every duration.
        let timeout = timeout.min(LONGEST_TIMEOUT);
        let now = Instant::now();
        Self {
            person: now + timeout / 10 * 8,
            server: now + timeout / 100 * 88,
            decision: now + timeout / 10 * 9,
        }
    }

    /// As much of a wait for a person as there is time for.
    pub fn limit_wait(&self, wait: Duration) -> Duration {
        wait.min(self.person.saturating_duration_since(Instant::now()))
    }
}
