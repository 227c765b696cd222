//! Finds the name that a misspelt one was meant to be.

/// Comparing names takes time by the square of their length.
const COMPARED_CHARS: usize = 128;

/// Such as ` (the nearest is "add")`, or nothing if no name is known.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let scored = known.into_iter().map(|it| (likeness(name, it), it));
    let best = scored.min_by(|a, b| b.0.total_cmp(&a.0));
    best.map_or_else(String::new, |(_, it)| format!(" (the nearest is {it:?})"))
}

/// From 0 to 1, which two names have if they differ only in case and separators.
pub(crate) fn likeness(one: &str, other: &str) -> f64 {
    let [one, other] = [one, other].map(|name| {
        let letters = name.chars().filter(|c| !matches!(c, '_' | '-' | ' '));
        String::from_iter(letters.take(COMPARED_CHARS)).to_lowercase()
    });
    strsim::normalized_damerau_levenshtein(&one, &other)
}
