//! What generated bindings are made of.

pub(crate) mod public {}
pub(crate) mod private {}
