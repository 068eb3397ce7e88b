use std::collections::BTreeMap;

use gate_core::Policy;
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

use super::*;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(47),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    /// Lines are long, so that a few hundred fill several chunks, cut anywhere.
    #[test]
    fn balances_and_lines_agree_with_a_plain_count(
        postings in prop::collection::vec((0..2_u8, 1..150_u32, -2..3_i64, 0..2000_usize), 200..600),
        ending in prop::sample::select(&["\n", "\r", "\r\n"]),
    ) {
        let mut file = SOUND.lines().next().unwrap().to_owned();
        let mut entries = BTreeMap::new();
        for ((journal, number, net, length), line) in postings.into_iter().zip(2_u64..) {
            let label = "é".repeat(length + 1);
let debit = net.max(0);
let credit = (-net).max(0);
            file += &format!("{ending}J{journal}|J|{number}|20250101|512|B|||P|20250101|{label}|{debit}|{credit}|||20250101||");
            entries.entry((journal, number)).or_insert((line, number, 0)).2 += net;
        }
        let mut expected: Vec<_> = entries.values().filter(|(.., net)| *net != 0).map(|(line, number, _)| (*line, number.to_string())).collect();
        expected.sort();

        let mut policy = Policy::default();
        policy.max_findings = usize::MAX;
        let outcome = run(vec![Artifact::from_bytes(NAME, file)], json!({"every_fault": true}), &Context::new().with_policy(policy)).unwrap();
        let found = outcome.findings.iter().filter(|finding| finding.rule == "fec/entry-unbalanced");
        let found: Vec<_> = found.map(|found| (found.location.line.unwrap(), found.excerpt.as_ref().unwrap().parts()[1].to_owned())).collect();
        prop_assert_eq!(found, expected);
        prop_assert_eq!(&outcome.summary["entries"], entries.len());
        prop_assert!(tcd_accepts(&outcome));
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn damage_never_stops_the_check_or_changes_its_answer_between_runs(
        damage in prop::collection::vec((any::<Index>(), 0..4_usize, prop::sample::select(&b"|\t;\"\r\n\0 ,.-09eT<\xa0\xc2\x80\xff"[..])), 1..12),
    ) {
        let mut file = SOUND.as_bytes().to_vec();
        for (place, removed, byte) in damage {
            let at = place.index(file.len());
            file.splice(at..(at + removed).min(file.len()), [byte]);
        }
        prop_assert_eq!(check(file.clone()), check(file));
    }
}
