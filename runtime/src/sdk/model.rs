//! Conversions between the runtime's results and those of `rmcp::model`.

use std::convert::Infallible;

use mcp_bindgen_manifest::rmcp_model::{from_model, to_model};
use rmcp::model;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{ConversionError, Error, ErrorKind, PromptResult, Reply, Resource, ResourceContents};

fn result_to_model<T: Serialize + DeserializeOwned>(reply: &Reply) -> Result<T, ConversionError> {
    // Unlike `serde_json`, this refuses an integer that a `Value` would round.
    let result = crate::reply::dynamic::decode(reply.as_json());
    to_model(result.map_err(ConversionError::new)?)
}

impl TryFrom<Reply> for model::CallToolResult {
    type Error = ConversionError;

    #[inline]
    fn try_from(reply: Reply) -> Result<Self, ConversionError> {
        result_to_model(&reply)
    }
}

impl From<model::CallToolResult> for Reply {
    #[inline]
    fn from(result: model::CallToolResult) -> Self {
        Self::from_json(from_model(&result))
    }
}

impl TryFrom<PromptResult> for model::GetPromptResult {
    type Error = ConversionError;

    #[inline]
    fn try_from(prompt: PromptResult) -> Result<Self, ConversionError> {
        result_to_model(&prompt.reply)
    }
}

impl TryFrom<model::GetPromptResult> for PromptResult {
    type Error = Error;

    #[inline]
    fn try_from(result: model::GetPromptResult) -> Result<Self, Error> {
        Self::from_reply(&Reply::from_json(from_model(&result)))
    }
}

impl TryFrom<ResourceContents> for model::ReadResourceResult {
    type Error = ConversionError;

    #[inline]
    fn try_from(contents: ResourceContents) -> Result<Self, ConversionError> {
        result_to_model(&contents.reply)
    }
}

impl TryFrom<model::ReadResourceResult> for ResourceContents {
    type Error = Error;

    #[inline]
    fn try_from(result: model::ReadResourceResult) -> Result<Self, Error> {
        Self::from_reply(&Reply::from_json(from_model(&result)))
    }
}

impl TryFrom<Resource> for model::Resource {
    type Error = ConversionError;

    #[inline]
    fn try_from(resource: Resource) -> Result<Self, ConversionError> {
        to_model(resource.as_json().clone().into())
    }
}

impl From<model::Resource> for Resource {
    #[inline]
    fn from(resource: model::Resource) -> Self {
        Self::from_json(from_model(&resource)).expect("it has a URI")
    }
}

impl From<ConversionError> for Error {
    fn from(error: ConversionError) -> Self {
        Self::new(ErrorKind::Decode, error.to_string())
    }
}

/// So that `try_into()?` is right in both directions.
impl From<Infallible> for Error {
    fn from(never: Infallible) -> Self {
        match never {}
    }
}
