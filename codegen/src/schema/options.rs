//! What a declaration says about types.

use crate::names::{self, Ladder, Style};

/// The keys of a declaration that shape its types. It holds no tokens, so threads can share it.
#[derive(Debug, Default)]
pub struct TypeOptions {
    /// In the order of the declaration's `formats`.
    pub(crate) formats: Vec<Format>,
    /// Whether an argument's pattern, lengths and bounds are checked.
    pub(crate) constraints: bool,
}

/// A string format that has a type of the user's.
#[derive(Debug)]
pub(crate) struct Format {
    /// As schemas have it, such as `date-time`.
    pub(crate) name: String,
    /// What generated names for it are made from, such as `DateTime`.
    pub(crate) stem: String,
}

impl TypeOptions {
    pub(crate) fn new(formats: Vec<String>, constraints: bool) -> Self {
        let ladders = formats.iter().map(|it| Ladder::new(it, Style::Type));
        let stems = names::allocate(&Vec::from_iter(ladders));
        let formats = formats.into_iter().zip(stems);
        let formats = formats.map(|(name, stem)| Format { name, stem });
        Self {
            formats: formats.collect(),
            constraints,
        }
    }
}

impl Format {
    /// The public name of the type that setters convert to.
    pub(crate) fn argument_name(&self) -> String {
        format!("{}Arg", self.stem)
    }
}

/// A trait that a declaration's `derive` can ask for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Derive {
    Copy,
    Default,
    Eq,
    Hash,
    PartialOrd,
    Ord,
}

impl Derive {
    /// The trait of this name, and those that it needs. `None` if it cannot be derived.
    pub(crate) fn named(name: &str) -> Option<&'static [Self]> {
        Some(match name {
            "Copy" => &[Self::Copy],
            "Default" => &[Self::Default],
            "Eq" => &[Self::Eq],
            "Hash" => &[Self::Hash],
            "PartialOrd" => &[Self::PartialOrd],
            "Ord" => &[Self::Eq, Self::PartialOrd, Self::Ord],
            // Every type has these.
            "Clone" | "Debug" | "PartialEq" | "Serialize" | "Deserialize" => &[],
            _ => return None,
        })
    }

    pub(crate) fn name(self) -> String {
        format!("{self:?}")
    }
}
