//! A paged tool as a stream.

use std::collections::HashSet;
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_util::{FutureExt, Stream, StreamExt};
use serde_json::Value;

use crate::{Call, Error, ErrorKind, ReadyBuilder, Reply};

/// Calls a tool page after page. `next` is given each page and its builder, and gives the builder
/// of the following page, or `None` after the last.
///
/// ```text
/// let mut pages = pages(shop::list_orders(), |builder, page| {
///     Some(builder.cursor(page.next_cursor.as_ref()?))
/// });
/// while let Some(page) = pages.next().await { … }
/// ```
///
/// A page is asked for only when the stream is, and the stream ends after its first error. It
/// never goes in circles: arguments that were sent before are a [`Protocol`](ErrorKind::Protocol)
/// error, and so is a page that came before, unless it is the last.
pub fn pages<B, O, F>(builder: B, next: F) -> Pages<B, O, F>
where
    B: ReadyBuilder<O>,
    O: Send + 'static,
    F: FnMut(B, &O) -> Option<B>,
{
    Pages {
        stage: Stage::Due(builder),
        next,
        options: Box::new(|call| call),
        sent: Seen::default(),
        received: Seen::default(),
    }
}

/// The [`Stream`] of [`pages`]. Dropping it cancels the call in flight.
#[must_use = "no page is asked for until the stream is"]
pub struct Pages<B, O, F> {
    stage: Stage<B, O>,
    next: F,
    options: Box<dyn FnMut(Call<O>) -> Call<O> + Send>,
    sent: Seen,
    received: Seen,
}

enum Stage<B, O> {
    Due(B),
    Calling(B, Call<(O, Reply)>),
    Failed(Error),
    Ended,
}

/// Keeps hashes, so that a long listing is not held in memory.
#[derive(Default)]
struct Seen(RandomState, HashSet<u64>);

impl Seen {
    fn is_new(&mut self, json: &Value) -> bool {
        self.1.insert(self.0.hash_one(json))
    }
}

impl<B, O, F> Pages<B, O, F>
where
    B: ReadyBuilder<O>,
    O: Send + 'static,
    F: FnMut(B, &O) -> Option<B>,
{
    /// Sets options on the call of each page, as in `.options(|call| call.timeout(limit))`.
    pub fn options(mut self, mut set: impl FnMut(Call<O>) -> Call<O> + Send + 'static) -> Self {
        let mut earlier = self.options;
        self.options = Box::new(move |call| set(earlier(call)));
        self
    }

    /// Waits for the next page.
    pub async fn next(&mut self) -> Option<Result<O, Error>> {
        StreamExt::next(self).await
    }

    /// Decides what follows `page`.
    fn advance(&mut self, builder: B, page: O, reply: &Reply) -> Result<O, Error> {
        let number = self.sent.1.len();
        let Some(following) = (self.next)(builder, &page) else {
            return Ok(page);
        };
        let endless = |cause: &str| {
            let message = format!("page {number} {cause}, so the pages would never end");
            reply.blame(Error::new(ErrorKind::Protocol, message))
        };
        if !self.received.is_new(&without_meta(reply)) {
            return Err(endless("is the same as an earlier one"));
        }
        self.stage = match self.sent.is_new(&arguments(&following)) {
            true => Stage::Due(following),
            false => Stage::Failed(endless("leads to arguments that were sent before")),
        };
        Ok(page)
    }
}

/// A builder that does not serialise fails its call, which says why.
fn arguments(builder: &impl serde::Serialize) -> Value {
    serde_json::to_value(builder).unwrap_or_default()
}

/// `_meta` may hold a time or a trace id, which would make every page look new.
fn without_meta(reply: &Reply) -> Value {
    let mut result: Value = reply.parse().unwrap_or_default();
    if let Some(fields) = result.as_object_mut() {
        fields.remove("_meta");
    }
    result
}

impl<B, O, F> Stream for Pages<B, O, F>
where
    B: ReadyBuilder<O>,
    O: Send + 'static,
    F: FnMut(B, &O) -> Option<B>,
{
    type Item = Result<O, Error>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        loop {
            let outcome = match &mut this.stage {
                Stage::Calling(_, call) => Some(ready!(call.poll_unpin(cx))),
                _ => None,
            };
            match (std::mem::replace(&mut this.stage, Stage::Ended), outcome) {
                (Stage::Due(builder), _) => {
                    this.sent.is_new(&arguments(&builder));
                    let call = (this.options)(builder.clone().into_call());
                    this.stage = Stage::Calling(builder, call.with_reply());
                }
                (Stage::Calling(builder, _), Some(Ok((page, reply)))) => {
                    return Poll::Ready(Some(this.advance(builder, page, &reply)));
                }
                (Stage::Failed(error), _) | (_, Some(Err(error))) => {
                    return Poll::Ready(Some(Err(error)));
                }
                _ => return Poll::Ready(None),
            }
        }
    }
}

/// No field is ever pinned.
impl<B, O, F> Unpin for Pages<B, O, F> {}

impl<B, O, F> fmt::Debug for Pages<B, O, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pages").finish_non_exhaustive()
    }
}
