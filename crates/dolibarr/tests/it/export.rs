use gate_dolibarr::blockedlog::{Checksum, Export};
use md5::{Digest, Md5};

const PREVIOUS: &str = "0123456789abcdef0123456789abcdef";

fn v1() -> String {
    let body = format!(
        "a;b;c;d;e;f;g;h;i;j;k;l;m;n;o\n\
         4;2025-07-01 10:00:00;\"Zoé; \"\"Z\"\"\";BILL_VALIDATE;facture;100.50000000;1;2025-07-01 00:00:00;\"FA1\";AB;Valid;\
         PreviousFingerprint: {PREVIOUS};22.0.1;\"{{\"\"a\"\":\"\";\"\"}}\";11|BILL_VALIDATE|100.5|FA1|22|Zoé\"\n\
         5;2025-07-01 10:00:00;\"Zoé\";MODULE_SET;module;0.00000000;0;;\"systemevent\";cd;Valid;;22.0.1;\"{{}}\";x\"\n"
    );
    format!("{body}END - md5={}", hex::encode(Md5::digest(&body)))
}

#[test]
fn gives_the_text_that_each_row_signs() {
    let export = Export::read(v1().as_bytes()).unwrap();
    assert_eq!(
        (export.previous.as_deref(), export.checksum),
        (Some(PREVIOUS), Checksum::Intact)
    );
    let [first, second] = &export.rows[..] else {
        panic!()
    };
    assert_eq!(
        first.signed_text(Some(1), Some(2)),
        r#"1|BILL_VALIDATE|100.5|FA1|2|Zoé; "Z"|{"a":";"}"#
    );
    assert_eq!((first.hints, second.line), ([Some(11), Some(22)], 3));
    assert_eq!(
        second.signed_text(Some(1), None),
        "1|MODULE_SET|0|systemevent||Zoé|{}"
    );
}

#[test]
fn the_checksum_survives_line_endings_and_no_edit() {
    let checksum = |text: &str| Export::read(text.as_bytes()).unwrap().checksum;
    assert_eq!(
        checksum(&format!("\u{feff}{}\r\n", v1().replace('\n', "\r\n"))),
        Checksum::Intact
    );
    assert_eq!(checksum(&v1().replace("Valid", "KO")), Checksum::Broken);
    assert_eq!(
        checksum(v1().split("END").next().unwrap()),
        Checksum::Missing
    );
}

#[test]
fn no_part_of_an_export_is_taken_for_the_whole() {
    let whole = v1();
    for end in 0..whole.len() {
        assert!(
            !Export::read(&whole.as_bytes()[..end])
                .is_ok_and(|export| export.checksum == Checksum::Intact)
        );
    }
    assert!(Export::read(format!("{whole}\n{whole}").as_bytes()).is_err());
}

#[test]
fn an_export_that_is_not_utf8_is_refused_with_its_line() {
    let windows_1252: Vec<u8> = v1().chars().map(|letter| letter as u8).collect();
    let error = Export::read(&windows_1252).unwrap_err().to_string();
    assert!(error.contains("line 2: it is not valid UTF-8"), "{error}");

    let mut stray = v1().into_bytes();
    stray.insert(v1().find("MODULE_SET").unwrap(), 0xa0);
    let error = Export::read(&stray).unwrap_err().to_string();
    assert!(error.contains("line 3: it is not valid UTF-8"), "{error}");
}
