//! A user's async function, which may block.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use crate::background;

#[derive(Clone)]
pub(crate) struct AsyncHandler<I, O>(Arc<dyn Fn(I) -> BoxFuture<'static, O> + Send + Sync>);

impl<I: Send + 'static, O: Send + 'static> AsyncHandler<I, O> {
    pub(crate) fn new<F>(handler: impl Fn(I) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = O> + Send + 'static,
    {
        Self(Arc::new(move |input| handler(input).boxed()))
    }

    /// Runs it off the thread that connections share. Gives `None` if it panics.
    pub(super) async fn run(&self, input: I) -> Option<O> {
        let handler = Arc::clone(&self.0);
        background::run_apart(async move { handler(input).await }.boxed()).await
    }
}
