use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::{mpsc, oneshot};

use super::{Client, Output, Work};
use crate::{Result, servers};

type Queued = (Work, oneshot::Sender<Output>);
type Waiting = Arc<Mutex<HashMap<u64, oneshot::Sender<Output>>>>;

#[derive(Clone)]
pub(crate) enum Floor {
    Stdio(mpsc::UnboundedSender<Queued>),
    Http(reqwest::Client, reqwest::Url),
}

#[derive(Deserialize)]
struct Response {
    id: u64,
    result: Structured,
}

#[derive(Deserialize)]
struct Structured {
    #[serde(rename = "structuredContent")]
    output: Output,
}

impl Floor {
    pub(crate) fn connect(url: Option<String>) -> Result<Self> {
        if let Some(url) = url {
            return Ok(Self::Http(super::reqwest_builder().build()?, url.parse()?));
        }
        let (stdout, stdin) = servers::pipes()?;
        let (sender, queue) = mpsc::unbounded_channel();
        let waiting = Waiting::default();
        tokio::spawn(write_requests(queue, stdin, waiting.clone()));
        tokio::spawn(read_responses(stdout, waiting));
        Ok(Self::Stdio(sender))
    }
}

impl Client for Floor {
    async fn run(&self, work: Work) -> Result<i64> {
        let output = match self {
            Self::Stdio(queue) => {
                let (sender, output) = oneshot::channel();
                queue
                    .send((work, sender))
                    .map_err(|_| "the server has gone")?;
                output.await?
            }
            Self::Http(client, url) => {
                let mut body = Vec::with_capacity(128);
                write_request(0, work, &mut body)?;
                let reply = client
                    .post(url.clone())
                    .body(body)
                    .send()
                    .await?
                    .bytes()
                    .await?;
                let json = reply
                    .strip_prefix(b"event: message\ndata: ")
                    .unwrap_or(&reply);
                serde_json::from_slice::<Response>(json)?.result.output
            }
        };
        Ok(output.number())
    }
}

fn write_request(id: u64, work: Work, bytes: &mut Vec<u8>) -> Result<()> {
    let tool = work.tool();
    let opening = format!(
        r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{{"name":"{tool}","arguments":"#
    );
    bytes.extend(opening.as_bytes());
    serde_json::to_writer(&mut *bytes, &work)?;
    bytes.extend(b"}}\n");
    Ok(())
}

async fn write_requests(
    mut queue: mpsc::UnboundedReceiver<Queued>,
    mut stdin: ChildStdin,
    waiting: Waiting,
) -> Result<()> {
    let (mut batch, mut bytes, mut id) = (Vec::new(), Vec::new(), 0);
    while queue.recv_many(&mut batch, 256).await > 0 {
        for (work, sender) in batch.drain(..) {
            id += 1;
            waiting.lock().unwrap().insert(id, sender);
            write_request(id, work, &mut bytes)?;
        }
        stdin.write_all(&bytes).await?;
        bytes.clear();
    }
    Ok(())
}

async fn read_responses(stdout: ChildStdout, waiting: Waiting) -> Result<()> {
    let (mut stdout, mut line) = (BufReader::with_capacity(1 << 16, stdout), Vec::new());
    while stdout.read_until(b'\n', &mut line).await? > 0 {
        let response: Response = serde_json::from_slice(&line)?;
        let sender = waiting.lock().unwrap().remove(&response.id);
        _ = sender.ok_or("an unknown id")?.send(response.result.output);
        line.clear();
    }
    Ok(())
}
