//! The request of ours that an HTTP request carries.

use std::sync::Arc;

use crate::channel::Exchange;
use crate::secrets::Secrets;
use crate::{Error, ErrorKind};

/// The request of this id, whose reply someone awaits in this exchange.
#[derive(Clone, Copy)]
pub(super) struct Awaited<'a>(pub(super) &'a Exchange, pub(super) i64);

impl Awaited<'_> {
    /// Getting a token can take long, and nothing is sent for a caller who has given up by then.
    pub(super) fn check(self) -> Result<(), Error> {
        match self.0.is_waiting_for(self.1) {
            true => Ok(()),
            false => Err(Error::new(ErrorKind::Transport, "the call was given up")),
        }
    }

    /// A call's own secrets, which include its identity's. The session's requests have none.
    pub(super) fn secrets(self) -> Option<Arc<Secrets>> {
        self.0.secrets_of(self.1)
    }
}
