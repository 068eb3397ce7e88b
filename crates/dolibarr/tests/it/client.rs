use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::atomic::{AtomicBool, Ordering},
};

use gate_dolibarr::{Capture, Client, DolibarrError, Snapshot};
use serde_json::{Value, json};

const KEY: &str = "k3y-of/the-test";
const INVOICES: usize = 130;

type Answer = (u16, Value);

fn error(code: u16, message: &str) -> Answer {
    (code, json!({"error": {"code": code, "message": message}}))
}

/// Lists cap `limit`, third parties and files answer 404 for nothing, and bank lines ignore `page`.
fn dolibarr(target: &str) -> Answer {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let number = |key| {
        query
            .split('&')
            .find_map(|pair| pair.strip_prefix(key)?.parse::<usize>().ok())
    };
    let limit = number("limit=").unwrap_or(100).min(60);
    let page = number("page=").unwrap_or(0);
    let paged = |count, row: fn(usize) -> Value| {
        (
            200,
            (1..=count)
                .skip(limit * page)
                .take(limit)
                .map(row)
                .collect(),
        )
    };
    match path {
        "/status" => (
            200,
            json!({"success": {"dolibarr_version": "22.0.1", "timestamp_php_tz": "Europe/Paris"}}),
        ),
        "/thirdparties" if page == 0 => paged(1, |id| json!({"id": id.to_string(), "name": KEY})),
        "/invoices" => paged(
            INVOICES,
            |id| json!({"id": id.to_string(), "ref": format!("FA{id}"), "status": "1"}),
        ),
        "/supplierinvoices" => paged(1, |id| json!({"id": id, "ref": "SI1", "status": 1})),
        "/bankaccounts" => paged(1, |id| json!({"id": id, "iban": "FR76 1"})),
        "/bankaccounts/1/lines" => {
            let label = |id| {
                if id == 1 {
                    "(CustomerInvoicePayment)"
                } else {
                    "Fee"
                }
            };
            (
                200,
                (1..=100)
                    .map(|id| json!({"id": id, "dateo": 1, "amount": "1", "label": label(id)}))
                    .collect(),
            )
        }
        "/invoices/125/payments" => (
            200,
            json!([{"amount": "1", "typeline": "payment", "fk_bank_line": "1"}]),
        ),
        "/documents" if query.starts_with("modulepart=supplier_invoice&id=1&") => {
            (200, json!([{"name": "bill.pdf"}]))
        }
        _ if path.ends_with("/payments") => (200, json!([])),
        _ => error(404, "Not Found"),
    }
}

/// Serves `dolibarr` on the loopback, but for what `instead` answers.
fn serve(instead: impl Fn(&str) -> Option<Answer> + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/erp", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let key = head
                .iter()
                .find_map(|line| line.strip_prefix("dolapikey: "))
                .unwrap_or_default();
            let (status, body) = match head[0]
                .strip_prefix("GET /erp/api/index.php")
                .and_then(|rest| rest.split(' ').next())
            {
                None => error(404, "not a GET of the API"),
                Some(_) if key != KEY => {
                    error(401, &format!("Unauthorized: no user has api_key={key}"))
                }
                Some(target) => instead(target).unwrap_or_else(|| dolibarr(target)),
            };
            let body = body.to_string();
            let head = format!(
                "HTTP/1.1 {status} X\r\nConnection: close\r\nRetry-After: 0\r\nLocation: /moved"
            );
            stream
                .write_all(
                    format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).as_bytes(),
                )
                .ok();
        }
    });
    url
}

fn take(url: &str) -> Result<Capture, DolibarrError> {
    Client::new(url, KEY)?.snapshot(|_| {})
}

