//! The command, run as a process on temporary projects, against real servers.

mod building;
mod call;
mod config;
mod declared;
mod discovery;
mod drift;
mod ensure;
mod generate;
mod hosts;
mod interface;
mod learning;
mod project;
mod proposals;
mod recipes;
mod replay;
mod shell;
mod sync;
mod texts;
mod writing;
