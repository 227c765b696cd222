//! The thread that connections live on.
//!
//! A connection outlives any runtime of the caller's, so its sockets, pipes and timers belong to
//! a runtime of our own. Calls themselves run on the caller's executor, whichever that is. Code
//! that is built on connections can use the same thread, and so work from any executor too.
//!
//! The thread starts on first use. If the system refuses it, a call fails with
//! [`Connect`](crate::ErrorKind::Connect), and the functions here panic.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use tokio::runtime::{Builder, Handle};
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use tokio::time::Sleep;

/// tokio wakes the thread for a timer that is due before all others. This one comes before the
/// deadline of most calls, which saves them that wake-up.
const HEARTBEAT: Duration = Duration::from_secs(10);

/// Stands in for "never", and cannot overflow an `Instant`.
const LONGEST_WAIT: Duration = Duration::from_secs(10 * 365 * 24 * 60 * 60);

/// Handlers that block each hold a thread, and name look-ups must not queue behind them.
const MAX_BLOCKING_THREADS: usize = 1 << 14;

static RUNTIME: OnceLock<(Handle, ThreadId)> = OnceLock::new();

/// Starts the thread, unless it runs. After a failure, the next call tries again.
pub(crate) fn start() -> io::Result<&'static Handle> {
    static STARTING: Mutex<()> = Mutex::new(());

    if let Some((handle, _)) = RUNTIME.get() {
        return Ok(handle);
    }
    let _starting = lock(&STARTING);
    if let Some((handle, _)) = RUNTIME.get() {
        return Ok(handle);
    }
    // tokio panics if it finds no file descriptors for its signal pipe, so they are tried first.
    drop([io::pipe()?, io::pipe()?, io::pipe()?, io::pipe()?]);
    let runtime = Builder::new_current_thread()
        .max_blocking_threads(MAX_BLOCKING_THREADS)
        .enable_all()
        .build()?;
    let handle = runtime.handle().clone();
    let run = move || {
        runtime.block_on(async {
            loop {
                tokio::time::sleep(HEARTBEAT).await;
            }
        })
    };
    let thread = thread::Builder::new()
        .name("mcp-bindgen".into())
        .spawn(run)?;
    Ok(&RUNTIME.get_or_init(|| (handle, thread.thread().id())).0)
}

/// The end of a background task, which any number of callers can wait for.
pub(crate) type Done = Shared<BoxFuture<'static, ()>>;

pub(crate) fn handle() -> &'static Handle {
    start().expect("the system refused a thread, or the handles for an event loop")
}

pub(crate) fn is_current_thread() -> bool {
    (RUNTIME.get()).is_some_and(|(_, id)| thread::current().id() == *id)
}

/// Runs a task on the thread, where it outlives the caller's runtime. It must not block.
pub fn spawn<T: Send + 'static>(task: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
    // Boxing compiles tokio's task machinery once per output type, not once per task.
    handle().spawn(task.boxed())
}

pub(crate) fn spawn_shared(task: impl Future<Output = ()> + Send + 'static) -> Done {
    spawn(task).map(drop).boxed().shared()
}

pub(crate) fn deadline_after(start: Instant, duration: Duration) -> Instant {
    start + duration.min(LONGEST_WAIT)
}

pub(crate) fn sleep_until(deadline: Instant) -> Sleep {
    let _context = handle().enter();
    tokio::time::sleep_until(deadline.into())
}

/// A timer that works on any executor.
pub fn sleep(duration: Duration) -> Sleep {
    sleep_until(deadline_after(Instant::now(), duration))
}

/// The output of `work`, unless `duration` passes first.
pub async fn within<T>(duration: Duration, work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        biased;
        output = work => Some(output),
        () = sleep(duration) => None,
    }
}

/// Runs a user's future, which may block. It holds a thread only while it is polled.
///
/// Gives `None` if it panics.
pub(crate) async fn run_apart<T: Send + 'static>(mut work: BoxFuture<'static, T>) -> Option<T> {
    struct Woken(Notify);

    impl Wake for Woken {
        fn wake(self: Arc<Self>) {
            self.0.notify_one();
        }
    }

    let woken = Arc::new(Woken(Notify::new()));
    loop {
        let waker = Waker::from(Arc::clone(&woken));
        let poll = move || (work.poll_unpin(&mut Context::from_waker(&waker)), work);
        work = match handle().spawn_blocking(poll).await.ok()? {
            (Poll::Ready(output), _) => return Some(output),
            (Poll::Pending, work) => work,
        };
        woken.0.notified().await;
    }
}

/// Locks without regard to poison: no lock here is held while a user's code runs.
pub(crate) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
