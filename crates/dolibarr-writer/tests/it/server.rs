use std::{
    collections::VecDeque,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex, MutexGuard},
};

use serde_json::{Value, json};

use crate::KEY;

pub struct Server {
    pub url: String,
    books: Arc<Mutex<Books>>,
}

#[derive(Default)]
pub struct Books {
    /// The body of each bank line that is stored.
    pub lines: Vec<Value>,
    /// What befalls the next writes. After these, each is stored and answered.
    pub faults: VecDeque<Fault>,
    pub has_multicurrency: bool,
    /// A line that is still being stored, and how many reads it will miss.
    late: Option<(Value, u32)>,
}

pub enum Fault {
    None,
    /// Not stored, with an error that quotes the key.
    Refused,
    /// Stored, with an error.
    FailsAfterCommit,
    /// Stored, with no reply.
    ReplyLost,
    /// Not stored, with no reply.
    RequestLost,
    /// A proxy gives up, and it is stored after this many reads.
    Late(u32),
}

impl Server {
    pub fn start(faults: impl IntoIterator<Item = Fault>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let books = Arc::new(Mutex::new(Books {
            faults: faults.into_iter().collect(),
            ..Books::default()
        }));

        let served = Arc::clone(&books);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let answer = match request(&stream) {
                    (path, None) => Some(served.lock().unwrap().get(&path)),
                    (_, Some(body)) => served.lock().unwrap().post(body),
                };
                if let Some((status, body)) = answer {
                    let body = body.to_string();
                    let head =
                        format!("HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length");
                    let reply = format!("{head}: {}\r\n\r\n{body}", body.len());
                    stream.write_all(reply.as_bytes()).unwrap();
                }
            }
        });
        Self { url, books }
    }

    pub fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap()
    }

    pub fn amounts(&self) -> String {
        let lines = &self.books().lines;
        Vec::from_iter(lines.iter().map(|line| line["amount"].as_str().unwrap())).join(" ")
    }
}

impl Books {
    fn post(&mut self, body: Value) -> Option<(u16, Value)> {
        let error = json!({"error": {"message": format!("no right for {KEY}")}});
        let (is_stored, answer) = match self.faults.pop_front().unwrap_or(Fault::None) {
            Fault::None => (true, Some((200, json!(1)))),
            Fault::Refused => (false, Some((403, error))),
            Fault::FailsAfterCommit => (true, Some((500, error))),
            Fault::ReplyLost => (true, None),
            Fault::RequestLost => (false, None),
            Fault::Late(reads) => {
                self.late = Some((body, reads));
                return Some((504, json!("Gateway Timeout")));
            }
        };
        if is_stored {
            self.lines.push(body);
        }
        answer
    }

    fn get(&mut self, target: &str) -> (u16, Value) {
        match self.late.take() {
            Some((line, 0)) => self.lines.push(line),
            Some((line, reads)) => self.late = Some((line, reads - 1)),
            None => {}
        }

        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let body = match path {
            _ if query.contains("page=1") => json!([]),
            "/status" => json!({"success": {"dolibarr_version": "22.0.4"}}),
            "/setup/modules" if self.has_multicurrency => json!(["multicurrency"]),
            "/setup/modules" => json!([]),
            "/thirdparties" => json!([{"id": "1", "name": "Dune & Fils"}]),
            "/supplierinvoices" => json!([bill(), credit_note()]),
            "/supplierinvoices/2" => credit_note(),
            "/supplierinvoices/1" => bill(),
            "/supplierinvoices/1/payments" | "/supplierinvoices/2/payments" => json!([]),
            "/bankaccounts" => json!([{"id": "1"}]),
            "/bankaccounts/1/lines" => self.lines_with(query),
            _ => return (404, json!({"error": {"message": "Not Found"}})),
        };
        (200, body)
    }

    fn lines_with(&self, query: &str) -> Value {
        let mark = query
            .split_once("%25")
            .map_or("", |(_, rest)| rest.trim_end_matches("%27)"));
        let mut rows = Vec::new();
        for (index, line) in self.lines.iter().enumerate() {
            if line["cheque_bank"].as_str().unwrap().ends_with(mark) {
                rows.push(json!({
                    "id": index + 1, "dateo": line["date"], "amount": line["amount"],
                    "bank_chq": line["cheque_bank"],
                }));
            }
        }
        rows.into()
    }
}

fn bill() -> Value {
    json!({
        "id": "1", "ref": "SI2603-0001", "ref_supplier": "D-1", "socid": "1", "statut": "1",
        "date": "2026-03-01", "total_ttc": "144.00000000",
    })
}

/// As the API stores one that is sent with positive prices.
fn credit_note() -> Value {
    json!({
        "id": "2", "ref": "SA2603-0001", "type": "2", "socid": "1", "statut": "1",
        "date": "2026-03-01", "total_ttc": "-12", "multicurrency_total_ttc": "12",
    })
}

/// The path, and the body of a write.
fn request(stream: &TcpStream) -> (String, Option<Value>) {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map(Result::unwrap);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let target = head[0].split(' ').nth(1).unwrap();

    let length = head
        .iter()
        .find_map(|line| line.strip_prefix("content-length: "));
    let body = length.map(|length| reader.take(length.parse().unwrap()));
    let body = body.map(|body| serde_json::from_reader(body).unwrap());
    (target.replace("/api/index.php", ""), body)
}
