//! Who a caller is, what it may see and call, and the record of what it did.

pub(super) mod audit;
mod audit_file;
pub(super) mod call;
pub(super) mod caller;
mod locked;
pub(super) mod metrics;
pub(super) mod mistakes;
mod offer;
mod rules;
pub(super) mod sessions;
pub(super) mod settings;
pub(super) mod waiting;
