//! The registry, the gateway and their verbs, against real child processes and loopback sockets.

mod add;
mod addressing;
mod compatibility;
mod derived;
mod directory;
mod exposure;
mod finding;
mod guards;
mod isolation;
mod loops;
mod management;
mod modern;
mod mounting;
mod offers;
mod operating;
mod passing;
mod questions;
mod registry;
mod rights;
mod running;
mod search;
mod serve;
mod stdio;
mod support;
mod toolbox;
mod toolbox_run;
