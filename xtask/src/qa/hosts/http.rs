//! As much of an HTTP server as a scripted model needs: JSON in, one whole event stream out.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use anyhow::Result;
use serde_json::Value;

pub struct Server {
    pub url: String,
    requests: Receiver<Request>,
}

/// A request that waits for its answer.
pub struct Request {
    pub body: Value,
    connection: TcpStream,
}

impl Server {
    pub fn start() -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let url = format!("http://{}", listener.local_addr()?);
        let (sender, requests) = mpsc::channel();
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let sender = sender.clone();
                // Agents open connections ahead of need, so a silent one must not hold up the next.
                thread::spawn(move || {
                    if let Ok(request) = Request::read(connection) {
                        sender.send(request).ok();
                    }
                });
            }
        });
        Ok(Self { url, requests })
    }

    /// The next request, if one comes within `wait`.
    pub fn next(&self, wait: Duration) -> Option<Request> {
        self.requests.recv_timeout(wait).ok()
    }
}

impl Request {
    fn read(connection: TcpStream) -> Result<Self> {
        let mut reader = BufReader::new(connection);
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
        let body = serde_json::from_reader(reader.by_ref().take(length))?;
        Ok(Self {
            body,
            connection: reader.into_inner(),
        })
    }

    /// Answers with server-sent events, each named by its `type` if it has one.
    pub fn respond(self, events: &[Value]) -> Result<()> {
        let mut stream = String::new();
        for event in events {
            if let Some(name) = event.get("type").and_then(Value::as_str) {
                stream.push_str(&format!("event: {name}\n"));
            }
            stream.push_str(&format!("data: {event}\n\n"));
        }
        self.send("text/event-stream", &stream)
    }

    pub fn respond_json(self, body: &Value) -> Result<()> {
        self.send("application/json", &body.to_string())
    }

    fn send(mut self, kind: &str, body: &str) -> Result<()> {
        let head = format!("HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nConnection: close");
        let response = format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        Ok(self.connection.write_all(response.as_bytes())?)
    }
}
