//! Which module of a crate imports which, read from its source.

mod cycles;
mod source;

pub use cycles::cycles;
pub use source::{Crate, Import};
