//! Stands between `gate` and the instance or its recording, and breaks the connection on demand.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc::Sender},
    thread,
};

use anyhow::{Context, Result};

use super::{
    instance::Instance,
    recording::{Recording, Reply},
};

/// What a recorded request has in place of the proxy's address, whose port varies.
const ORIGIN: &str = "http://erp.invalid";

pub struct Proxy {
    pub url: String,
    state: Arc<Mutex<State>>,
}

pub struct State {
    /// Without one, the recording answers.
    pub instance: Option<Instance>,
    pub recording: Recording,
    /// How many writes have reached the books.
    pub writes: usize,
    pub fault: Fault,
    /// The requests that got no answer from the instance or the recording.
    pub unanswered: Vec<String>,
}

pub enum Fault {
    None,
    /// Each write is done, and its connection closed with no reply.
    LoseReplies,
    /// The first write with this in its request gets no reply. Its connection goes to `held`.
    Hold {
        request: &'static str,
        is_delivered: bool,
        held: Sender<TcpStream>,
    },
}

struct Request {
    method: String,
    path: String,
    body: String,
}

impl Proxy {
    pub fn start(instance: Option<Instance>) -> Result<Self> {
        let recording = match instance {
            Some(_) => Recording::default(),
            None => Recording::load()?,
        };
        let state = Arc::new(Mutex::new(State {
            instance,
            recording,
            writes: 0,
            fault: Fault::None,
            unanswered: Vec::new(),
        }));

        let listener = TcpListener::bind("127.0.0.1:0")?;
        let url = format!("http://{}", listener.local_addr()?);
        let proxy = Self { url, state };
        let server = Self {
            url: proxy.url.clone(),
            state: Arc::clone(&proxy.state),
        };
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                // A client that was killed is no fault of the proxy.
                server.serve(connection).ok();
            }
        });
        Ok(proxy)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, mut connection: TcpStream) -> Result<()> {
        let Request { method, path, body } = Request::read(&connection)?;
        let body = body.replace(&self.url, ORIGIN);
        let is_write = method != "GET";
        let mut state = self.state();

        if let Fault::Hold {
            request,
            is_delivered,
            held,
        } = &state.fault
            && is_write
            && format!("{method} {path}").contains(request)
        {
            let held = held.clone();
            if *is_delivered {
                state.answer(&method, &path, &body);
            }
            state.fault = Fault::None;
            return Ok(held.send(connection)?);
        }

        let Reply { status, body } = state.answer(&method, &path, &body);
        if is_write && matches!(state.fault, Fault::LoseReplies) {
            return Ok(());
        }
        let head = format!("HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length");
        Ok(connection.write_all(format!("{head}: {}\r\n\r\n{body}", body.len()).as_bytes())?)
    }
}

impl State {
    pub fn answer(&mut self, method: &str, path: &str, body: &str) -> Reply {
        let request = format!("{method} {path} {body}");
        let reply = match &self.instance {
            Some(instance) => instance.call(method, path, body).ok(),
            None => self.recording.reply(self.writes, &request),
        };
        let Some(reply) = reply else {
            self.unanswered
                .push(format!("{request:.200} after {} writes", self.writes));
            return Reply {
                status: 500,
                body: r#"{"error": {"message": "this request was not recorded"}}"#.to_owned(),
            };
        };

        self.recording.add(self.writes, &request, &reply);
        self.writes += usize::from(method != "GET");
        reply
    }
}

impl Request {
    fn read(connection: &TcpStream) -> Result<Self> {
        let mut reader = BufReader::new(connection);
        let mut first = String::new();
        reader.read_line(&mut first)?;

        let mut length = 0;
        for line in reader.by_ref().lines() {
            let line = line?.to_ascii_lowercase();
            if line.is_empty() {
                break;
            }
            if let Some(value) = line.strip_prefix("content-length:") {
                length = value.trim().parse()?;
            }
        }
        let mut body = String::new();
        reader.take(length).read_to_string(&mut body)?;

        let (method, rest) = first.split_once(" /api/index.php").context("not the API")?;
        Ok(Self {
            method: method.to_owned(),
            path: rest.split(' ').next().unwrap_or_default().to_owned(),
            body,
        })
    }
}
