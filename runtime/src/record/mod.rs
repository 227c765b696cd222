//! Writes each request and its outcome to a recording.

mod mask;

use std::collections::VecDeque;
use std::env;
use std::path::{self, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use futures_util::FutureExt;
use mcp_bindgen_manifest::file_stem;
use mcp_bindgen_manifest::recording::{self, Failure, Record, Variables};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use self::mask::{Masker, SHORTEST_UNIQUE};
use crate::background::lock;
use crate::request::CallInfo;
use crate::server::Recording;
use crate::{Error, ErrorKind, Reply, Request, Server, warning};

const FOLDER_VARIABLE: &str = "MCP_BINDGEN_RECORD";

/// The latest secrets of every recorded server, since a program may pass one server's to another.
static SHARED_SECRETS: Mutex<VecDeque<String>> = Mutex::new(VecDeque::new());
const SHARED_SECRETS_KEPT: usize = 256;

impl Server {
    /// Adds each request and its outcome to this file, which is made if need be, with its folder.
    ///
    /// Without this, `MCP_BINDGEN_RECORD=FOLDER` records to `FOLDER/<server>.jsonl`. Requests are
    /// recorded as they leave the last [interceptor](Self::intercept). Headers and `_meta` are
    /// left out, and secrets are masked. A file that cannot be written costs a warning, not the call.
    pub fn record(mut self, file: impl AsRef<Path>) -> Self {
        self.options.recording = Recording::To(file.as_ref().to_owned());
        self
    }

    /// Makes it ignore the environment's wish for a recording.
    #[cfg(feature = "mock")]
    pub(crate) fn unrecorded(mut self) -> Self {
        self.options.recording = Recording::Never;
        self
    }

    /// Sets the recorder, if there is a file to record to.
    pub(crate) fn with_recorder(mut self) -> Self {
        let file = match &self.options.recording {
            Recording::To(file) => Some(file.clone()),
            Recording::IfAsked => env::var_os(FOLDER_VARIABLE)
                .filter(|folder| !folder.is_empty())
                .map(|folder| Path::new(&folder).join(file_stem(&self.name) + ".jsonl")),
            #[cfg(feature = "mock")]
            Recording::Never => None,
        };
        let Some(file) = file else { return self };
        let recorder = Arc::new(Recorder {
            // The program may change its working directory later.
            file: path::absolute(&file).unwrap_or(file),
            server: self.clone(),
            variables: OnceLock::new(),
            has_warned: AtomicBool::new(false),
        });
        self.options.recorder = Some(Arc::new(move |request, next| {
            let recorder = Arc::clone(&recorder);
            async move {
                let mut in_flight = InFlight::new(recorder, &request);
                let outcome = next.run(request).await;
                in_flight.finish(&outcome);
                outcome
            }
            .boxed()
        }));
        self
    }
}

struct Recorder {
    file: PathBuf,
    server: Server,
    variables: OnceLock<Variables>,
    has_warned: AtomicBool,
}

impl Recorder {
    fn warn_once(&self, cause: &dyn std::error::Error) {
        if !self.has_warned.swap(true, Ordering::Relaxed) {
            let file = self.file.display();
            warning::warn(&format!("cannot record to {file}: {cause}"));
        }
    }
}

/// A request with no outcome yet. If it is dropped so, its caller has stopped waiting.
struct InFlight {
    recorder: Arc<Recorder>,
    method: String,
    params: Value,
    /// Taken when the line is written.
    caller: Option<Arc<CallInfo>>,
}

impl InFlight {
    fn new(recorder: Arc<Recorder>, request: &Request) -> Self {
        Self {
            recorder,
            method: request.method().to_owned(),
            params: request.params(),
            caller: request.caller.clone(),
        }
    }

    fn finish(&mut self, outcome: &Result<Reply, Error>) {
        self.write(match outcome {
            Ok(reply) => Ok(reply),
            // A tool's own error is a result like any other.
            Err(error) => (error.reply())
                .filter(|reply| reply.is_error())
                .ok_or_else(|| failure(error)),
        });
    }

    /// It blocks, for as long as one append takes, so that a program can exit right after a call.
    fn write(&mut self, outcome: Result<&Reply, Failure>) {
        let Some(caller) = self.caller.take() else {
            return;
        };
        let written = match self.masked_record(&caller, outcome) {
            Ok(record) => recording::append(&self.recorder.file, &record),
            Err(error) => Err(error.into()),
        };
        if let Err(error) = written {
            self.recorder.warn_once(&error);
        }
    }

    fn masked_record(
        &mut self,
        caller: &CallInfo,
        outcome: Result<&Reply, Failure>,
    ) -> serde_json::Result<Record> {
        let Recorder {
            server, variables, ..
        } = &*self.recorder;
        let variables = variables.get_or_init(|| server.variables().unwrap_or_default());
        let secrets = with_other_servers(caller.secrets.all());
        let masker = Masker::new(variables, &secrets);

        // The name of a tool or a prompt is public.
        let name = self.params.get_mut("name").map(Value::take);
        let (params, is_masked) = masker.params(&self.params.to_string());
        let mut params: Value = serde_json::from_str(&params)?;
        if let Some(name) = name {
            params["name"] = name;
        }
        let outcome = match outcome {
            Ok(reply) => Ok(RawValue::from_string(masker.result(reply.as_json()))?),
            Err(mut failure) => {
                failure.message = masker.text(&failure.message, &mut false);
                if let Some(data) = &mut failure.data {
                    *data = serde_json::from_str(&masker.result(&data.to_string()))?;
                }
                Err(failure)
            }
        };
        Ok(
            Record::new(&caller.server, &self.method, params, outcome)
                .with_params_masked(is_masked),
        )
    }
}

/// Shares a server's secrets, and adds those of the others. Words and paths are not shared: they
/// are seldom secrets, and another server's replay could not give them back.
fn with_other_servers(mut secrets: Vec<String>) -> Vec<String> {
    let mut shared = lock(&SHARED_SECRETS);
    let is_shared = |it: &&String| {
        let is_path = it.starts_with('.') || Path::new(it).is_absolute();
        it.len() >= SHORTEST_UNIQUE && it.contains(char::is_numeric) && !is_path
    };
    shared.retain(|known| !secrets.contains(known));
    let others = shared.clone();
    shared.extend(secrets.iter().filter(is_shared).cloned());
    let excess = shared.len().saturating_sub(SHARED_SECRETS_KEPT);
    shared.drain(..excess);
    secrets.extend(others);
    secrets
}

impl Drop for InFlight {
    fn drop(&mut self) {
        let Some(caller) = &self.caller else { return };
        let timed_out = Error::new(ErrorKind::Timeout, "no answer came before the deadline");
        let mut failure = failure(&timed_out.with_may_have_run(true));
        if Instant::now() < caller.deadline {
            failure.kind = Failure::CANCELLED.into();
            failure.message = "the caller stopped waiting".into();
        }
        self.write(Err(failure));
    }
}

/// A failure's keys are among those of a serialised error.
fn failure(error: &Error) -> Failure {
    serde_json::from_value(json!(error)).unwrap_or_default()
}
