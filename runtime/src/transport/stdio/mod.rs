//! A server in a child process, with one JSON-RPC message on each line.

mod command;
#[cfg_attr(unix, path = "group_unix.rs")]
#[cfg_attr(windows, path = "group_windows.rs")]
mod group;
mod outbox;
#[cfg_attr(not(target_os = "linux"), path = "unshared_pipe.rs")]
mod shared_pipe;
mod stderr;
mod stdout;

use std::pin::pin;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::process::{Child, ChildStderr};

use self::group::Group;
use self::outbox::Outbox;
use self::shared_pipe::SharedPipe;
use self::stderr::Tail;
use crate::background::{self, Done, within};
use crate::channel::{Channel, Exchange};
use crate::error::Recovery;
use crate::server::Text;
use crate::transport::TransportContext;
use crate::{Error, ErrorKind};

/// How long a child has to exit once it is terminated, or has closed one of its pipes.
const EXIT_GRACE: Duration = Duration::from_secs(1);

/// How long to wait for the last output of a child that has exited, since its own children may
/// hold the pipes open for good.
const OUTPUT_GRACE: Duration = Duration::from_millis(100);

pub(crate) fn open(
    program: &Text,
    context: &TransportContext,
    exchange: Arc<Exchange>,
) -> Result<Channel, Error> {
    let server = context.server();
    let mut command = command::build(program, server, &context.secrets)?;
    let exit_timeout = server.spec.exit_timeout();
    let (mut child, group) = Group::spawn(&mut command, exit_timeout).map_err(|error| {
        command::cannot_start(program, &command, &server.expander(&context.secrets), error)
    })?;
    let (Some(stdout), Some(stderr)) = (child.stdout.take(), child.stderr.take()) else {
        unreachable!("the command pipes both");
    };
    let limit = server.spec.max_message_bytes();
    let (pipe, stdout) = SharedPipe::of_child(stdout, &exchange, limit).map_err(|error| {
        let message = format!("cannot read the server's output: {error}");
        Error::new(ErrorKind::Connect, message).with_source(error)
    })?;
    let reading = background::spawn_shared(stdout::read(stdout, Arc::clone(&exchange), limit));
    let outbox = Arc::new(Outbox::new(child.stdin.take(), pipe, limit));
    let process = Process {
        child,
        group,
        outbox: Arc::clone(&outbox),
        exchange: Arc::clone(&exchange),
        exit_timeout,
        tail: Tail::new(&server.name, Arc::clone(&context.secrets)),
    };
    let tail = Arc::new(process.tail.clone());
    let mut channel = Channel::new(
        outbox,
        exchange,
        background::spawn_shared(process.supervise(reading, stderr)),
    );
    channel.stderr = Some(tail);
    Ok(channel)
}

struct Process {
    child: Child,
    group: Group,
    outbox: Arc<Outbox>,
    exchange: Arc<Exchange>,
    exit_timeout: Duration,
    tail: Tail,
}

impl Process {
    async fn supervise(mut self, reading: Done, stderr: ChildStderr) {
        let logging = background::spawn_shared(self.tail.clone().follow(stderr));
        let outbox = Arc::clone(&self.outbox);
        let mut writing = pin!(outbox.write_queued().fuse());

        let lost = tokio::select! {
            _ = self.child.wait() => Some("exited"),
            () = reading.clone() => Some("closed its output"),
            () = &mut writing => Some("closed its input"),
            () = self.group.stopped_by_terminal() => {
                self.exchange.end(wants_terminal(&self.tail));
                return self.stop(Duration::ZERO).await;
            }
            () = self.exchange.ended() => None,
        };
        // Only a session that was found to be stuck is ended from outside in this way.
        let is_stuck =
            (self.exchange.end_cause()).is_some_and(|it| it.recovery() == Recovery::Reconnect);
        if let Some(symptom) = lost {
            let status = within(EXIT_GRACE, self.child.wait()).await;
            within(OUTPUT_GRACE, futures_util::future::join(reading, logging)).await;
            self.report(symptom, status.and_then(Result::ok));
        }
        let grace = if is_stuck {
            Duration::ZERO
        } else {
            self.exit_timeout
        };
        self.stop(grace).await;
    }

    fn report(&self, symptom: &str, status: Option<ExitStatus>) {
        let message = match status {
            Some(status) => format!("the server's process ended ({status}){}", self.tail),
            None => format!("the server's process {symptom}{}", self.tail),
        };
        let error = Error::new(ErrorKind::Transport, message).with_recovery(Recovery::Reconnect);
        for id in self.outbox.abandon() {
            self.exchange.fail(id, error.clone());
        }
        self.exchange.end(error);
    }

    /// `grace` is how long it has to exit by itself.
    async fn stop(mut self, grace: Duration) {
        self.outbox.close();
        if within(grace, self.child.wait()).await.is_none() {
            self.group.terminate();
            within(EXIT_GRACE, self.child.wait()).await;
        }
        let _ = self.child.start_kill();
        self.group.kill().await;
        let _ = self.child.wait().await;
    }
}

fn wants_terminal(stderr: &Tail) -> Error {
    let message = format!(
        "the server's process tried to use the terminal, as ssh and sudo do to ask for a password, \
         and a server has none; make it run unattended, as with `ssh -o BatchMode=yes` and a key \
         agent, or `sudo -n`{stderr}"
    );
    Error::new(ErrorKind::Connect, message)
}
