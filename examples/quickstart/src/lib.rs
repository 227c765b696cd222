//! Typed calls to a small issue tracker.
