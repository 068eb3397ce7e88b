use gate_bank::read;
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

use crate::{error, formats::*, statement, tables::FRENCH, workbooks::january};

fn files_with_an_end() -> Vec<Vec<u8>> {
    vec![
        CAMT.into(),
        OFX.into(),
        MT940.into(),
        QONTO.into(),
        WISE.into(),
        cfonb().into(),
        january(),
    ]
}

#[test]
fn a_cut_file_never_gives_fewer_transactions() {
    for file in files_with_an_end() {
        let whole = statement(&file).transactions;
        for length in 0..file.len() {
            match read(&file[..length]) {
                Some(Ok(cut)) => assert_eq!(cut.transactions, whole),
                Some(Err(_)) => {}
                None => assert!(length < 120, "{}", String::from_utf8_lossy(&file[..length])),
            }
        }
    }
}

#[test]
fn a_csv_cut_within_its_last_figure_is_refused() {
    for start in [
        "Date;Libellé;Montant\n25/02/2026;VIR A;-10,00\n26/02/2026;VIR B;",
        "Date;Libellé;Débit;Crédit\n25/02/2026;VIR A;10,00;\n26/02/2026;VIR B;;",
    ] {
        for cut in ["12", "1200,5"] {
            assert!(
                error(format!("{start}{cut}")).contains("cut short"),
                "{cut}"
            );
        }
        for whole in ["1200,50", "12\n", "\"12\""] {
            assert_eq!(statement(format!("{start}{whole}")).transactions.len(), 2);
        }
    }

    let trimmed = "Date;Libellé;Montant\n24/02/2026;A;-9,25\n25/02/2026;B;-10\n26/02/2026;C;-12";
    assert_eq!(statement(trimmed).transactions.len(), 3);
}

#[test]
fn a_huge_statement_is_refused() {
    let mut file = vec![b'\n'; 65 << 20];
    file[..OFX.len()].copy_from_slice(OFX.as_bytes());
    assert!(error(file).contains("64 MiB"));
}

fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(47),
        failure_persistence: None,
        ..Default::default()
    }
}

/// Where, how many bytes go, and what comes.
fn edit() -> impl Strategy<Value = (Index, usize, String)> {
    (any::<Index>(), 0..4_usize, "[0-9,;:?/<>&\"\n é€-]{0,3}")
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_mutation_panics(which: Index, edits in prop::collection::vec(edit(), 1..5)) {
        let mut files = files_with_an_end();
        files.push(FRENCH.into());
        let mut file = which.get(&files).clone();
        for (at, removed, added) in edits {
            let at = at.index(file.len() - removed);
            file.splice(at..at + removed, added.bytes());
        }
        let _ = read(&file);
    }
}
