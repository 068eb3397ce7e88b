//! Damaged snapshots and BlockedLog exports.

use gate_dolibarr::{
    Snapshot,
    blockedlog::{Checksum, Export},
};
use gate_testing::accepted;
use md5::{Digest, Md5};

const V1: &str = "a;b;c;d;e;f;g;h;i;j;k;l;m;n;o\n4;2025-07-01 10:00:00;\"Zoé; \"\"Z\"\"\";BILL_VALIDATE;facture;100.50;1;\
    2025-07-01 00:00:00;\"FA1\";AB;Valid;;22.0.1;\"{}\";11|BILL_VALIDATE|100.5|FA1|22|Zoé\"\n";

pub fn seeds() -> Vec<Vec<u8>> {
    let sealed = format!("{V1}END - md5={}", hex::encode(Md5::digest(V1)));
    [
        include_str!("../../../../examples/month_end/books.json"),
        &sealed,
    ]
    .map(Vec::from)
    .into()
}

pub fn read(bytes: &[u8]) -> bool {
    let export = accepted(Export::read(bytes));
    if let Some(export) = export
        .as_ref()
        .filter(|export| export.checksum == Checksum::Intact && !export.rows.is_empty())
    {
        let signed = Vec::from_iter(
            export
                .rows
                .iter()
                .map(|row| row.signed_text(Some(1), Some(2))),
        );
        assert_eq!(signed, [r#"1|BILL_VALIDATE|100.5|FA1|2|Zoé; "Z"|{}"#]);
    }
    export.is_some() | accepted(Snapshot::read(bytes)).is_some()
}

#[test]
fn no_changed_row_keeps_its_seal() {
    gate_testing::mutate(&seeds(), 1500, read);
}
