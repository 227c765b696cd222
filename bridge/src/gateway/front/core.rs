//! A running gateway: its settings, and what it answers, whatever carries the messages.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use mcp_bindgen::protocol::{RpcError, code};
use mcp_bindgen::{Error, background, json};
use tokio::sync::watch;

use super::{announce, handshake, offers, tasks};
use crate::gateway::options::Options;
use crate::gateway::policy::audit::Recorder;
use crate::gateway::policy::caller::Caller;
use crate::gateway::policy::settings::Settings;
use crate::gateway::policy::{call, mistakes};
use crate::gateway::route::raw::Object;
use crate::gateway::route::request::{self, ClientRequest, Method, Outcome};
use crate::gateway::route::shape;
use crate::misconfigured;
use crate::runtime::lock;

const IDLE_CHECK_INTERVAL: Duration = Duration::from_secs(60);

pub(crate) struct Core {
    settings: Mutex<Arc<Settings>>,
    pub(super) recorder: Recorder,
    is_draining: watch::Sender<bool>,
}

impl Core {
    pub(crate) fn start(mut options: Options) -> Result<Arc<Self>, Error> {
        options.started = Some(Instant::now());
        let (recorder, mut changes) =
            (Recorder::default(), options.registry.revision().subscribe());
        let core = Arc::new(Self {
            settings: Mutex::new(Arc::new(Settings::new(options, None, &recorder)?)),
            recorder,
            is_draining: watch::Sender::new(false),
        });
        let watched = Arc::downgrade(&core);
        background::spawn(async move {
            loop {
                let changed = background::within(IDLE_CHECK_INTERVAL, changes.changed()).await;
                let Some(core) = watched.upgrade() else { break };
                for caller in &core.settings().callers {
                    caller.end_idle_guests(Instant::now());
                    if changed.is_some() {
                        caller.note_change();
                    }
                }
            }
        });
        Ok(core)
    }

    pub(super) fn settings(&self) -> Arc<Settings> {
        Arc::clone(&lock(&self.settings))
    }

    /// Nothing changes unless all the new options are valid.
    pub(crate) fn reload(self: &Arc<Self>, mut options: Options) -> Result<(), Error> {
        let mut settings = lock(&self.settings);
        let old = &settings.options;
        options.registry = old.registry.clone();
        options.management = old.management.clone();
        (options.started, options.is_http) = (old.started, old.is_http);
        options.runtime.clone_from(&old.runtime);
        if options.is_id_random {
            options.id.clone_from(&old.id);
        }
        if old.is_http && old.requires_token() && !options.requires_token() {
            return Err(misconfigured("a reload cannot drop the need for a token"));
        }
        *settings = Arc::new(Settings::new(options, Some(&settings), &self.recorder)?);
        self.report_mistakes();
        Ok(())
    }

    pub(crate) fn report_mistakes(self: &Arc<Self>) {
        let core = Arc::downgrade(self);
        background::spawn(async move {
            let options = Arc::clone(&core.upgrade()?.settings().options);
            background::within(options.start_wait, options.registry.settled()).await;
            mistakes::report(&core.upgrade()?.settings());
            Some(())
        });
    }

    /// One server that is down is no reason, since the others work.
    pub(super) fn why_not_ready(&self) -> Option<&'static str> {
        let settings = self.settings();
        let (options, servers) = (&settings.options, settings.options.registry.servers());
        let is_starting = !options.wait_left(options.started).is_zero()
            && servers.iter().any(|(_, server)| !server.is_settled());
        let are_all_down = !servers.is_empty() && !servers.iter().any(|(_, it)| it.is_up());
        if *self.is_draining.borrow() {
            Some("stopping")
        } else if is_starting {
            Some("starting")
        } else if !self.recorder.can_audit() {
            Some("the audit file cannot be written")
        } else {
            (are_all_down && settings.management.is_empty()).then_some("no server is up")
        }
    }

    /// Ends the subscriptions, which would otherwise never let a server stop.
    pub(super) fn drain(&self) {
        self.is_draining.send_replace(true);
    }

    pub(super) fn draining(&self) -> impl Future<Output = ()> + use<> {
        let mut is_draining = self.is_draining.subscribe();
        async move { _ = is_draining.wait_for(|&it| it).await }
    }

    pub(super) async fn answer(
        &self,
        caller: &Arc<Caller>,
        request: &mut ClientRequest,
    ) -> Outcome {
        match request.method {
            Method::CallTool => call::call(&self.recorder, caller, request).await,
            // Boxed, so that a call does not carry their state.
            _ => Box::pin(self.answer_other(caller, request)).await,
        }
    }

    async fn answer_other(&self, caller: &Arc<Caller>, request: &mut ClientRequest) -> Outcome {
        let options = Arc::clone(&self.settings().options);
        let result = match request.method {
            Method::List(which) => return offers::list(caller, which, request).await,
            Method::GetPrompt => return offers::get_prompt(caller, request).await,
            Method::ReadResource => return offers::read_resource(caller, request).await,
            Method::Complete => return offers::complete(caller, request).await,
            Method::Task => return tasks::forward(caller, request).await,
            Method::ListTasks => tasks::list(caller, request).await,
            Method::Initialize => handshake::initialize(caller, request).await,
            Method::Discover => handshake::discover(caller).await,
            Method::Listen => announce::listen(caller, request, self.draining()).await?,
            Method::Subscribe => announce::subscribe(caller, request).await?,
            Method::Ping => json!({}),
            Method::SetLogLevel => {
                let level = request::log_level(&request.params["level"])?;
                (caller.sessions).change(&request.session, |it| it.log_level = Some(level));
                json!({})
            }
            Method::Unsubscribe => {
                let uri = request.text("uri")?;
                (caller.sessions).change(&request.session, |it| it.subscriptions.remove(uri));
                json!({})
            }
            Method::CallTool | Method::Unknown => {
                let message = format!("unknown method {:?}", request.method_name);
                return Err(RpcError::new(code::METHOD_NOT_FOUND, message));
            }
        };
        Ok(shape::own(
            &options,
            request,
            Object::parse(&result.to_string()),
        ))
    }
}