#[test]
fn reads_every_page_and_ties_payments_and_files_to_their_invoice() {
    let url = serve(|_| None);
    let mut seen = Vec::new();
    let capture = Client::new(&url, KEY)
        .unwrap()
        .snapshot(|at| seen.push((at.part, at.done, at.total)))
        .unwrap();
    let books = Snapshot::read(capture.json.to_string().as_bytes()).unwrap();
    assert_eq!(books, capture.snapshot);
    assert_eq!(
        (books.invoices.len(), books.timezone.as_deref()),
        (INVOICES, Some("Europe/Paris"))
    );
    assert_eq!(
        (
            books.invoices[124].payments.len(),
            books.bank_accounts[0].lines.len()
        ),
        (1, 100)
    );
    assert_eq!(
        gate_dolibarr::supplier_claims(&books)[0]
            .original
            .as_deref(),
        Some("bill.pdf")
    );
    assert!(seen.contains(&("payments", INVOICES + 1, Some(INVOICES + 1))));
    assert!(capture.warnings.is_empty() && !capture.json.to_string().contains(KEY));
    assert_eq!(
        take(&format!("{url}/api/index.php/")).unwrap().json["hash"],
        capture.hash
    );

    let changed = take(&serve(|target| {
        (target == "/invoices/125/payments").then(|| (200, json!([])))
    }))
    .unwrap();
    assert_ne!(changed.hash, capture.hash);
    assert!(changed.warnings[0].contains("right 262"));
}

#[test]
fn empty_books_are_taken_for_a_missing_right() {
    let url = serve(|target| target.contains("invoices?").then(|| (200, json!([]))));
    assert!(take(&url).unwrap_err().to_string().contains("right 262"));
    assert!(
        Client::new(&url, KEY)
            .unwrap()
            .allow_empty(true)
            .snapshot(|_| {})
            .is_ok()
    );
}

#[test]
fn copes_with_a_busy_server_in_production_mode_with_a_module_off() {
    let busy = AtomicBool::new(true);
    let url = serve(move |target| match target {
        "/status" if busy.swap(false, Ordering::Relaxed) => Some(error(503, "busy")),
        "/status" => Some((200, json!({"success": {"dolibarr_version": 24}}))),
        _ => target
            .starts_with("/bankaccounts")
            .then(|| error(501, "API not found")),
    });
    assert_eq!(take(&url).unwrap().warnings.len(), 2);
    let capture = Client::new(&url, KEY)
        .unwrap()
        .timezone("Indian/Reunion")
        .unwrap()
        .snapshot(|_| {})
        .unwrap();
    assert_eq!(
        (&capture.json["timezone"], &capture.json["version"]),
        (&json!("Indian/Reunion"), &json!("24"))
    );
}

#[test]
fn a_failure_gives_no_snapshot_and_says_why() {
    for (route, answer, said) in [
        ("/status", error(404, ""), "no Dolibarr API"),
        ("/status", error(302, ""), "redirect"),
        (
            "/invoices?limit=100&page=1",
            error(500, "database"),
            "500 (database)",
        ),
        (
            "/invoices?",
            (200, (1..=100).map(|id| json!({"id": id})).collect()),
            "repeats",
        ),
        ("/invoices?", (200, json!([{"id": "../1"}])), "numeric `id`"),
        (
            "/invoices/2/payments",
            error(403, "Forbidden"),
            "the right to read",
        ),
        ("/bankaccounts", (200, json!({"odd": true})), "not a list"),
    ] {
        let error = take(&serve(move |target| {
            target.starts_with(route).then(|| answer.clone())
        }))
        .unwrap_err();
        assert!(error.to_string().contains(said), "{error}");
    }
}

#[test]
fn no_message_holds_a_secret() {
    let url = serve(|_| None);
    let error = Client::new(&url, "s3cret")
        .unwrap()
        .snapshot(|_| {})
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("401") && !error.contains("s3cret"),
        "{error}"
    );
    for url in [
        url.replace("//", "//me:s3cret@"),
        format!("{url}?DOLAPIKEY=s3cret"),
    ] {
        assert!(
            !Client::new(&url, KEY)
                .err()
                .unwrap()
                .to_string()
                .contains("s3cret")
        );
    }
}

#[test]
fn a_snapshot_keeps_its_warnings_and_blames_no_right_for_a_404() {
    for (answer, said) in [
        ((200, json!([])), "right 262"),
        (error(404, ""), "404, first to /invoices/125/payments"),
    ] {
        let capture = take(&serve(move |target| {
            (target == "/invoices/125/payments").then(|| answer.clone())
        }))
        .unwrap();
        let kept = Snapshot::read(format!("{:#}", capture.json).as_bytes())
            .unwrap()
            .warnings;
        assert_eq!(kept, capture.warnings);
        assert!(kept[0].contains(said), "{kept:?}");
        assert_eq!(kept.concat().contains("262"), said.contains("262"));
    }
}

