//! Server-sent events, which sse-core parses, within the limit on a message.

use std::num::NonZeroUsize;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use serde::de::IgnoredAny;
use sse_core::{SseDecoder, SseEvent};

use crate::Error;
use crate::protocol::too_large;

/// The decoder gives each event as much room as the largest so far, so it is replaced past this.
const MAX_KEPT_CAPACITY: usize = 16 << 10;

/// An event with no data can still carry an id or a pause.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Event {
    /// `None` for the default, `message`.
    pub(crate) event: Option<String>,
    pub(crate) data: Option<Vec<u8>>,
    /// The id to resume from, if it has changed. An empty one means that there is none any more.
    pub(crate) id: Option<String>,
    /// Milliseconds to wait before reconnecting.
    pub(crate) retry: Option<u64>,
}

/// Ends after its first error.
pub(crate) struct Events<Chunks> {
    chunks: Option<Chunks>,
    unparsed: Bytes,
    decoder: SseDecoder,
    limit: NonZeroUsize,
    last_id: Option<Arc<str>>,
}

impl<Chunks> Events<Chunks> {
    pub(super) fn new(chunks: Chunks, limit: usize) -> Self {
        let limit = NonZeroUsize::new(limit).unwrap_or(NonZeroUsize::MIN);
        Self {
            chunks: Some(chunks),
            unparsed: Bytes::new(),
            decoder: SseDecoder::with_limit(limit),
            limit,
            last_id: None,
        }
    }

    /// The next event in what has arrived.
    fn parse(&mut self) -> Result<Option<Event>, Error> {
        let mut event = Event::default();
        let parsed = self.decoder.next(&mut self.unparsed).transpose();
        if self.decoder.last_event_id() != self.last_id.as_ref() {
            self.last_id = self.decoder.last_event_id().cloned();
            event.id = Some(self.last_id.as_deref().unwrap_or_default().to_owned());
        }
        match parsed.map_err(|_| too_large(self.limit.get()))? {
            Some(SseEvent::Message(message)) => {
                if message.data.capacity() > MAX_KEPT_CAPACITY {
                    self.decoder = SseDecoder::with_limit(self.limit);
                    self.decoder.reconnect_with_id(self.last_id.clone());
                }
                event.event = (message.event != "message").then(|| message.event.into_owned());
                event.data = Some(message.data.into_bytes());
            }
            Some(SseEvent::Retry(millis)) => event.retry = Some(millis.into()),
            // Letting go of the chunk lets hyper read into its buffer again.
            None => self.unparsed = Bytes::new(),
        }
        Ok((event != Event::default()).then_some(event))
    }

    /// The standard drops an event that lacks its blank line, as it may have been cut short. A whole
    /// JSON object has not been, and hand-written servers end their replies so.
    fn finish(&mut self) -> Option<Event> {
        self.unparsed = Bytes::from_static(b"\n\n\n");
        let event = self.parse().ok()??;
        let data = event.data.as_deref()?;
        let is_whole = data.trim_ascii().starts_with(b"{")
            && serde_json::from_slice::<IgnoredAny>(data).is_ok();
        is_whole.then_some(event)
    }
}

impl<Chunks: Stream<Item = Result<Bytes, Error>> + Unpin> Stream for Events<Chunks> {
    type Item = Result<Event, Error>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        if this.chunks.is_none() {
            return Poll::Ready(None);
        }
        let last = loop {
            match this.parse() {
                Ok(Some(event)) => return Poll::Ready(Some(Ok(event))),
                Err(error) => break Some(Err(error)),
                Ok(None) => {}
            }
            let chunks = this.chunks.as_mut();
            match ready!(chunks.map_or(Poll::Ready(None), |it| it.poll_next_unpin(cx))) {
                Some(Ok(chunk)) => this.unparsed = chunk,
                Some(Err(error)) => break Some(Err(error)),
                None => break this.finish().map(Ok),
            }
        };
        this.chunks = None;
        Poll::Ready(last)
    }
}

