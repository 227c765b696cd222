//! Takes a client's request to the server that it names, and the answer back in the client's terms.

pub(super) mod compact;
pub(super) mod errors;
pub(super) mod forward;
mod grants;
pub(super) mod lists;
pub(super) mod loops;
pub(super) mod outlet;
pub(super) mod questions;
pub(super) mod raw;
pub(super) mod request;
pub(super) mod schemas;
pub(super) mod shape;
pub(super) mod source;
pub(super) mod task_ids;
pub(super) mod typed;
pub(super) mod uris;
pub(super) mod view;
