//! Outside Linux no pipe is lent to a caller: macOS and Windows wait for a millisecond at least.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::process::ChildStdout;

use crate::channel::Exchange;

pub(super) struct SharedPipe;

pub(super) type PipeReader = ChildStdout;

impl SharedPipe {
    pub(super) const CAN_LEND: bool = false;

    pub(super) fn of_child(
        stdout: ChildStdout,
        _: &Arc<Exchange>,
        _: usize,
    ) -> io::Result<(Arc<Self>, PipeReader)> {
        Ok((Arc::new(Self), stdout))
    }

    pub(super) fn read_reply(&self, _: Duration) {}

    pub(super) fn give_back(&self) {}
}
