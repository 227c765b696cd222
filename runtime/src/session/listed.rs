//! What calls need to know of the server's tools.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use futures_util::future::{BoxFuture, Shared};

use crate::protocol::header::{self, HeaderArgument};
use crate::{Error, Request};

pub(crate) struct ListedTool {
    pub(super) header_arguments: Vec<HeaderArgument>,
    /// It can be called only as a task of revision 2025-11-25.
    pub(crate) needs_task: bool,
    #[cfg(feature = "validate")]
    pub(crate) validator: Option<crate::ArgumentValidator>,
}

impl ListedTool {
    /// The headers that repeat the request's arguments.
    pub(crate) fn headers_for(&self, request: &Request) -> Vec<(String, String)> {
        let header = |argument: &HeaderArgument| {
            let value = argument.value_in(request.arguments())?;
            Some((argument.header().into(), header::encode(&value).into()))
        };
        self.header_arguments.iter().filter_map(header).collect()
    }
}

#[derive(Default)]
pub(super) struct Listing {
    pub(super) tools: HashMap<String, Arc<ListedTool>>,
    /// The tools that no longer match the manifest, and how.
    pub(super) broken: HashMap<String, String>,
}

pub(super) type Outcome = Result<Arc<Listing>, Error>;

/// A listing that is under way or over. It runs in the background, and so outlives its first caller.
#[derive(Clone)]
pub(super) struct SharedListing {
    /// The handler's count of changes when it began.
    pub(super) generation: u64,
    pub(super) began: Instant,
    /// With the time when it ended.
    pub(super) outcome: Shared<BoxFuture<'static, (Outcome, Instant)>>,
}
