use std::io::Write;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::sync::mpsc;

use crate::protocol::{Core, Exchange, Out, Outlet};
use crate::{Event, Request, spec};

/// Serves until stdin ends.
pub(crate) async fn serve(core: &Arc<Core>) {
    let (out, queue) = mpsc::unbounded_channel();
    std::thread::spawn(move || write_all(queue));
    let start = Exchange {
        core: core.clone(),
        request: Request::default(),
        out: out.clone(),
        task: None,
    };
    start.perform(&core.act(spec::START, true)).await;

    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        let request = Request {
            message: serde_json::from_str(&line).unwrap_or(Value::String(line)),
            pid: std::process::id(),
            ..Request::default()
        };
        core.folder.record(Event::Received(request.clone()));
        receive_on_channel(core, request, "stdio", &out);
    }
    core.folder.record(Event::InputEnded);
}

/// For transports with one channel to the client, where legacy announcements come unasked.
pub(crate) fn receive_on_channel(core: &Arc<Core>, request: Request, session: &str, out: &Outlet) {
    if request.method() == "notifications/initialized" {
        let (core, out) = (core.clone(), out.clone());
        tokio::spawn(async move { core.announce_to(&out, json!({})).await });
    }
    core.receive(request, session, out.clone());
}

fn write_all(mut queue: mpsc::UnboundedReceiver<Out>) {
    let mut stdout = std::io::stdout().lock();
    while let Some(out) = queue.blocking_recv() {
        let bytes = match out {
            Out::Message(text) | Out::Answer(text) => (text + "\n").into_bytes(),
            Out::Fragment(bytes) => bytes,
            Out::Status(..) => panic!("an HTTP status was scripted for stdio"),
            Out::Disconnect => return crate::process::close_stdout(),
        };
        _ = stdout.write_all(&bytes).and_then(|()| stdout.flush());
    }
}
