use std::fmt::{self, Write};

use serde::Serialize;
use serde_json::Value;

/// How many characters of a value a one-line description shows.
const EXCERPT: usize = 60;

/// How many the alternate form shows. Only a whole schema is likely to have more.
const LONG_EXCERPT: usize = 1000;

/// What a change means to a program that was built against the older manifest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// Only text for people and models differs.
    Wording,
    /// The program goes on working.
    Compatible,
    /// A call that worked may now be refused, fail to decode, or be repeated unsafely.
    Breaking,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Wording => "wording",
            Self::Compatible => "compatible",
            Self::Breaking => "breaking",
        })
    }
}

/// How much of a tool's shape a change touches, which bounds what it can do to generated code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Reach {
    /// Only what is said of values: text, hints, defaults and limits.
    Values,
    /// It adds a tool, a member or an enum value, and leaves the others as they were.
    Addition,
    /// It removes something, or gives it another type.
    Types,
}

/// One difference between two manifests.
///
/// It displays as one line, without the tool's name or the verdict, that is safe to print. Long
/// values are cut short, less so with `{:#}`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Change {
    pub(super) tool: Option<String>,
    pub(super) path: String,
    pub(super) summary: String,
    pub(super) before: Option<Value>,
    pub(super) after: Option<Value>,
    pub(super) verdict: Verdict,
    #[serde(skip)]
    pub(super) reach: Reach,
}

impl Change {
    /// For a change that breaks a program only because of what its declaration says.
    #[doc(hidden)]
    pub fn set_breaking(&mut self) {
        self.verdict = Verdict::Breaking;
    }

    /// The tool that changed; `None` for the server's identity and instructions.
    pub fn tool(&self) -> Option<&str> {
        self.tool.as_deref()
    }

    /// Where, such as `input.state` or `output.items[].id`; empty for a whole tool.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What happened there, in a few words.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// What was there, if anything.
    pub fn before(&self) -> Option<&Value> {
        self.before.as_ref()
    }

    /// What is there now, if anything.
    pub fn after(&self) -> Option<&Value> {
        self.after.as_ref()
    }

    /// What it means to a running program.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// How much of the tool's shape it touches.
    #[doc(hidden)]
    pub fn reach(&self) -> Reach {
        self.reach
    }

    /// Whether the verdict is [`Verdict::Breaking`].
    pub fn is_breaking(&self) -> bool {
        self.verdict == Verdict::Breaking
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = [&self.before, &self.after].map(|value| value.as_ref().map(Value::to_string));
        let limit = if f.alternate() { LONG_EXCERPT } else { EXCERPT };
        let line = match (&values, self.path.as_str()) {
            (_, "") => self.summary.clone(),
            ([None, None], path) => format!("{path}: {}", self.summary),
            ([Some(only), None] | [None, Some(only)], path) => {
                format!("{path}: {} ({})", self.summary, excerpt(only, 0, limit))
            }
            ([Some(before), Some(after)], path) => {
                // Two long descriptions often differ only near their ends.
                let pairs = before.chars().zip(after.chars());
                let shared = pairs.take_while(|(a, b)| a == b).count();
                let skip = if shared < limit * 2 / 3 {
                    0
                } else {
                    shared - limit / 3
                };
                let (before, after) = (excerpt(before, skip, limit), excerpt(after, skip, limit));
                format!("{path}: {} ({before} -> {after})", self.summary)
            }
        };
        line.chars().try_for_each(|c| match c {
            '"' | '\'' | '\\' => f.write_char(c),
            _ => write!(f, "{}", c.escape_debug()),
        })
    }
}

fn excerpt(text: &str, skip: usize, limit: usize) -> String {
    let mut rest = text.chars().skip(skip);
    let shown: String = rest.by_ref().take(limit).collect();
    let mark = |cut| if cut { "…" } else { "" };
    format!("{}{shown}{}", mark(skip > 0), mark(rest.next().is_some()))
}
