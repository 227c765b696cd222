//! What a release promises of generated code: its names, and its text as golden files.

#[allow(unreachable_pub)]
mod generated_names;
mod golden;
