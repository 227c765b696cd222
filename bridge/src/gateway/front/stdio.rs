//! One client on a pair of streams, a message to a line.

use std::io;
use std::pin::pin;
use std::sync::Arc;

use futures_util::{Stream, StreamExt, stream};
use mcp_bindgen::protocol::{self, Message, Rejection, version};
use mcp_bindgen::{Era, Error, ErrorKind, Value};
use tokio::io::{
    AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, BufWriter,
};
use tokio::task::JoinSet;

use super::announce;
use super::core::Core;
use crate::gateway::policy::caller::Caller;
use crate::gateway::route::outlet::{self, Outlet, Unsent};
use crate::gateway::route::request::{self, Capabilities, ClientRequest, Method};

/// There is only one, so any id will do.
const SESSION: &str = "stdio";

pub(crate) async fn serve(
    core: Arc<Core>,
    input: impl AsyncRead + Unpin,
    output: impl AsyncWrite + Unpin,
    shutdown: impl Future<Output = ()>,
) -> Result<(), Error> {
    let (outlet, unsent) = outlet::open();
    core.report_mistakes();
    let mut client = Peer {
        core: Arc::clone(&core),
        capabilities: Capabilities::default(),
        revision: version::LEGACY[0],
        outlet,
        tasks: JoinSet::new(),
        is_told_of_changes: false,
    };
    let mut writing = pin!(write_lines(output, unsent));
    let read = tokio::select! {
        read = client.read(input) => read,
        () = shutdown => Ok(()),
        // The client has gone, and nothing more can reach it.
        _ = &mut writing => return Ok(()),
    };
    core.drain();
    client.caller().router.questions.abandon();
    // Writing ends when the last task has dropped its outlet.
    let Peer { tasks, outlet, .. } = client;
    drop(outlet);
    if tokio::time::timeout(core.settings().options.drain_timeout, writing)
        .await
        .is_err()
    {
        tracing::warn!("cancelled the calls that were still running at shutdown");
    }
    drop(tasks);
    read.map_err(|error| {
        Error::new(
            ErrorKind::Transport,
            format!("cannot read the client's messages: {error}"),
        )
    })
}

struct Peer {
    core: Arc<Core>,
    outlet: Outlet,
    /// What a legacy client said in `initialize`.
    capabilities: Capabilities,
    revision: &'static str,
    tasks: JoinSet<()>,
    is_told_of_changes: bool,
}

impl Peer {
    fn caller(&self) -> Arc<Caller> {
        Arc::clone(self.core.settings().operator())
    }

    async fn read(&mut self, input: impl AsyncRead + Unpin) -> io::Result<()> {
        let limit = self.core.settings().options.max_body_bytes;
        let mut lines = pin!(lines(input, limit));
        while let Some(line) = lines.next().await.transpose()? {
            while self.tasks.try_join_next().is_some() {}
            let message = match line {
                Some(line) if line.trim_ascii().is_empty() => continue,
                Some(line) => Message::parse(&line),
                None => Err((Value::Null, request::too_large(limit))),
            };
            if let Err((id, error)) = message.and_then(|message| self.receive(message)) {
                self.outlet.send(protocol::response(&id, Err(&error))).await;
            }
        }
        Ok(())
    }

    fn receive(&mut self, message: Message) -> Result<(), Rejection> {
        match message {
            Message::Request { id, method, params } => {
                let request = ClientRequest::new(id.clone(), method, params);
                self.start(request.map_err(|error| (id, error))?);
            }
            Message::Notification { method, params } if method == "notifications/cancelled" => {
                self.caller().sessions.cancel(SESSION, &params["requestId"]);
            }
            Message::Response { id, outcome } => {
                self.caller().router.questions.answer(&id, outcome)
            }
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, mut request: ClientRequest) {
        let (core, caller, outlet) = (Arc::clone(&self.core), self.caller(), self.outlet.clone());
        if request.method == Method::Initialize {
            self.capabilities = Capabilities::of(&request.params["capabilities"]);
            self.revision = request::agreed_revision(&request.params);
        }
        // Until then, a client has nothing that could go out of date.
        let wants_news = matches!(
            request.method,
            Method::List(_) | Method::Subscribe | Method::SetLogLevel
        );
        if wants_news
            && request.era == Era::Legacy
            && !std::mem::replace(&mut self.is_told_of_changes, true)
        {
            let announcing = announce::unasked(
                self.caller(),
                SESSION.into(),
                outlet.clone(),
                core.draining(),
            );
            self.tasks.spawn(announcing);
        }
        if request.era == Era::Legacy {
            (request.capabilities, request.revision) = (self.capabilities, self.revision);
            request.log_level = caller.sessions.log_level(SESSION);
            request.session = SESSION.into();
        }
        request.outlet = Some(outlet.clone());
        let (key, sender) = ((SESSION.into(), request.id.clone()), Arc::clone(&caller));
        let answering = caller.sessions.cancellable(key, async move {
            let outcome = core.answer(&sender, &mut request).await;
            protocol::response(&request.id, outcome.as_deref())
        });
        self.tasks.spawn(async move {
            if let Some(response) = answering.await {
                outlet.send(response).await;
            }
        });
    }
}

/// Each line of the input, or `None` for one that is over the limit.
fn lines(
    input: impl AsyncRead + Unpin,
    limit: usize,
) -> impl Stream<Item = io::Result<Option<Vec<u8>>>> {
    stream::try_unfold(BufReader::new(input), move |mut input| async move {
        let mut is_too_long = false;
        loop {
            let mut line = Vec::new();
            let read = (&mut input)
                .take((limit as u64).saturating_add(1))
                .read_until(b'\n', &mut line)
                .await?;
            if read == 0 && !is_too_long {
                return Ok(None);
            } else if read <= limit || line.ends_with(b"\n") {
                return Ok(Some(((!is_too_long).then_some(line), input)));
            }
            is_too_long = true;
        }
    })
}

async fn write_lines(output: impl AsyncWrite + Unpin, mut unsent: Unsent) -> io::Result<()> {
    let mut output = BufWriter::new(output);
    while let Some(message) = unsent.next().await {
        output.write_all(message.as_bytes()).await?;
        output.write_all(b"\n").await?;
        if unsent.is_empty() {
            output.flush().await?;
        }
    }
    Ok(())
}
