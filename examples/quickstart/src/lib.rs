//! The server that the quickstart talks to. A program of yours needs nothing from here.

mod server;

pub use server::serve;
