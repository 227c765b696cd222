//! From a request in plain language to an answer.

use mcp_bindgen::{Error, ErrorKind, Reply, Value};

use super::inventory::{Inventory, Item};
use super::provider::{Provider, ToolCall};
use super::result::ToolResult;
use super::{Toolbox, call};
use crate::{BoxError, Tool};

/// How many tools one of the model's searches adds.
const FOUND_PER_SEARCH: usize = 8;

/// The most tools on offer after searches, unless the toolbox starts with more.
const MAX_OFFERED: usize = 64;

/// How much of a description or of an unreadable response is repeated.
const EXCERPT_CHARS: usize = 300;

/// Why a [`Run`] ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The model answered without calling a tool.
    Answered,
    /// It still wanted calls at [`max_steps`](Toolbox::max_steps). Those were not made.
    StepLimit,
    /// It repeated a call more than [`max_repeats`](Toolbox::max_repeats) times. The calls of that
    /// last response were not made.
    RepeatedCall,
}

/// What came of [`Toolbox::run`].
#[derive(Debug, Clone)]
pub struct Run {
    stop: Stop,
    answer: Option<String>,
    calls: Vec<ToolResult>,
    messages: Vec<Value>,
}

impl Run {
    /// Why it ended.
    pub fn stop(&self) -> Stop {
        self.stop
    }

    /// The model's answer, unless a limit stopped it first.
    pub fn answer(&self) -> Option<&str> {
        self.answer.as_deref()
    }

    /// Each call that the model got a result for, in order.
    pub fn calls(&self) -> &[ToolResult] {
        &self.calls
    }

    /// The conversation in the provider's format. Every call in it has its result, so it can go
    /// before the messages of a later request.
    pub fn messages(&self) -> &[Value] {
        &self.messages
    }
}

impl Toolbox {
    /// Takes a request in plain language to an answer: offers `model` the tools that fit, makes the
    /// calls that it asks for, one at a time, and gives it their results.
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
        mut model: impl FnMut(Value) -> F,
    ) -> Result<Run, Error>
    where
        F: Future<Output = Result<Value, Box<dyn std::error::Error + Send + Sync>>>,
    {
        let mut run = Run {
            stop: Stop::StepLimit,
            answer: None,
            calls: Vec::new(),
            messages: vec![provider.user_message(request)],
        };
        let (mut offer, mut repeats) = (Offer::new(self, provider, request).await?, Vec::new());
        for step in 1..=self.max_steps {
            let all = self.inventory();
            let body = provider.request(&run.messages, offer.tools(&all));
            let after_calls = |error: Error| error.with_may_have_run(!run.calls.is_empty());
            let body = model(body).await.map_err(failed).map_err(after_calls)?;
            let response = provider.response(&body);
            let response = response.ok_or_else(|| after_calls(unreadable(provider, &body)))?;
            if response.calls.is_empty() {
                run.messages.extend(response.messages);
                (run.stop, run.answer) = (Stop::Answered, Some(response.text));
                break;
            } else if (response.calls.iter()).any(|it| count(&mut repeats, it) > self.max_repeats) {
                run.stop = Stop::RepeatedCall;
                break;
            } else if step == self.max_steps {
                break;
            }
            let first = run.calls.len();
            for call in &response.calls {
                let (name, given) = (&call.name, call.arguments.clone());
                // An earlier call may have taken long, or changed the tools.
                let all = self.inventory();
                run.calls.push(if offer.is_search(&all, name) {
                    let found = offer.search(&all, &given).await;
                    self.result(name, given, found)
                } else {
                    self.call_in(&all, name, given).await
                });
            }
            let results = provider.results(&response.calls, &run.calls[first..]);
            run.messages
                .extend(response.messages.into_iter().chain(results));
        }
        Ok(run)
    }
}

fn failed(error: BoxError) -> Error {
    Error::new(ErrorKind::Connect, format!("the model failed: {error}")).with_source(error)
}

