//! The requests that a [`Connection`] makes.

use std::borrow::Cow;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Connection;
use crate::call::ToolSpec;
use crate::protocol::{Arguments, List, encode, meta};
use crate::request::CALL_TOOL;
use crate::results::entries;
use crate::service::CallPlan;
use crate::{
    Call, Completion, CompletionTarget, Error, Prompt, PromptResult, Reply, Request, Resource,
    ResourceContents, ResourceTemplate, Tool,
};

impl Connection {
    pub(crate) fn call_declared<T: DeserializeOwned + Send + 'static>(
        &self,
        tool: ToolSpec,
        arguments: Arguments,
    ) -> Call<T> {
        Call::typed(self.handle.clone(), tool, arguments)
    }

    /// Calls a tool by name. `arguments` must serialise to an object, or to null for none.
    pub fn call(&self, tool: impl Into<String>, arguments: impl Serialize) -> Call<Reply> {
        let name = Some(tool.into().into());
        let arguments = object("arguments", encode(&arguments));
        self.send(arguments, |it| Request::new(CALL_TOOL.into(), name, it))
    }

    /// Asks the server for its tools.
    ///
    /// # Errors
    ///
    /// If the server cannot be reached, or does not give its whole list in time.
    pub async fn tools(&self) -> Result<Vec<Tool>, Error> {
        let list = self.list(List::TOOLS);
        let list = list.change(|call| call.options.allows_for_connecting = true);
        (list.read_as(|list| entries(list, List::TOOLS.key, Tool::from_json))).await
    }

    /// Lists the server's resources. A server that has none gives an empty list.
    pub fn resources(&self) -> Call<Vec<Resource>> {
        let list = self.list(List::RESOURCES);
        list.read_as(|list| entries(list, List::RESOURCES.key, Resource::from_json))
    }

    /// Lists the templates of the resources that take parameters.
    pub fn resource_templates(&self) -> Call<Vec<ResourceTemplate>> {
        let list = self.list(List::RESOURCE_TEMPLATES);
        list.read_as(|it| {
            entries(
                it,
                List::RESOURCE_TEMPLATES.key,
                ResourceTemplate::from_json,
            )
        })
    }

    /// Reads the resource at `uri`.
    pub fn read_resource(&self, uri: impl Into<String>) -> Call<ResourceContents> {
        let uri = Some(uri.into().into());
        let call = self.send(Ok(Map::new()), |none| {
            Request::new("resources/read".into(), uri, none)
        });
        call.read_as(ResourceContents::from_reply)
    }

    /// Lists the server's prompts.
    pub fn prompts(&self) -> Call<Vec<Prompt>> {
        let list = self.list(List::PROMPTS);
        list.read_as(|list| entries(list, List::PROMPTS.key, Prompt::from_json))
    }

    /// Gets a prompt with its arguments filled in.
    ///
    /// `arguments` must serialise to an object, or to null for none. A prompt takes only text, so
    /// any other value is sent as its JSON, and a null is left out.
    pub fn prompt(&self, name: impl Into<String>, arguments: impl Serialize) -> Call<PromptResult> {
        let name = Some(name.into().into());
        let arguments = object("arguments", encode(&arguments));
        let call = self.send(arguments, |mut arguments| {
            arguments.retain(|_, value| !value.is_null());
            for value in arguments.values_mut().filter(|value| !value.is_string()) {
                *value = value.to_string().into();
            }
            Request::new("prompts/get".into(), name, arguments)
        });
        call.read_as(PromptResult::from_reply)
    }

    /// Asks for values that `argument` of a prompt or a template could have, given what is `typed`.
    pub fn complete(
        &self,
        target: CompletionTarget,
        argument: &str,
        typed: &str,
    ) -> Call<Completion> {
        let call = self.request("completion/complete", target.into_params(argument, typed));
        call.read_as(Completion::from_reply)
    }

    /// Sends a request of any method, and gives its result, which [`Reply::as_json`] has whole.
    ///
    /// `params` must serialise to an object, or to null for none. The keys of its `_meta` that the
    /// connection sets itself are replaced.
    pub fn request(&self, method: impl Into<String>, params: impl Serialize) -> Call<Reply> {
        let params = object("parameters", encode(&params));
        self.send(params, |params| any_request(method.into(), params))
    }

    /// The same as [`request`](Self::request), for parameters that are JSON already. They are not
    /// copied.
    pub fn request_json(
        &self,
        method: impl Into<String>,
        params: Map<String, Value>,
    ) -> Call<Reply> {
        self.send(Ok(params), |params| any_request(method.into(), params))
    }

    fn list(&self, list: List) -> Call<Reply> {
        let call = self.send(Ok(Map::new()), |none| {
            Request::new(list.method.into(), None, none)
        });
        call.change(|call| call.options.list = Some(list))
    }

    /// A call of the request that is made from `fields`, or else one that reports their fault.
    fn send(
        &self,
        fields: Result<Map<String, Value>, String>,
        request: impl FnOnce(Map<String, Value>) -> Request,
    ) -> Call<Reply> {
        let (fields, mistake) = match fields {
            Ok(fields) => (fields, None),
            Err(mistake) => (Map::new(), Some(mistake)),
        };
        let mut call = CallPlan::new(self.handle.clone(), request(fields));
        if let Some(mistake) = mistake {
            call.refuse(mistake);
        }
        Call::untyped(call)
    }
}

pub(crate) fn any_request(method: String, params: Map<String, Value>) -> Request {
    let mut request = Request::from_params(Cow::Owned(method), params);
    let ours = [
        meta::PROTOCOL_VERSION,
        meta::CLIENT_INFO,
        meta::CLIENT_CAPABILITIES,
    ];
    request.meta_mut().retain(|key, _| !ours.contains(&&**key));
    request
}

pub(crate) fn object(
    what: &str,
    json: serde_json::Result<Value>,
) -> Result<Map<String, Value>, String> {
    match json {
        Ok(Value::Object(fields)) => Ok(fields),
        Ok(Value::Null) => Ok(Map::new()),
        Ok(_) => Err(format!("the {what} must be a JSON object")),
        Err(error) => Err(format!("the {what} cannot be sent: {error}")),
    }
}
