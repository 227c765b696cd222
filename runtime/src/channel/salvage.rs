//! Finds which call an unreadable or oversized reply was for, so that it fails at once.

use std::sync::Arc;

use super::Exchange;
use crate::protocol::{self, Incoming, Unreadable};

/// Longer than any key or id that matters here.
const LONGEST_WORD: usize = 24;

/// How many `{` in a line are tried as the start of a reply.
const STARTS_TRIED: usize = 16;

/// Reads the top-level keys of something like JSON, piece by piece, in constant memory.
#[derive(Default)]
pub(crate) struct ReplyScanner {
    depth: usize,
    in_string: bool,
    escaped: bool,
    /// The top-level key or scalar being read.
    word: Vec<u8>,
    reading_id: bool,
    id: Option<i64>,
    has_result: bool,
    has_error: bool,
    is_json_rpc: bool,
}

impl ReplyScanner {
    pub(crate) fn feed(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.step(byte));
    }

    /// Feeds bytes up to the brace that closes the object, and gives their number if it came.
    pub(crate) fn feed_object(&mut self, bytes: &[u8]) -> Option<usize> {
        let last = bytes.iter().position(|&byte| {
            self.step(byte);
            self.depth == 0
        });
        Some(last? + 1)
    }

    fn step(&mut self, byte: u8) {
        match byte {
            _ if self.escaped => self.escaped = false,
            b'"' if self.depth > 0 => self.in_string = !self.in_string,
            b'\\' if self.in_string => self.escaped = true,
            _ if self.in_string => self.push(byte),
            b'{' => self.depth += 1,
            b'[' if self.depth > 0 => self.depth += 1,
            b':' if self.depth == 1 => self.end_key(),
            b',' if self.depth == 1 => self.end_value(),
            b'}' | b']' if self.depth > 0 => {
                self.end_value();
                self.depth -= 1;
            }
            _ if !byte.is_ascii_whitespace() => self.push(byte),
            _ => {}
        }
    }

    fn push(&mut self, byte: u8) {
        if self.depth == 1 && self.word.len() < LONGEST_WORD {
            self.word.push(byte);
        }
    }

    fn end_key(&mut self) {
        self.reading_id = self.word == b"id";
        self.has_result |= self.word == b"result";
        self.has_error |= self.word == b"error";
        self.is_json_rpc |= self.word == b"jsonrpc";
        self.word.clear();
    }

    fn end_value(&mut self) {
        if std::mem::take(&mut self.reading_id) {
            self.id = protocol::integer(&String::from_utf8_lossy(&self.word));
        }
        self.word.clear();
    }

    /// Whether what was fed so far looks like a reply. Log records have an `error` too.
    pub(crate) fn is_reply(&self) -> bool {
        self.has_result || (self.has_error && self.is_json_rpc)
    }

    pub(crate) fn id(&self) -> Option<i64> {
        self.id
    }
}

impl Exchange {
    /// Takes a message from a stream that all calls share, where nothing else says whose it is.
    pub(crate) fn receive(self: &Arc<Self>, bytes: Vec<u8>) {
        match Incoming::parse(bytes) {
            Ok(incoming) => self.dispatch(incoming, None),
            Err(unreadable) => self.salvage(unreadable),
        }
    }

    fn salvage(self: &Arc<Self>, Unreadable { bytes, error }: Unreadable) {
        // A server that prints without a line break leaves its text in front of the next message.
        let starts = (1..bytes.len()).filter(|&start| bytes[start..].starts_with(b"{\""));
        for start in starts.take(STARTS_TRIED) {
            match Incoming::parse(bytes[start..].to_vec()) {
                Ok(Incoming::Ignored) | Err(_) => {}
                // Not a request of the server's: this is its log of one of ours.
                Ok(Incoming::FromServer(message)) if message.id.is_some() => return,
                Ok(incoming) => return self.dispatch(incoming, None),
            }
        }
        let mut scanner = ReplyScanner::default();
        scanner.feed(&bytes);
        if scanner.is_reply() && scanner.is_json_rpc {
            self.fail_owner(scanner.id, error);
        } else {
            tracing::debug!(bytes = bytes.len(), "skipped output that is not JSON-RPC");
        }
    }
}
