//! Every link in the process, so that all can be closed.

use std::sync::{Arc, Mutex, Weak};

use futures::future::join_all;

use super::link::Link;
use crate::background::lock;

static LINKS: Mutex<Vec<Weak<Link>>> = Mutex::new(Vec::new());

pub(super) fn add(link: &Arc<Link>) {
    let mut links = lock(&LINKS);
    // Sweeping only when the list would have to grow keeps the cost constant for each link.
    if links.len() == links.capacity() {
        links.retain(|link| link.strong_count() > 0);
        let live = links.len();
        links.reserve(live);
    }
    links.push(Arc::downgrade(link));
}

/// Closes every connection, as [`Connection::close`](crate::Connection::close) does one.
///
/// Calls in flight finish first, and servers get the chance to exit cleanly. A program need not
/// call this to exit, or to be rid of its children.
pub async fn shutdown() {
    let links: Vec<_> = lock(&LINKS).iter().filter_map(Weak::upgrade).collect();
    join_all(links.iter().map(Link::close)).await;
}
