//! What a declaration, a config entry or a program says about a server.
//!
//! `keys` has the one table of keys. The macro and the config reader both give it values as JSON,
//! and the runtime acts on the [`ServerSpec`] that comes out.

mod checks;
mod choices;
mod forms;
mod keys;
mod setting;
mod table;
mod template;
mod written;

pub use choices::{Auth, Capability, Era, Grant, Transport, Verify};
pub use forms::parse_duration;
pub use keys::{OAuthSpec, ServerSpec};
pub use setting::Setting;
pub use table::{Key, Scope, SpecBuilder, nearest, unknown_key};
pub use template::{Reference, Text};
pub use written::{Fault, Source, folded};
