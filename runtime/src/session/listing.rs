//! Keeps one listing of the server's tools, which all calls share.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use serde_json::Value;

use super::listed::{ListedTool, Listing, Outcome, SharedListing};
use super::{Session, verify};
use crate::background::{self, lock};
use crate::channel::Purpose;
use crate::error::Recovery;
use crate::protocol::header::HeaderArgument;
use crate::protocol::{List, Topic};
use crate::{Error, ErrorKind, Manifest, Request, Tool, Verify};

/// How long after a listing began a call that can do without it still waits for it.
const PATIENCE: Duration = Duration::from_secs(3);

/// How long such calls do without a listing after one has failed.
const FAILURE_MEMORY: Duration = Duration::from_secs(5);

/// Why a call may need its tool's listing.
#[derive(Clone, Copy)]
pub(crate) struct Needs {
    /// The tool may have arguments that are repeated in headers.
    pub(crate) header_arguments: bool,
    /// The call cannot be sent without it.
    pub(crate) is_required: bool,
}

impl Session {
    /// Does what must come before a call of `tool`, and gives its listing if that was needed.
    pub(crate) async fn prepare(
        self: &Arc<Self>,
        tool: &str,
        needs: Needs,
    ) -> Result<Option<Arc<ListedTool>>, Error> {
        self.subscribe_if_wanted().await;
        let verify = self.identity.spec().verify;
        let is_required = needs.is_required || verify == Some(Verify::Deny);
        let is_useful = verify.is_some()
            || (needs.header_arguments && self.sends_header_arguments())
            || self.greeting.has_legacy_tasks();
        if !is_required && !is_useful {
            return Ok(None);
        }
        // Boxed, so that the many calls which need no listing do not carry its state.
        let listing = match Box::pin(self.current_listing(is_required)).await {
            Some(Ok(listing)) => listing,
            Some(Err(error)) if is_required || would_fail_a_call_too(&error) => return Err(error),
            // A server that cannot list may still take the call.
            Some(Err(_)) | None => return Ok(None),
        };
        match listing.broken.get(tool) {
            Some(changes) if verify == Some(Verify::Deny) => Err(verify::refusal(changes)),
            _ => Ok(listing.tools.get(tool).cloned()),
        }
    }

    /// Verifies the tools now and after each announcement, if that was asked for.
    pub(crate) fn keep_verifying(self: &Arc<Self>) {
        if self.identity.spec().verify.is_none() {
            return;
        }
        let session = Arc::clone(self);
        let mut announcements = self.handler.tool_announcements.subscribe();
        self.peer.exchange.spawn(async move {
            loop {
                session.subscribe_if_wanted().await;
                // It logs what it finds. If it fails, the next call tries again and reports that.
                session.current_listing(true).await;
                let _ = announcements.changed().await;
            }
        });
    }

    /// Notes that the tools are not what we thought, though the server has not said so.
    pub(crate) fn distrust_listing(&self) {
        self.handler.mark_stale(Topic::Tools);
    }

    /// A listing that began after the last change. Gives `None` if one that is not required is slow.
    async fn current_listing(self: &Arc<Self>, is_required: bool) -> Option<Outcome> {
        let generation = self.handler.tool_generation();
        loop {
            let listing = self.join_or_start_listing(generation, is_required);
            let (outcome, _) = match is_required {
                true => listing.outcome.await,
                false => {
                    let left = PATIENCE.saturating_sub(listing.began.elapsed());
                    background::within(left, listing.outcome).await?
                }
            };
            if listing.generation >= generation || outcome.is_err() {
                return Some(outcome);
            }
        }
    }

    fn join_or_start_listing(
        self: &Arc<Self>,
        generation: u64,
        is_required: bool,
    ) -> SharedListing {
        let mut latest = lock(&self.listing);
        let mut earlier = None;
        if let Some(listing) = &*latest {
            let is_good = match listing.outcome.peek() {
                None => true,
                Some((Ok(found), _)) => {
                    earlier = Some(Arc::clone(found));
                    listing.generation >= generation
                }
                Some((Err(error), ended)) => {
                    !is_required
                        && !would_fail_a_call_too(error)
                        && ended.elapsed() < FAILURE_MEMORY
                }
            };
            if is_good {
                return listing.clone();
            }
        }
        let (session, generation) = (Arc::clone(self), self.handler.tool_generation());
        let outcome = async move { (list(&session, earlier).await, Instant::now()) };
        let outcome = outcome.boxed().shared();
        background::spawn(outcome.clone().map(drop));
        let listing = SharedListing {
            generation,
            began: Instant::now(),
            outcome,
        };
        latest.insert(listing).clone()
    }
}

async fn list(session: &Session, earlier: Option<Arc<Listing>>) -> Outcome {
    let (identity, timeout) = (&session.identity, session.identity.spec().timeout());
    let request = Request::of(List::TOOLS.method, Value::Null);
    let listing = session.list(List::TOOLS, session.outgoing(&request), &Purpose::Internal);
    let entries = identity.context.within(timeout, listing).await;
    let entries = entries.ok_or_else(|| {
        let message = format!("timed out after {timeout:?}, waiting for the list of tools");
        Error::new(ErrorKind::Timeout, message)
    })??;
    let live = Manifest::new(entries.into_iter().filter_map(Tool::from_json).collect());
    let listed = |tool: &Tool| (tool.name().to_owned(), Arc::new(describe(session, tool)));
    Ok(Arc::new(Listing {
        tools: live.tools().iter().map(listed).collect(),
        broken: verify::broken_tools(identity, &live, &earlier.unwrap_or_default().broken)?,
    }))
}

fn describe(session: &Session, tool: &Tool) -> ListedTool {
    let schema = tool
        .input_schema()
        .filter(|_| session.sends_header_arguments());
    let header_arguments = schema.and_then(|schema| HeaderArgument::all_in(schema).ok());
    let execution = tool.as_json().get("execution");
    ListedTool {
        header_arguments: header_arguments.unwrap_or_default(),
        needs_task: session.greeting.has_legacy_tasks()
            && execution.is_some_and(|execution| execution["taskSupport"] == "required"),
        #[cfg(feature = "validate")]
        validator: (session.identity.spec().validate_arguments())
            .then(|| crate::ArgumentValidator::new(tool)),
    }
}

fn would_fail_a_call_too(error: &Error) -> bool {
    match error.recovery() {
        Recovery::Reconnect => true,
        Recovery::Wait(asked) if !asked.is_zero() => true,
        _ => error.needs_login() || matches!(error.kind(), ErrorKind::Config | ErrorKind::Connect),
    }
}