fn unreadable(provider: Provider, body: &Value) -> Error {
    let said = body.pointer("/error/message").and_then(Value::as_str);
    let said = excerpt(&said.map_or_else(|| body.to_string(), str::to_owned));
    let message =
        format!("the model's response has no answer in the format of {provider:?}: {said}");
    Error::new(ErrorKind::Decode, message)
}

fn excerpt(text: &str) -> String {
    text.chars().take(EXCERPT_CHARS).collect()
}

/// Notes a call, and says how often it has been repeated since the last new one.
///
/// A new call starts every count again, since reading the same thing after each change is progress.
fn count(repeats: &mut Vec<((String, Value), usize)>, call: &ToolCall) -> usize {
    let arguments = call::parsed(&call.arguments).unwrap_or_else(|_| call.arguments.clone());
    let key = (call.name.clone(), arguments);
    if let Some((_, count)) = repeats.iter_mut().find(|(known, _)| *known == key) {
        *count += 1;
        return *count;
    }
    repeats.iter_mut().for_each(|(_, count)| *count = 0);
    repeats.push((key, 0));
    0
}

#[derive(serde::Deserialize)]
struct Search {
    /// What you want to do, in a few words
    #[serde(rename = "query")]
    _query: String,
}

/// The tools that the model is shown.
struct Offer {
    provider: Provider,
    /// With no more tools than this, all are shown.
    max_tools: usize,
    /// Otherwise these are, of which the last were found most recently.
    names: Vec<String>,
    /// Only its definition is used.
    search: Item,
}

impl Offer {
    async fn new(toolbox: &Toolbox, provider: Provider, request: &str) -> Result<Self, Error> {
        let (all, max_tools) = (toolbox.inventory(), toolbox.max_tools);
        let max_tools = max_tools.min(provider.max_tools() - 1);
        let mut names = Vec::new();
        if all.items().len() > max_tools {
            let found = all.search(request, max_tools).await?;
            names.extend(found.iter().map(|item| item.name.clone()));
        }
        let mut name = "search_tools".to_owned();
        while all.item(&name).is_some() {
            name.push('_');
        }
        let tool = Tool::function(&name, |_: Search, _| async { Ok(()) })
            .with_input_schema(mcp_bindgen::json!({ "type": "object", "properties": { "query": { "type": "string" } }, "required": ["query"] }))
            .with_description(
            "Finds more tools, which you can then call. Use it when none of your tools fits a step of the task.",
        );
        Ok(Self {
            provider,
            max_tools,
            names,
            search: Item::new(name, tool),
        })
    }

    fn tools(&self, all: &Inventory) -> Vec<Value> {
        if all.items().len() <= self.max_tools {
            return self
                .provider
                .tools(all.items().iter().map(Item::definition));
        }
        let found = self.names.iter().filter_map(|name| all.item(name));
        let items = [&self.search].into_iter().chain(found);
        self.provider.tools(items.map(Item::definition))
    }

    fn is_search(&self, all: &Inventory, name: &str) -> bool {
        name == self.search.name && all.items().len() > self.max_tools
    }

    async fn search(&mut self, all: &Inventory, given: &Value) -> Result<Reply, Error> {
        let arguments = call::checked(&self.search, given)?;
        let query = arguments["query"].as_str().unwrap_or_default();
        let mut text = String::new();
        for item in all.search(query, FOUND_PER_SEARCH).await? {
            self.names.retain(|name| *name != item.name);
            self.names.push(item.name.clone());
            let about = item.definition().description.trim().lines().next();
            let (name, about) = (self.provider.name(&item.name), about.unwrap_or_default());
            text += &format!("\n{name}: {}", excerpt(about));
        }
        let most = self.max_tools.max(MAX_OFFERED);
        self.names.drain(..self.names.len().saturating_sub(most));
        Ok(Reply::from_text(match text.is_empty() {
            true => "No tool was found. Try other words.".into(),
            false => format!("You can now call these tools:{text}"),
        }))
    }
}
