//! Tools with which an agent adds and removes servers, within what the operator allows.

mod management;
mod manager;
mod request;
mod store;
mod tools;

pub(crate) use management::GROUP;
pub use management::Management;
pub(crate) use tools::start;
