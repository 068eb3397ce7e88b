use gate_pack::Secrets;
use serde_json::json;

use crate::{Firm, books, gaps, invoice};

#[tokio::test]
async fn no_planted_secret_gets_in() {
    let mut firm = Firm::new();
    let variables = [
        ("GATE_TOKEN", "plantedenv"),
        ("DOLIBARR_SALT", "planted/\"salt"),
        ("OPENAI_API_KEY", "plantedkey"),
        ("DATABASE_URL", "postgres://me:planted1db@db.example/x"),
        ("PWD", "Acme and sons"),
    ];
    firm.request.secrets =
        Secrets::from_variables(variables.map(|(name, value)| (name.into(), value.into())));
    let mut books = books(&[invoice(1, "FA plantedenv")]);
    books["thirdparties"][0] = json!({"id": 1, "name": "Acme and sons plantedkey", "pass": "planted", "api_key": "planted"});
    let books = books.to_string();
    let events = [
        json!({"type": "ArtifactCreatedEvent", "content": books}),
        json!({"type": "ApprovalRequestedEvent", "requestId": "r1", "toolName": "shell", "uncovered": ["mysql -pplanted"],
            "input": {"command": "mysql -pplanted", "odd": "planted"}}),
        json!({"type": "ApprovalGrantCreatedEvent", "toolName": "shell", "command": ["X=planted", "make"]}),
        json!({"type": "WorkflowFailedEvent", "reason": "`erp` failed; it said: planted"}),
        json!({"type": "NovelEvent", "lookupKeys": ["plantedenv"]}),
        json!({"type": "NovelEvent", "deep": [{"clientSecret": "planted"}], "argv": ["--password", "planted"], "plantedkey": 1}),
        json!({"type": "NovelEvent", "notes": [
            "see https://me:planted@erp.example/?DOLAPIKEY=planted&key=planted", "Authorization: Basic planted",
            "curl -u me:planted --api-key planted", "PGPASSWORD='planted twice' psql", "{\"password\": \"planted\"}",
            "sk-planted0123456789abcdef", "-----BEGIN PRIVATE KEY-----\nplanted", "mot de passe : planted",
            "planted1db", "planted/\"salt", "planted%2F%22salt", "echoed bare: planted2feed",
        ]}),
    ];
    for event in events {
        firm.event("03-05", "s", event).await;
    }
    let settings = json!({"feed": ["pull", "--token", "planted2feed", "planted"]});
    let check = json!({"gate": "provenance", "settings": settings, "trace": {"answers": {"feed": {"Ok": "planted"}}}});
    let utf16 = Vec::from_iter(
        "\u{feff}in UTF-16: plantedenv"
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    let files = [
        (
            "source",
            "plantedenv.txt",
            b"Total 120, password: planted".as_slice(),
        ),
        ("source", "wide.txt", &utf16),
        ("source", "scan.pdf", b"%PDF-1.4 \xff plantedkey"),
    ];
    firm.check("03-06", "session-plantedenv", check, &files)
        .await;
    firm.check(
        "03-06",
        "s",
        json!({"gate": "grants", "feedback": "planted"}),
        &[("call", "call", b"planted")],
    )
    .await;
    firm.check(
        "04-02",
        "s",
        json!({"gate": "numbering"}),
        &[("snapshot", "plantedkey.json", books.as_bytes())],
    )
    .await;

    let pack = firm.pack().await;
    let everything = firm.everything() + &format!("{pack:?} {:?}", firm.request.secrets);
    assert_eq!(
        everything.lines().find(|line| line.contains("planted")),
        None
    );
    for kept in [
        "Acme and sons [***]",
        "Total 120, password: [***]",
        "mysql [***]",
        "erp.example",
    ] {
        assert!(everything.contains(kept), "{kept}");
    }
    assert_eq!(
        [gaps(&pack, "wide.txt"), gaps(&pack, "scan.pdf")],
        [["file-masked"], ["file-withheld"]]
    );
    // A masked record still ties its neighbours together.
    let journal = Vec::from_iter(
        firm.journal()
            .into_iter()
            .filter(|line| line["stream"] == "s"),
    );
    assert!(
        journal
            .iter()
            .all(|line| line["masked"].is_object() && line["record"].is_null())
    );
    assert!(
        journal
            .windows(2)
            .all(|pair| pair[0]["hash"] == pair[1]["previous"])
    );
    assert_eq!(pack.description.masked_records, 10);
}

#[tokio::test]
async fn ordinary_records_and_documents_are_exact() {
    let mut firm = Firm::new();
    let text = "Secretariat: 12,00\nJetons (tokens): 3\nRIB key: 89\nhttps://a.example:8080/pay?id=7 me@a.example";
    let check = json!({"gate": "provenance", "settings": {"feed": [], "days": 7, "period": "2026-03"}, "key": "f1", "note": text});
    firm.check("03-06", "s", check, &[("source", "a.txt", text.as_bytes())])
        .await;
    let pack = firm.pack().await;
    assert_eq!(
        (pack.description.masked_records, gaps(&pack, "a.txt")),
        (0, vec![])
    );
}

/// The pack, with this text as a source document, and whether that was masked.
async fn packed(text: &str) -> (String, bool) {
    let mut firm = Firm::new();
    firm.check(
        "03-06",
        "s",
        json!({"gate": "provenance"}),
        &[("source", "a.txt", text.as_bytes())],
    )
    .await;
    let pack = firm.pack().await;
    (firm.everything(), gaps(&pack, "a.txt") == ["file-masked"])
}

#[tokio::test]
async fn a_secrets_name_gives_it_away_in_any_format() {
    for text in [
        "<a><password>planted</password><n>spared</n></a>",
        "<wsse:Password Type='x'>\n<![CDATA[planted]]>\n</wsse:Password>spared",
        "<db pass=\"planted twice\" user='spared'/>",
        "<property value=\"planted\" name=\"db.password\"/><entry key=\"token\">planted</entry>spared",
        "<table><tr><th>user<th><b>Password</b><tr><td>spared<td>planted</table>",
        "<TABLE><TR><TD>a</TD><TD>spared</TD></TR><TR><TD>API key:</TD><TD>planted</TD></TR></TABLE>",
        "<key>Password</key>\n<string>planted</string>spared",
        "user,password,n\r\nspared,\"a,\"\"\nplanted\",1.50\r\n\r\nb,planted",
        "Export;;\nNom;Mot de passe;Code\nspared;planted;1\nb;token;2\nc;planted;3",
        "Notes\n\n| user | API key |\n|---|---|\n| a | planted |\n\nThen:\nx | spared",
        "pwd\tuser\nplanted\tspared",
        "host,spared\npassword,planted",
        "password\nplanted\n\nplanted",
        r#"{"pwd": "planted", "dbPass":"a\"planted", "PIN": 1, "secrets": ["planted"], "n": "spared"}"#,
        "{\"mdp\":\n \"planted\", \"auth\": {\"u\": \"planted\"}, \"n\": \"spared\"}",
        r#"[{"name": "password", "value": "planted"}, "spared"]"#,
        "db:\n  password: very planted words\n  pw: 'planted'\n  user: spared",
        "secret: |\r\n  planted\r\n\r\n  planted\r\npasswords:\r\n- planted\r\nuser: spared",
        "env:\n  - name: DB_PASS\n    value: planted\n  - name: spared",
        "db: {user: spared, pass: 'planted'}",
        "Server=spared;Pwd=planted",
        "spared: the password is planted2",
        "Le mot de passe est planted2, spared",
        "I ran mysql -pplanted spared",
        "Use the token planted7Tern4Gull9 for spared",
    ] {
        let (all, is_masked) = packed(text).await;
        assert!(
            is_masked
                && !all.contains("planted")
                && all.contains("spared") == text.contains("spared"),
            "{text}"
        );
    }
}

#[tokio::test]
async fn a_purchase_or_a_sentence_is_no_secret() {
    for text in [
        "date,label,amount\n2026-03-01,SEA SALT,3.50\n2026-03-02,TOKEN,4.00\n2026-03-03,Paper,5.00",
        "Paper;2,00\nCookie;3,50\nInk;4,00",
        "Boarding pass: 120.00\nBypass: 3\nPlease do not share your password, ever\nThanks, Ada",
        "Run it with <token> in place\n<Invoice><Compass>12</Compass></Invoice>",
        "{\"token\": null,\n\"inputTokens\": 3}",
    ] {
        assert!(!packed(text).await.1, "{text}");
    }
}

#[tokio::test]
async fn a_text_that_is_not_utf_8_keeps_no_secret() {
    let mut firm = Firm::new();
    let export = b"Date;Libell\xe9;Montant\n13/03/2026;password: planted1x ;12,00\n".as_slice();
    let unknown = b"Libell\xe9\npassword: planted3x".as_slice();
    let damaged = b"\xef\xbb\xbfLibell\xe9\npassword: planted4x".as_slice();
    let unmarked = Vec::from_iter(
        "password: planted2x"
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    let files = [
        ("source", "a.csv", export),
        ("source", "c.txt", unknown),
        ("source", "d.txt", damaged),
        ("source", "b.txt", &unmarked),
    ];
    firm.check("03-06", "s", json!({"gate": "provenance"}), &files)
        .await;

    let pack = firm.pack().await;
    assert_eq!(gaps(&pack, "a.csv"), ["file-masked"]);
    for name in ["b.txt", "c.txt", "d.txt"] {
        assert_eq!(gaps(&pack, name), ["file-withheld"], "{name}");
    }
    assert!(!firm.everything().replace('\0', "").contains("planted"));
}
