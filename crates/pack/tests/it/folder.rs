use std::fs;

use gate_core::{Digest, Lang};
use gate_pack::ProblemKind;

use crate::{Firm, problems};

#[tokio::test]
async fn a_changed_missing_or_added_file_is_named() {
    let firm = Firm::new();
    let folder = firm.pack().await.folder;
    let path = |name: &str| folder.join(name);
    assert_eq!(problems(&folder), [""; 0]);
    fs::write(path("summary.md"), "fine").unwrap();
    fs::remove_file(path("tables/gaps.csv")).unwrap();
    fs::write(path("tables/.extra"), "").unwrap();
    assert_eq!(
        problems(&folder),
        [
            "Changed summary.md",
            "Missing tables/gaps.csv",
            "Added tables/.extra"
        ]
    );
    fs::remove_file(path("SHA256SUMS")).unwrap();
    assert_eq!(problems(&folder), ["Missing SHA256SUMS"]);
    assert!(
        gate_pack::verify(&path("tables"))
            .unwrap_err()
            .to_string()
            .contains("not an audit pack")
    );
}

#[tokio::test]
async fn checksums_that_lead_elsewhere_are_refused() {
    let firm = Firm::new();
    let pack = firm.pack().await;
    let sums = firm.read("SHA256SUMS");
    let line = |name: &str| format!("{}  {name}", Digest::ZERO);
    let odd = [
        "../x",
        "/x",
        "a//b",
        "./index.html",
        "C:\\x",
        "index.html",
        "SHA256SUMS",
        "",
    ]
    .map(line);
    for line in odd.iter().map(String::as_str).chain(["nonsense"]) {
        fs::write(pack.folder.join("SHA256SUMS"), format!("{sums}{line}\n")).unwrap();
        assert_eq!(
            problems(&pack.folder),
            [format!("BadLine SHA256SUMS:{}", pack.files + 1)],
            "{line}"
        );
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_is_never_followed() {
    let firm = Firm::new();
    let folder = firm.pack().await.folder;
    for name in ["summary.md", "tables"] {
        fs::rename(folder.join(name), firm.scratch.path().join(name)).unwrap();
        std::os::unix::fs::symlink(firm.scratch.path().join(name), folder.join(name)).unwrap();
    }
    let found = problems(&folder);
    assert!(
        [
            "NotAFile summary.md",
            "Missing tables/gaps.csv",
            "Added tables"
        ]
        .iter()
        .all(|it| found.contains(&it.to_string()))
    );
}

#[tokio::test]
async fn rewritten_checksums_need_the_digest_and_a_later_format_is_refused() {
    let firm = Firm::new();
    let pack = firm.pack().await;
    let forge = |name: &str, content: String| {
        let sums = firm.read("SHA256SUMS").replace(
            &Digest::of(firm.read(name)).to_string(),
            &Digest::of(&content).to_string(),
        );
        fs::write(pack.folder.join("SHA256SUMS"), sums).unwrap();
        fs::write(pack.folder.join(name), content).unwrap();
    };
    forge("summary.md", "fine".into());
    let mut found = gate_pack::verify(&pack.folder).unwrap();
    assert!(found.problems.is_empty());
    found.require(&[pack.digest]);
    assert_eq!(found.problems[0].kind, ProblemKind::Rewritten);
    forge("pack.json", r#"{"format": 2}"#.into());
    assert!(
        gate_pack::verify(&pack.folder)
            .unwrap_err()
            .to_string()
            .contains("upgrade")
    );
}

#[tokio::test]
async fn only_an_intact_pack_is_replaced_and_only_when_asked() {
    let mut firm = Firm::new();
    fs::create_dir(&firm.request.out).unwrap();
    let first = firm.pack().await;
    firm.request.now = "2030-01-01T00:00:00Z".parse().unwrap();
    assert_eq!(firm.pack().await.digest, first.digest);
    firm.request.lang = Lang::Fr;
    assert!(firm.refusal().await.contains("holds another pack"));
    firm.request.replace = true;
    assert_ne!(firm.pack().await.digest, first.digest);
    fs::write(first.folder.join("notes.txt"), "mine").unwrap();
    assert!(firm.refusal().await.contains("not an intact pack"));
    assert_eq!(
        (
            firm.read("notes.txt").as_str(),
            firm.scratch.path().read_dir().unwrap().count()
        ),
        ("mine", 1)
    );
}
