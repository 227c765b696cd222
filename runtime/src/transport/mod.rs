//! The ways to carry messages to a server and back.

mod context;
#[cfg(feature = "http")]
pub(crate) mod http;
#[cfg(feature = "http")]
mod http_client;
mod logins;
#[cfg(feature = "oauth")]
pub(crate) mod oauth;
#[cfg(feature = "stdio")]
mod stdio;

use std::sync::Arc;

pub(crate) use context::TransportContext;
pub(crate) use logins::Logins;

use crate::channel::{Channel, Exchange};
use crate::server::{Target, refuse_sharing};
use crate::{Error, ErrorKind};

/// Opens a channel to `target`. What comes back on it goes to `exchange`.
pub(crate) async fn open(
    target: &Target,
    context: &Arc<TransportContext>,
    exchange: Arc<Exchange>,
) -> Result<Channel, Error> {
    if context.user.is_some() {
        refuse_sharing(target, &context.server().spec)?;
    }
    let unusable = |message: &str| Err(Error::new(ErrorKind::Config, message));
    match target {
        #[cfg(feature = "stdio")]
        Target::Command(program) => stdio::open(program, context, exchange),
        #[cfg(not(feature = "stdio"))]
        Target::Command(_) => unusable("a command needs the `stdio` feature of mcp-bindgen"),
        #[cfg(feature = "http")]
        Target::Http(url) => http::streamable::open(url, context, exchange),
        #[cfg(feature = "http")]
        Target::Sse(url) => http::sse::open(url, context, exchange).await,
        #[cfg(not(feature = "http"))]
        Target::Http(_) | Target::Sse(_) => {
            unusable("a URL needs the `http` feature of mcp-bindgen")
        }
        Target::Custom(open) => open(exchange).await,
        Target::Config(_) => unusable("a config file needs the `config` feature of mcp-bindgen"),
        Target::Unusable(reason) => unusable(reason),
    }
}
