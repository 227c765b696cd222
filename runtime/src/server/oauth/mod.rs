//! A server's OAuth settings.

mod extensions;
mod settings;
mod store;

pub(crate) use settings::{Browser, IdentityCallback, LoginOptions};
pub use settings::{OAuth, ResourceIndicator};
pub use store::TokenStore;
