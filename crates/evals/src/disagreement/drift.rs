//! Has a rate risen by more than chance would have it?

use gate_core::Text;
use gate_events::atoms::DisagreementRun;

/// How many earlier runs make the reference.
const WINDOW: usize = 20;
/// For each of two rates, so that noise raises an alarm in about one run in a hundred at worst.
const RISK: f64 = 0.005;

/// How many, out of how many.
pub(super) type Count = (u64, u64);

/// One rate, against its past.
pub(super) struct Trend {
    pub(super) name: Text,
    pub(super) now: Count,
    pub(super) before: Count,
    /// The chance of so high a rate, if nothing has changed.
    pub(super) p_value: f64,
}

impl Trend {
    fn new(name: Text, now: Count, before: Count, cluster: f64) -> Self {
        Self {
            name,
            now,
            before,
            p_value: fisher(in_clusters(now, cluster), in_clusters(before, cluster)),
        }
    }

    pub(super) fn has_risen(&self) -> bool {
        self.p_value < RISK
    }
}

/// The runs that a new one is held to, from all of them, oldest first.
pub(super) fn reference(earlier: &[DisagreementRun]) -> &[DisagreementRun] {
    earlier
        .get(earlier.len().saturating_sub(WINDOW)..)
        .unwrap_or_default()
}

/// `squares` is the sum of the squares of each document's disagreements.
pub(super) fn trends(
    run: &DisagreementRun,
    squares: u64,
    reference: &[DisagreementRun],
) -> [Trend; 2] {
    // Ten fields lost to one bad scan are one event, not ten (the Rao-Scott correction).
    let cluster = (squares as f64 / run.disagreements.max(1) as f64).max(1.0);
    let fields = |run: &DisagreementRun| (run.disagreements, run.fields);
    let documents = |run: &DisagreementRun| (run.escalations, run.documents);
    [
        Trend::new(
            Text::new("disagreement", "de désaccord"),
            fields(run),
            sum(reference.iter().map(fields)),
            cluster,
        ),
        Trend::new(
            Text::new("escalation", "d'escalade"),
            documents(run),
            sum(reference.iter().map(documents)),
            1.0,
        ),
    ]
}

fn sum(counts: impl Iterator<Item = Count>) -> Count {
    counts.fold((0, 0), |(parts, wholes), (part, whole)| {
        (parts.saturating_add(part), wholes.saturating_add(whole))
    })
}

/// The count in independent events: 20 of 1,000 in clusters of 10 are 2 of 100.
fn in_clusters((part, whole): Count, cluster: f64) -> Count {
    let divided = |count: u64| (count as f64 / cluster).round() as u64;
    (divided(part.min(whole)), divided(whole))
}

/// Fisher's exact test, one-sided: the chance that the present run gets this many of all the events
/// or more, if they fall at random. 4 of 4 now, against 0 of 4 before, gives 1/70.
fn fisher((observed, size): Count, (earlier, earlier_size): Count) -> f64 {
    let events = observed.saturating_add(earlier);
    let least = events.saturating_sub(earlier_size);
    let most = events.min(size);

    // The hypergeometric weight of `k + 1` events follows from that of `k`. Logarithms cannot
    // overflow.
    let next = |log_weight: &mut f64, k: u64| {
        let numerator = (events - k) as f64 * (size - k) as f64;
        let denominator = (k + 1) as f64 * (earlier_size - (events - k - 1)) as f64;
        *log_weight += (numerator / denominator).ln();
        Some(*log_weight)
    };
    let log_weights = || std::iter::once(0.0).chain((least..most).scan(0.0, next));
    let largest = log_weights().fold(0.0, f64::max);
    let tail_from = |k: u64| {
        log_weights()
            .skip(k.saturating_sub(least) as usize)
            .map(|log_weight| (log_weight - largest).exp())
            .sum::<f64>()
    };
    tail_from(observed) / tail_from(least)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// Documents of ten fields: some are spoilt, and then lose each field at `loss`; any field also
    /// slips alone.
    #[derive(Debug, Clone, Copy)]
    struct World {
        documents: u64,
        spoilt: f64,
        loss: f64,
        slip: f64,
    }

    impl World {
        fn run(self, rng: &mut Rng) -> (DisagreementRun, u64) {
            let mut run = DisagreementRun::default();
            run.documents = self.documents;
            run.fields = self.documents * 10;
            let mut squares = 0;
            for _ in 0..self.documents {
                let rate = if rng.f64() < self.spoilt {
                    self.loss
                } else {
                    self.slip
                };
                let differs = [(); 10].map(|()| rng.f64() < rate);
                let count = differs.iter().filter(|differs| **differs).count() as u64;
                run.escalations += u64::from(differs[..3].contains(&true));
                run.disagreements += count;
                squares += count * count;
            }
            (run, squares)
        }

        /// The share of runs of `next` that raise an alarm, each after `history` runs of this
        /// world.
        fn alarms(self, history: usize, next: Self) -> f64 {
            const TRIALS: usize = 2000;
            let mut rng = Rng::with_seed(7);
            let past = Vec::from_iter((0..TRIALS + history).map(|_| self.run(&mut rng).0));
            let alarms = past.windows(history).take(TRIALS).filter(|earlier| {
                let (run, squares) = next.run(&mut rng);
                trends(&run, squares, reference(earlier))
                    .iter()
                    .any(Trend::has_risen)
            });
            alarms.count() as f64 / TRIALS as f64
        }
    }

    const INDEPENDENT: World = World {
        documents: 100,
        spoilt: 0.0,
        loss: 0.0,
        slip: 0.02,
    };
    const CLUSTERED: World = World {
        documents: 100,
        spoilt: 0.03,
        loss: 0.8,
        slip: 0.005,
    };

    #[test]
    fn noise_raises_an_alarm_in_under_one_run_in_a_hundred() {
        for world in [
            INDEPENDENT,
            CLUSTERED,
            World {
                spoilt: 0.05,
                loss: 1.0,
                slip: 0.0,
                ..CLUSTERED
            },
        ] {
            for (documents, history) in [(10, 20), (100, 1), (100, 20), (300, 5)] {
                let world = World { documents, ..world };
                let rate = world.alarms(history, world);
                println!("{world:?} after {history} runs: {rate}");
                assert!(rate < 0.01, "{world:?} after {history} runs: {rate}");
            }
        }
    }

    #[test]
    fn a_real_rise_is_caught_in_its_first_run() {
        for (world, next, least) in [
            (
                INDEPENDENT,
                World {
                    slip: 0.04,
                    ..INDEPENDENT
                },
                0.7,
            ),
            (
                INDEPENDENT,
                World {
                    slip: 0.06,
                    ..INDEPENDENT
                },
                0.99,
            ),
            (
                CLUSTERED,
                World {
                    spoilt: 0.09,
                    slip: 0.015,
                    ..CLUSTERED
                },
                0.7,
            ),
        ] {
            let rate = world.alarms(20, next);
            println!("{world:?} to {next:?}: {rate}");
            assert!(rate > least, "{next:?}: {rate}");
        }
    }

    #[test]
    fn the_test_is_fishers() {
        // The lady tasting tea: 1 and 17 of the 70 ways to choose four cups.
        for (now, before, chance) in [
            ((4, 4), (0, 4), 1.0 / 70.0),
            ((3, 4), (1, 4), 17.0 / 70.0),
            ((5, 9), (0, 0), 1.0),
        ] {
            assert!(
                (fisher(now, before) - chance).abs() < 1e-12,
                "{now:?} {before:?}"
            );
        }
    }
}
