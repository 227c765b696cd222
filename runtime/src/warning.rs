//! Warnings that a developer must see even in a program that has no log.

pub(crate) fn warn(warning: &str) {
    match tracing::enabled!(tracing::Level::WARN) {
        true => tracing::warn!("{warning}"),
        false => eprintln!("mcp-bindgen: {warning}"),
    }
}
