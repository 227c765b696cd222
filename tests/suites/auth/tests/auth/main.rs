//! Config files and OAuth, against real servers and processes.

mod config_entries;
mod config_files;
mod config_limits;
mod config_search;
mod extensions;
mod issuers;
mod login;
mod logout;
mod providers;
mod refresh;
mod store;
mod support;
// Elsewhere the real browser would open, whatever `BROWSER` says.
#[cfg(target_os = "linux")]
mod terminal;
