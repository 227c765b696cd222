//! The start of a tool's description, for a line of a list.

/// How much of a description fits beside a name.
const SUMMARY_CHARS: usize = 72;

pub(super) fn summary(description: Option<&str>) -> String {
    let mut line = description
        .unwrap_or_default()
        .trim()
        .lines()
        .next()
        .unwrap_or_default()
        .chars();
    let start: String = line.by_ref().take(SUMMARY_CHARS).collect();
    start + if line.next().is_some() { "…" } else { "" }
}
