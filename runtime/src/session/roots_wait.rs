//! Holds the first call until a legacy server has taken in the roots.
//!
//! Such a server asks for them after the handshake, and may serve calls before it has the answer.
//! Nothing in the protocol says when it is ready. Pings between the pauses make the wait grow with
//! the server's own delays, as on a busy machine.

use std::time::Duration;

use serde_json::Value;

use super::Session;
use crate::channel::Purpose;
use crate::{Era, background};

/// How long a server that answers pings is given to ask. It may never do so, or only in a call.
const ASKING_WAIT: Duration = Duration::from_secs(1);

/// A server that has the answer gets these pauses to check the folders.
const PAUSES: [Duration; 5] = [Duration::from_millis(50); 5];

const LONGEST_WAIT: Duration = Duration::from_secs(5);

impl Session {
    pub(super) async fn wait_for_roots(&self) {
        let spec = self.identity.spec();
        if self.greeting.era == Era::Modern || spec.roots.as_ref().is_none_or(Vec::is_empty) {
            return;
        }
        let ping_and_pause = |pause| async move {
            let _answered_or_refused = self.ask("ping", Value::Null, Purpose::Probe).await;
            background::sleep(pause).await;
        };
        let mut sent = self.handler.roots_sent.subscribe();
        let waiting = async {
            tokio::select! {
                biased;
                _ = sent.wait_for(|&is_sent| is_sent) => {}
                () = ping_and_pause(ASKING_WAIT) => return,
            }
            for pause in PAUSES {
                ping_and_pause(pause).await;
            }
        };
        background::within(LONGEST_WAIT.min(spec.timeout() / 2), waiting).await;
    }
}
