//! Conversions between the runtime's results and those of `rmcp::model`.

use std::convert::Infallible;

use mcp_bindgen_manifest::rmcp_model::{from_model, to_model};
use rmcp::model;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{ConversionError, Error, ErrorKind, PromptResult, Reply, ResourceContents};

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

/// For the results that keep the reply which they were read from.
macro_rules! conversions {
    ($($ours:ident <=> $theirs:ident),*) => {$(
        impl TryFrom<$ours> for model::$theirs {
            type Error = ConversionError;

            #[inline]
            fn try_from(ours: $ours) -> Result<Self, ConversionError> {
                result_to_model(&ours.reply)
            }
        }

        impl TryFrom<model::$theirs> for $ours {
            type Error = Error;

            #[inline]
            fn try_from(theirs: model::$theirs) -> Result<Self, Error> {
                Self::from_reply(&Reply::from_json(from_model(&theirs)))
            }
        }
    )*};
}

conversions!(PromptResult <=> GetPromptResult, ResourceContents <=> ReadResourceResult);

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
