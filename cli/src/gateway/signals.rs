//! The signals that stop a gateway and reload it. Each handler is in place once its function returns.

use std::io;

use futures_util::{Stream, stream};

/// Ends at SIGTERM or Ctrl-C.
pub(super) fn termination() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let (mut interrupt, mut terminate) = {
        use tokio::signal::unix::{SignalKind, signal};
        (
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        )
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate) = (
        tokio::signal::windows::ctrl_c()?,
        tokio::signal::windows::ctrl_close()?,
    );
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Yields at each SIGHUP.
#[cfg(unix)]
pub(super) fn hangups() -> io::Result<impl Stream<Item = ()> + Unpin> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut hangups = signal(SignalKind::hangup())?;
    Ok(stream::poll_fn(move |cx| hangups.poll_recv(cx)))
}

#[cfg(not(unix))]
pub(super) fn hangups() -> io::Result<impl Stream<Item = ()> + Unpin> {
    Ok(stream::pending())
}
