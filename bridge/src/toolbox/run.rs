//! From a request in plain language to an answer.

use std::sync::Arc;

use mcp_bindgen::{Error, ErrorKind, Value};

use super::Toolbox;
use super::offer::{Offer, Wanted};
use super::provider::Provider;
use super::response::{Response, Stop};
use super::result::ToolResult;
use crate::BoxError;

/// How much of an unreadable response is repeated.
const EXCERPT_CHARS: usize = 300;

/// What came of [`Toolbox::run`].
#[derive(Debug, Clone)]
pub struct Run {
    stop: Stop,
    reason: Option<String>,
    text: String,
    calls: Vec<ToolResult>,
    messages: Vec<Value>,
    offer: Arc<Offer>,
}

impl Run {
    /// Why it ended.
    pub fn stop(&self) -> Stop {
        self.stop
    }

    /// The provider's own word for why its last response ended, such as `max_tokens`.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// The model's answer, if the run stopped with [`Stop::Answered`].
    pub fn answer(&self) -> Option<&str> {
        (self.stop == Stop::Answered).then_some(&self.text)
    }

    /// What the model wrote last, however the run ended: an answer, the start of one, or a refusal.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Each call that the model got a result for, in order.
    pub fn calls(&self) -> &[ToolResult] {
        &self.calls
    }

    /// The conversation in the provider's format. Every call in it has its result, and it has no
    /// turn that was empty, cut off or refused, so it can go before the messages of a later request.
    pub fn messages(&self) -> &[Value] {
        &self.messages
    }
}

impl Toolbox {
    /// Takes a request in plain language to an answer: offers `model` the tools that fit, makes the
    /// calls that it asks for, one at a time, and gives it their results. It makes no call of a
    /// response that was cut off or refused, and it resumes a turn that the provider paused.
    ///
    /// `model` is given the body of a request in `provider`'s format, with the conversation and the
    /// tools. It adds what else its API needs, such as the model's name and a system prompt, sends
    /// it, and returns the body of the response.
    ///
    /// # Errors
    ///
    /// [`Connect`](ErrorKind::Connect) with `model`'s error as its source, [`Decode`](ErrorKind::Decode)
    /// if a response is not in the provider's format, or the [`Ranker`](crate::Ranker)'s.
    /// [`may_have_run`](Error::may_have_run) says whether calls were made before. A tool's failure
    /// is no error here: the model is told of it.
    pub async fn run<F>(
        &self,
        provider: Provider,
        request: &str,
        model: impl FnMut(Value) -> F,
    ) -> Result<Run, Error>
    where
        F: Future<Output = Result<Value, Box<dyn std::error::Error + Send + Sync>>>,
    {
        let offer = Offer::new(&self.inventory(), provider, self.max_tools, request).await?;
        self.converse(Arc::new(offer), Vec::new(), request, model)
            .await
    }

    /// Continues the conversation of an `earlier` run with another request, and the same list of tools.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run).
    pub async fn follow_up<F>(
        &self,
        earlier: &Run,
        request: &str,
        model: impl FnMut(Value) -> F,
    ) -> Result<Run, Error>
    where
        F: Future<Output = Result<Value, Box<dyn std::error::Error + Send + Sync>>>,
    {
        self.converse(
            Arc::clone(&earlier.offer),
            earlier.messages.clone(),
            request,
            model,
        )
        .await
    }

    async fn converse<F>(
        &self,
        offer: Arc<Offer>,
        mut messages: Vec<Value>,
        request: &str,
        mut model: impl FnMut(Value) -> F,
    ) -> Result<Run, Error>
    where
        F: Future<Output = Result<Value, BoxError>>,
    {
        let provider = offer.provider;
        messages.push(provider.user_message(request));
        let (mut calls, mut repeats) = (Vec::new(), Vec::new());
        let (mut response, mut stop) = (Response::default(), Stop::StepLimit);
        for step in 1..=self.max_steps {
            let paused = Some(response).filter(|it| it.stop == Some(Stop::Paused));
            let after_calls = |error: Error| error.with_may_have_run(!calls.is_empty());
            let body = model(request_body(&offer, &messages, paused.as_ref())).await;
            let next = body.map_err(failed).and_then(|body| {
                Response::read(provider, &body).ok_or_else(|| unreadable(provider, &body))
            });
            response = next
                .map_err(after_calls)?
                .continuing(paused.unwrap_or_default());

            let wanted = Vec::from_iter(response.calls.iter().map(|call| offer.wanted(call)));
            stop = match response.stop {
                Some(Stop::Paused) if step < self.max_steps => continue,
                Some(stop) => stop,
                None if wanted.is_empty() => Stop::Answered,
                None if wanted
                    .iter()
                    .any(|it| count(&mut repeats, it) > self.max_repeats) =>
                {
                    Stop::RepeatedCall
                }
                None if step == self.max_steps => Stop::StepLimit,
                None => {
                    let results = self.make_calls(&offer, wanted).await;
                    messages.extend(response.messages(provider));
                    messages.extend(provider.results(&response.calls, &results));
                    calls.extend(results);
                    continue;
                }
            };
            break;
        }
        if matches!(stop, Stop::Answered | Stop::Paused) {
            messages.extend(response.messages(provider));
        }
        Ok(Run {
            stop,
            reason: response.reason,
            text: response.text,
            calls,
            messages,
            offer,
        })
    }

    async fn make_calls(&self, offer: &Offer, calls: Vec<Wanted>) -> Vec<ToolResult> {
        let mut results = Vec::new();
        for call in calls {
            // An earlier call may have changed the tools.
            let all = self.inventory();
            results.push(
                match offer.answer(&all, &call, self.max_result_bytes).await {
                    Some(outcome) => self.result(&call.name, call.arguments, outcome),
                    None => self.call_in(&all, &call.name, call.arguments).await,
                },
            );
        }
        results
    }
}

fn request_body(offer: &Offer, messages: &[Value], paused: Option<&Response>) -> Value {
    let turn = paused
        .into_iter()
        .flat_map(|it| it.messages(offer.provider));
    let messages = messages.iter().cloned().chain(turn).collect();
    let mut body = offer.provider.request(messages, &offer.definitions);
    if let Some(token) = paused.and_then(|it| it.continuation.clone()) {
        body["continuationToken"] = token;
    }
    body
}

fn failed(error: BoxError) -> Error {
    Error::new(ErrorKind::Connect, format!("the model failed: {error}")).with_source(error)
}

fn unreadable(provider: Provider, body: &Value) -> Error {
    let said = body.pointer("/error/message").and_then(Value::as_str);
    let said = said.map_or_else(|| body.to_string(), str::to_owned);
    let message = format!(
        "the model's response has no answer in the format of {provider:?}: {said:.EXCERPT_CHARS$}"
    );
    Error::new(ErrorKind::Decode, message)
}

/// Notes a call, and says how often it has been repeated since the last new one.
///
/// A new call starts every count again, since reading the same thing after each change is progress.
fn count(repeats: &mut Vec<(Wanted, usize)>, call: &Wanted) -> usize {
    if let Some((_, count)) = repeats.iter_mut().find(|(known, _)| known == call) {
        *count += 1;
        return *count;
    }
    repeats.iter_mut().for_each(|(_, count)| *count = 0);
    repeats.push((call.clone(), 0));
    0
}
