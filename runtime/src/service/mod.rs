//! From a request of any method to its complete result.
//!
//! From the outside in: [`run`](mod@run) keeps the deadline, [`interceptors`] runs the user's code,
//! [`send`] takes a session and has [`rounds`] and [`tasks`] see an interim result through, and
//! [`attempts`] repeats what is safe.

mod answered;
mod attempts;
mod interceptors;
mod rounds;
mod run;
mod send;
mod span;
mod state;
mod tasks;

pub(crate) use answered::Answered;
pub(crate) use run::{CallPlan, run};
pub(crate) use send::open_session;
