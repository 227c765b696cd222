//! Splits a child's output into messages, in bounded memory.

use std::sync::Arc;

use tokio::io::{AsyncBufReadExt, BufReader};

use super::shared_pipe::PipeReader;
use crate::channel::{Exchange, ReplyScanner};
use crate::protocol::too_large;

/// What a Linux pipe holds.
const READ_SIZE: usize = 64 << 10;

const LENGTH_HEADER: &[u8] = b"content-length:";

enum Part {
    Collecting(Vec<u8>),
    /// Over the limit: only read far enough to learn whose reply it is.
    Scanning(ReplyScanner),
    Skipping,
}

/// The protocol ends a message with a line break. Some servers indent theirs over many lines, and
/// some put a `Content-Length` header before it and nothing after. Those end at their closing brace.
///
/// The header's number is never used, since the line may only be a server's log of an HTTP request.
struct Splitter {
    exchange: Arc<Exchange>,
    limit: usize,
    part: Part,
    /// Finds the closing brace, if that is what ends this message.
    object: Option<ReplyScanner>,
    has_header: bool,
    is_line_start: bool,
}

pub(super) async fn read(stdout: PipeReader, exchange: Arc<Exchange>, limit: usize) {
    let mut reader = BufReader::with_capacity(READ_SIZE, stdout);
    let mut splitter = Splitter {
        exchange,
        limit,
        part: Part::Collecting(Vec::new()),
        object: None,
        has_header: false,
        is_line_start: true,
    };
    while let Ok(chunk @ [_, ..]) = reader.fill_buf().await {
        let mut rest = chunk;
        while !rest.is_empty() {
            rest = splitter.feed(rest);
            // A child that floods its output must leave the thread to the other connections.
            tokio::task::consume_budget().await;
        }
        let read = chunk.len();
        reader.consume(read);
        if read == READ_SIZE {
            tokio::task::yield_now().await;
        }
    }
    splitter.finish();
}

impl Splitter {
    /// Takes bytes up to the end of a line or a message, and gives back the rest.
    fn feed<'a>(&mut self, bytes: &'a [u8]) -> &'a [u8] {
        if self.is_line_start {
            // An object that was logged in part must not swallow the messages after it.
            if self.object.is_some() && !b" \t\r\n\"}],".contains(&bytes[0]) {
                self.finish();
            }
            if bytes[0] == b'{' && std::mem::take(&mut self.has_header) {
                self.object = Some(ReplyScanner::default());
            }
        }
        let line_end = memchr::memchr(b'\n', bytes);
        let line = &bytes[..line_end.unwrap_or(bytes.len())];
        if let Some(end) = self.object.as_mut().and_then(|it| it.feed_object(line)) {
            self.extend(&line[..end]);
            self.finish();
            return &bytes[end..];
        }
        self.extend(line);
        self.is_line_start = line_end.is_some();
        match &self.part {
            _ if line_end.is_none() || self.object.is_some() => {}
            Part::Collecting(line) if line.trim_ascii_end() == b"{" => {
                self.object.get_or_insert_default().feed(line);
            }
            _ => self.finish(),
        }
        &bytes[line_end.map_or(bytes.len(), |end| end + 1)..]
    }

    fn extend(&mut self, piece: &[u8]) {
        match &mut self.part {
            Part::Collecting(bytes) if bytes.len() + piece.len() <= self.limit => {
                bytes.extend_from_slice(piece);
            }
            Part::Collecting(bytes) => {
                let mut scanner = ReplyScanner::default();
                scanner.feed(bytes);
                self.part = Part::Scanning(scanner);
                self.extend(piece);
            }
            Part::Scanning(scanner) => {
                scanner.feed(piece);
                // The id may come last, and the reply may be to a call that was given up.
                let is_owner_known = scanner.id().is_some() || !self.exchange.has_abandoned();
                if scanner.is_reply()
                    && is_owner_known
                    && (self.exchange).fail_owner(scanner.id(), too_large(self.limit))
                {
                    self.part = Part::Skipping;
                }
            }
            Part::Skipping => {}
        }
    }

    fn finish(&mut self) {
        (self.object, self.is_line_start) = (None, true);
        let part = std::mem::replace(&mut self.part, Part::Collecting(Vec::new()));
        let Part::Collecting(message) = part else {
            return;
        };
        let opening = message.get(..LENGTH_HEADER.len());
        if opening.is_some_and(|it| it.eq_ignore_ascii_case(LENGTH_HEADER)) {
            self.has_header = true;
        }
        if !message.trim_ascii().is_empty() {
            self.exchange.receive(message);
        }
    }
}
