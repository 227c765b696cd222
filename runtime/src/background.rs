//! The thread that connections live on.
//!
//! A connection outlives any runtime of the caller's, so its sockets, pipes and timers belong to
//! a runtime of our own. Calls themselves run on the caller's executor, whichever that is.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use tokio::runtime::{Builder, Handle};
use tokio::task::JoinHandle;
use tokio::time::Sleep;

/// While a timer is due sooner than a call's deadline, setting that deadline need not wake the
/// thread.
const HEARTBEAT: Duration = Duration::from_secs(10);

/// Stands in for "never", and cannot overflow an `Instant`.
const LONGEST_WAIT: Duration = Duration::from_secs(10 * 365 * 24 * 60 * 60);

static RUNTIME: LazyLock<(Handle, ThreadId)> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().enable_all().build();
    let runtime = runtime.expect("the system refused the handles for an event loop");
    let handle = runtime.handle().clone();
    let run = move || {
        runtime.block_on(async {
            loop {
                tokio::time::sleep(HEARTBEAT).await;
            }
        })
    };
    let thread = thread::Builder::new().name("mcp-bindgen".into()).spawn(run);
    let thread = thread.expect("the system refused a thread");
    (handle, thread.thread().id())
});

/// The end of a background task, which any number of callers can wait for.
pub(crate) type Done = Shared<BoxFuture<'static, ()>>;

pub(crate) fn handle() -> &'static Handle {
    &RUNTIME.0
}

pub(crate) fn is_current_thread() -> bool {
    thread::current().id() == RUNTIME.1
}

pub(crate) fn spawn<T: Send + 'static>(
    task: impl Future<Output = T> + Send + 'static,
) -> JoinHandle<T> {
    // Boxing compiles tokio's task machinery once per output type, not once per task.
    handle().spawn(task.boxed())
}

pub(crate) fn spawn_shared(task: impl Future<Output = ()> + Send + 'static) -> Done {
    spawn(task).map(drop).boxed().shared()
}

pub(crate) fn deadline_after(start: Instant, duration: Duration) -> Instant {
    start + duration.min(LONGEST_WAIT)
}

/// A timer that works on any executor.
pub(crate) fn sleep_until(deadline: Instant) -> Sleep {
    let _context = handle().enter();
    tokio::time::sleep_until(deadline.into())
}

pub(crate) fn sleep(duration: Duration) -> Sleep {
    sleep_until(deadline_after(Instant::now(), duration))
}

/// The output of `work`, unless `duration` passes first.
pub(crate) async fn within<T>(duration: Duration, work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        biased;
        output = work => Some(output),
        () = sleep(duration) => None,
    }
}

/// Locks without regard to poison: no lock here is held while a user's code runs.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