/// What an administrator is shown beyond the books, with a secret wherever Dolibarr can hold one.
fn setup(target: &str) -> Option<Answer> {
    if target.contains("page=1") && !target.contains("invoices") {
        return Some((200, json!([])));
    }
    let body = match target.split('?').next()? {
        "/setup/company" => json!({"name": "Brume", "idprof1": "999123458", "note": "s3cret"}),
        "/setup/modules" => json!(["facture", "salaries"]),
        "/setup/conf/MAIN_MONNAIE" => json!("EUR"),
        "/setup/conf/TAX_MODE" => return Some(error(400, "unknown value for constantname")),
        "/setup/conf" | "/setup/conf/MAIN_SECURITY_SALT" => json!("s3cret"),
        "/users" => json!([{"id": "2", "login": "cm", "api_key": "s3cret"}]),
        "/salaries" => json!([{"id": "4", "fk_user": "2", "amount": "2000"}]),
        "/salaries/payments" => {
            json!([{"id": "1", "fk_salary": "4", "amount": "500", "bank_line": "3"}])
        }
        "/thirdparties" => json!([{"id": "1", "country_code": "DE", "webservices_key": "s3cret"}]),
        "/thirdparties/1/bankaccounts" => json!([{"id": "6", "iban": "de02 1", "default_rib": 1}]),
        "/thirdparties/1/fixedamountdiscounts" => {
            json!([{"rowid": "8", "fk_facture_source": "9", "fk_facture_line": "5"}])
        }
        "/invoices" if target.ends_with("page=0") => json!([{
            "id": "1", "ref": "FA1", "status": "1", "socid": "1",
            "online_payment_url": "https://erp.example/pay?ref=FA1&securekey=s3cret&entity=1",
            "lines": [{"id": "5", "tva_tx": "5.5000", "product_type": "0", "fk_remise_except": "8"}],
        }]),
        "/invoices" => json!([]),
        "/documents" => json!([{"name": "a.pdf", "share": "s3cret"}]),
        "/bankaccounts/1/lines/2/links" => json!([{"type": "payment_vat", "url_id": "0"}]),
        path if path.ends_with("/links") => json!([]),
        _ => return None,
    };
    Some((200, body))
}

#[test]
fn reads_the_firm_and_what_hangs_from_the_books_but_no_secret() {
    let capture = take(&serve(setup)).unwrap();
    assert!(!capture.json.to_string().contains("s3cret"));
    assert_eq!(capture.json["users"], json!([{"id": "2", "login": "cm"}]));

    let books = capture.snapshot;
    let firm = books.firm.unwrap();
    assert_eq!(firm.siren.as_deref(), Some("999123458"));
    assert_eq!(firm.currency.as_deref(), Some("EUR"));
    assert_eq!(Vec::from_iter(books.settings.keys()), ["MAIN_MONNAIE"]);
    assert_eq!(books.third_parties[0].country.as_deref(), Some("DE"));

    let account = &books.party_accounts.unwrap()[0];
    assert_eq!(account.third_party, "1");
    assert_eq!(account.iban.as_deref(), Some("DE021"));

    let line = &books.invoices[0].lines[0];
    let discount = &books.discounts.unwrap()[0];
    assert_eq!(line.vat_rate, "5.5".parse().ok());
    assert_eq!(line.discount.as_ref(), Some(&discount.id));
    assert_eq!(discount.deducted_by, line.id);

    let salary = &books.salaries.unwrap()[0];
    assert_eq!(salary.payments[0].bank_line.as_deref(), Some("3"));
    let links = books.bank_accounts[0].lines[1].links.as_ref().unwrap();
    assert_eq!(links[0].kind, "payment_vat");
}

#[test]
fn a_part_that_may_not_be_read_is_absent_and_not_empty() {
    let capture = take(&serve(|target| {
        let is_refused = target.starts_with("/setup/co") || target.starts_with("/salaries");
        is_refused.then(|| error(403, "Forbidden"))
    }))
    .unwrap();
    assert!(capture.warnings[0].ends_with("settings, company, salaries"));

    let books = capture.snapshot;
    assert!(books.warnings.is_empty());
    assert!(books.firm.is_none() && books.salaries.is_none());
    assert_eq!(books.party_accounts, Some(Vec::new()));
}