#[cfg(test)]
mod tests {
    use futures_util::stream;

    use super::*;

    /// The events of `stream`, which must be the same for every size of chunk.
    fn parse(stream: &[u8], limit: usize) -> Vec<Result<Event, String>> {
        let in_chunks_of = |size| {
            let chunks = stream.chunks(size).map(Bytes::copy_from_slice).map(Ok);
            let events = Events::new(stream::iter(chunks), limit);
            let events = events.map(|event| event.map_err(|error| error.to_string()));
            pollster::block_on(events.collect::<Vec<_>>())
        };
        let events = in_chunks_of(stream.len());
        for size in 1..stream.len() {
            assert_eq!(in_chunks_of(size), events, "in chunks of {size}");
        }
        events
    }

    fn data(data: &[u8]) -> Event {
        Event {
            data: Some(data.to_vec()),
            ..Event::default()
        }
    }

    #[test]
    fn data_is_read_however_its_lines_are_laid_out() {
        let cases: [(&[u8], &[u8]); 8] = [
            (b"data:a\n\n", b"a"),
            (b"data:  a: b \r\n\r\n", b" a: b "),
            (b"data: a\rdata\r\ndata: b\n\r", b"a\n\nb"),
            (b"data\n\n", b""),
            (b"data:\n data: a\n\n", b""),
            (b"\xef\xbb\xbfdata: a\n\xef\xbb\xbfdata: b\n\n", b"a"),
            (
                b"\xef\xbb\xbf\n\n\ndata: \xff\xfe\n\n",
                "\u{fffd}\u{fffd}".as_bytes(),
            ),
            (b"data: {\"whole\": 1}", b"{\"whole\": 1}"),
        ];
        for (stream, expected) in cases {
            assert_eq!(parse(stream, 99), [Ok(data(expected))], "{stream:?}");
        }
    }

    #[test]
    fn what_the_standard_ignores_is_ignored() {
        let stream = b": hi\n\nx-trace: 7\nkeepalive\nDATA: no\nretry: 5\nretry: 1.5\nretry: +6\n\
            retry:\nid: 1\nid: 2\nid: 3\0\nevent: a\nevent: b\nsixteen-letters-data: no\n\
            data: yes\n\nid\n\ndata: {\"cut\": ";
        let pause = Event {
            retry: Some(5),
            ..Event::default()
        };
        let first = Event {
            event: Some("b".into()),
            id: Some("2".into()),
            ..data(b"yes")
        };
        let second = Event {
            id: Some(String::new()),
            ..Event::default()
        };
        assert_eq!(parse(stream, 99), [Ok(pause), Ok(first), Ok(second)]);
    }

    #[test]
    fn a_large_event_leaves_no_large_buffer_behind() {
        let stream = format!(
            "id: 7\r\ndata: {}\r\n\r\ndata: a\r\n\r\n",
            "x".repeat(1 << 20)
        );
        let events = Events::new(stream::iter([Ok(stream.into())]), usize::MAX);
        let last = pollster::block_on(events.collect::<Vec<_>>())
            .remove(1)
            .unwrap();
        assert_eq!(last, data(b"a"));
        assert!(last.data.unwrap().capacity() <= MAX_KEPT_CAPACITY);
    }

    #[test]
    fn the_limit_is_on_what_one_event_keeps() {
        let fits = b": a comment of any length\ndata: 1234\n\ndata: 12\ndata: 4\n\n";
        assert_eq!(parse(fits, 4), [Ok(data(b"1234")), Ok(data(b"12\n4"))]);
        for over in ["data: 12345", "id: 12345", &"data\n".repeat(6)] {
            let stream = format!("{over}\n\ndata: 1\n\n");
            assert_eq!(parse(stream.as_bytes(), 4), [Err(too_large(4).to_string())]);
        }
    }
}
