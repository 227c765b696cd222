//! A caller's sessions with the mounted servers, and what arrives on them between calls.

mod sessions;
mod subscription;

pub(super) use sessions::{Isolation, Notification, Upstream, Upstreams};
pub(super) use subscription::{received, subscribe};
