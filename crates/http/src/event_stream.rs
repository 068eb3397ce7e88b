use std::{
    io::{self, BufRead},
    time::Duration,
};

/// A reader of server-sent events, as the HTML standard defines them. It outlives a connection, to
/// resume the stream.
#[derive(Debug, Default)]
pub struct EventStream {
    last_id: Option<String>,
    retry: Option<Duration>,
    /// A line may end in CR alone, so the reader cannot wait to see whether LF follows.
    is_after_cr: bool,
}

impl EventStream {
    /// The id to resume from, as `Last-Event-ID`.
    pub fn last_id(&self) -> Option<&str> {
        self.last_id.as_deref().filter(|id| !id.is_empty())
    }

    /// The pause that the server asks for before the next connection.
    pub fn retry(&self) -> Option<Duration> {
        self.retry
    }

    /// The data of the next `message` event that has any, or `None` at the end. An event cut short
    /// is dropped.
    pub fn next(
        &mut self,
        body: &mut impl BufRead,
        most_bytes: usize,
    ) -> io::Result<Option<String>> {
        let mut data = String::new();
        let mut id = None;
        let mut is_message = true;
        while let Some(line) = self.line(body, most_bytes.saturating_sub(data.len()))? {
            let line = line.trim_start_matches('\u{feff}');
            let (field, value) = line.split_once(':').unwrap_or((line, ""));
            let value = value.strip_prefix(' ').unwrap_or(value);
            match field {
                "" if line.is_empty() => {
                    if id.is_some() {
                        self.last_id = id.take();
                    }
                    // The line feed after the last `data` is not part of it.
                    data.pop();
                    if is_message && !data.is_empty() {
                        return Ok(Some(data));
                    }
                    data.clear();
                    is_message = true;
                }
                "data" => data.extend([value, "\n"]),
                "event" => is_message = matches!(value, "" | "message"),
                "id" => id = Some(value.to_owned()),
                "retry" => {
                    if let Ok(milliseconds) = value.parse() {
                        self.retry = Some(Duration::from_millis(milliseconds));
                    }
                }
                _ => {}
            }
        }
        Ok(None)
    }

    fn line(&mut self, body: &mut impl BufRead, most_bytes: usize) -> io::Result<Option<String>> {
        let mut line = Vec::new();
        loop {
            let buffer = body.fill_buf()?;
            let Some(&first) = buffer.first() else {
                return Ok(None);
            };
            if std::mem::take(&mut self.is_after_cr) && first == b'\n' {
                body.consume(1);
                continue;
            }

            // The line may go on past the buffer.
            let piece = buffer
                .split(|byte| matches!(byte, b'\r' | b'\n'))
                .next()
                .unwrap_or_default();
            let length = piece.len();
            let ending = buffer.get(length).copied();
            line.extend_from_slice(piece);
            if line.len() > most_bytes {
                return Err(io::Error::new(
                    io::ErrorKind::FileTooLarge,
                    "an event is too large",
                ));
            }
            body.consume(length);
            if let Some(ending) = ending {
                body.consume(1);
                self.is_after_cr = ending == b'\r';
                return Ok(Some(String::from_utf8_lossy(&line).into_owned()));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{io::BufReader, time::Duration};

    use super::EventStream;

    #[test]
    fn messages_are_read_with_any_line_ending_and_in_any_pieces() {
        let sent = "\u{feff}id: 1\ndata:\n\n: idle\n\nevent: other\ndata: x\n\n\
                    retry: 20\nid: 2\ndata: a\ndata:b\n\nid: 3\ndata: cut\n";
        for ending in ["\n", "\r\n", "\r"] {
            let sent = sent.replace('\n', ending);
            let mut body = BufReader::with_capacity(1, sent.as_bytes());
            let mut events = EventStream::default();
            assert_eq!(
                events.next(&mut body, 100).unwrap().as_deref(),
                Some("a\nb")
            );
            assert_eq!(events.next(&mut body, 100).unwrap(), None);
            assert_eq!(events.last_id(), Some("2"));
            assert_eq!(events.retry(), Some(Duration::from_millis(20)));
        }
    }

    #[test]
    fn an_event_has_a_largest_size() {
        assert!(
            EventStream::default()
                .next(&mut "data: 1\n".repeat(20).as_bytes(), 20)
                .is_err()
        );
    }
}
