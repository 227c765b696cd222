//! What we offer a server, and our answers when it asks. Both eras use this one table.

use serde_json::{Value, json};

use super::{Identity, roots};
use crate::handlers::{Handlers, elicit, level_that_tracing_wants, sample};
use crate::protocol::{self, RpcError, code, meta, version};
use crate::request::SenderMeta;
use crate::{Capability, Error, LogLevel};

impl Identity {
    /// `call` has the handlers of the call that the offer is made for.
    fn offers(&self, capability: Capability, call: Option<&Handlers>) -> bool {
        let (spec, options) = (self.spec(), self.options());
        let mut handlers = call.into_iter().chain([&options.handlers]);
        (spec.capabilities.iter().flatten()).any(|&it| it == capability)
            || match capability {
                Capability::Elicitation => handlers.any(|it| it.elicitation.is_some()),
                Capability::Sampling => handlers.any(|it| it.sampling.is_some()),
                Capability::Roots => spec.roots.is_some(),
                _ => false,
            }
    }

    /// Our capabilities, with nothing that this revision lacks, since some servers refuse that.
    pub(super) fn capabilities(&self, revision: &str, call: Option<&Handlers>) -> Value {
        let mut offer = json!({});
        if self.offers(Capability::Elicitation, call) && revision >= "2025-06-18" {
            offer["elicitation"] = match revision >= "2025-11-25" {
                true => json!({ "form": {}, "url": {} }),
                false => json!({}),
            };
        }
        if self.offers(Capability::Sampling, call) {
            offer["sampling"] = json!({});
        }
        if self.offers(Capability::Roots, call) {
            offer["roots"] = json!({});
        }
        if revision >= version::MODERN {
            offer["extensions"] = json!({ protocol::TASKS_EXTENSION: {} });
        }
        if self.offers(Capability::Apps, call) && revision >= "2025-06-18" {
            offer["extensions"][protocol::APPS_EXTENSION] = protocol::apps_capability();
        }
        offer
    }

    pub(super) fn client_info(&self) -> Value {
        let (name, version) = self.options().client_info();
        json!({ "name": name, "version": version })
    }

    /// What a modern request says of its sender.
    pub(super) fn request_meta(&self, call: Option<&Handlers>) -> SenderMeta {
        let mut handlers = call.into_iter().chain([&self.options().handlers]);
        let log_level = match handlers.any(|it| it.log.is_some()) {
            true => Some(LogLevel::Debug),
            false => level_that_tracing_wants(),
        };
        let capabilities = self.capabilities(version::MODERN, call);
        let mut entries = vec![
            (meta::PROTOCOL_VERSION, json!(version::MODERN)),
            (meta::CLIENT_INFO, self.client_info()),
            (meta::CLIENT_CAPABILITIES, capabilities),
        ];
        entries.extend(log_level.map(|level| (meta::LOG_LEVEL, json!(level))));
        SenderMeta::new(entries)
    }

    /// Answers a server's request, whether it came as a message or inside a result.
    pub(crate) async fn answer(
        &self,
        method: &str,
        params: Value,
        call: Option<&Handlers>,
    ) -> Result<Value, RpcError> {
        let user = self.context.user.clone();
        let mut handlers = call.into_iter().chain([&self.options().handlers]);
        let unanswered = |remedy: &str| {
            let message = format!("this client does not answer {method:?}{remedy}");
            Err(RpcError::new(code::METHOD_NOT_FOUND, message))
        };
        match method {
            "ping" => Ok(json!({})),
            "roots/list" if self.offers(Capability::Roots, call) => {
                let failed = |it: Error| RpcError::new(code::INTERNAL_ERROR, it.message());
                Ok(json!({ "roots": roots::list(&self.context).map_err(failed)? }))
            }
            "roots/list" => unanswered("; give it folders with `roots`"),
            "elicitation/create" => match handlers.find_map(|it| it.elicitation.as_ref()) {
                Some(handler) => Ok(elicit(handler, params, user).await),
                None if self.offers(Capability::Elicitation, call) => {
                    Ok(json!({ "action": "decline" }))
                }
                None => unanswered("; give it a handler with `Server::on_elicitation`"),
            },
            "sampling/createMessage" => match handlers.find_map(|it| it.sampling.as_ref()) {
                Some(handler) => sample(handler, params, user).await,
                None => unanswered("; give it a handler with `Server::on_sampling`"),
            },
            _ => unanswered(""),
        }
    }
}
