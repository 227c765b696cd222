//! Repeats a request for as long as a modern server answers that it needs input, or more time.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::attempts::Attempts;
use super::state::Wait;
use super::tasks;
use crate::{Backoff, Error, ErrorKind, Reply, background};

const MAX_INPUT_ROUNDS: usize = 10;

/// The pauses before rounds in which the server asked for nothing, and so is still working.
const STILL_WORKING: Backoff = Backoff::new(Duration::from_millis(25), Duration::from_millis(250));

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct InputRequired {
    input_requests: Option<Map<String, Value>>,
    request_state: Value,
}

/// Goes on from an interim result to the complete one.
pub(super) async fn go_on(attempts: &Attempts<'_>, mut reply: Reply) -> Result<Reply, Error> {
    let state = attempts.state;
    let fault = |message: String| Err(Error::new(ErrorKind::Protocol, message));
    state.note_run();
    let (mut input_rounds, mut idle_rounds) = (1, 0);
    loop {
        let round: InputRequired = match reply.result_type() {
            None => return Ok(reply),
            Some("task") => return tasks::finish(attempts, &reply).await,
            Some("input_required") => reply.parse()?,
            Some(other) => return fault(format!("its result has the unknown type {other:?}")),
        };
        let mut added = Map::new();
        match round.input_requests.filter(|requests| !requests.is_empty()) {
            Some(_) if input_rounds == MAX_INPUT_ROUNDS => {
                return fault(format!(
                    "it still wants input after {MAX_INPUT_ROUNDS} rounds"
                ));
            }
            Some(requests) => {
                input_rounds += 1;
                added.insert("inputResponses".into(), attempts.answer(requests).await?);
            }
            // With no state either, the same request again would only start the work again.
            None if round.request_state.is_null() => {
                return fault("it wants input, and does not say what".into());
            }
            None => {
                state.wait_for(Wait::LastRound);
                background::sleep(STILL_WORKING.pause(idle_rounds)).await;
                idle_rounds = idle_rounds.saturating_add(1);
            }
        }
        if !round.request_state.is_null() {
            added.insert("requestState".into(), round.request_state);
        }
        (reply, _) = attempts.send(Some(&added)).await?;
    }
}
