//! The verbs `serve`, `search`, `probe` and `add`.

use crate::command::{Context, Status};
use crate::error::Result;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Verb {}

impl Verb {
    pub(crate) async fn run(self, _context: &Context) -> Result<Status> {
        match self {}
    }
}
