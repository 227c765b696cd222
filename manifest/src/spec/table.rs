//! What a table of keys expands to.

use serde_json::Value;

use super::written::{Fault, Faults, Source, Written};

/// The servers for which a key means something.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scope {
    /// It says where the server is, and rules out the others that do.
    Address,
    /// Those with a `url`.
    Http,
    /// Those with a `command`.
    Stdio,
    /// All of them.
    Any,
}

/// One row of a table, which sets a field of `T`.
#[derive(Debug)]
pub struct Key<T> {
    /// As a declaration spells it.
    pub name: &'static str,
    /// The servers that it is for.
    pub scope: Scope,
    /// What the manual says of it.
    pub meaning: &'static str,
    /// A value, as a declaration writes it.
    pub example: &'static str,
    pub(super) set: fn(&mut T, &Written<'_>) -> Result<(), Faults>,
}

impl<T> Key<T> {
    /// Sets the field from `json`. `spelling` is the key as it was written, for the faults.
    pub fn read(
        &self,
        spec: &mut T,
        spelling: &str,
        json: &Value,
        source: &Source,
    ) -> Result<(), Vec<Fault>> {
        match source.is_unset(json) {
            true => Ok(()),
            false => (self.set)(spec, &Written::new(spelling, json, source)),
        }
    }
}

/// Reads a value that is itself a table of keys.
pub(super) fn section<T: Default>(keys: &[Key<T>], written: &Written<'_>) -> Result<T, Faults> {
    let first = &keys[0];
    let expected = format!("options, as in `{{ {} = \"…\" }}`", first.name);
    let (mut spec, mut faults) = (T::default(), Faults::new());
    for (name, member) in written.members(&expected)? {
        let source = written.source;
        match keys.iter().find(|key| source.spells(name, key.name)) {
            _ if source.is_unset(member.json) => {}
            Some(key) => {
                let outcome = (key.set)(&mut spec, &member.of_key(name));
                faults.extend(outcome.err().into_iter().flatten());
            }
            None if source.is_file() => {}
            None => {
                let names = Vec::from_iter(keys.iter().map(|key| key.name));
                faults.push(member.fault_in_name(unknown_key(name, &names)));
            }
        }
    }
    faults.is_empty().then_some(spec).ok_or(faults)
}

/// The message for a key that is none of `known`.
pub fn unknown_key(name: &str, known: &[&str]) -> String {
    let remedy = match nearest(name, known.iter().copied()) {
        Some((near, likeness)) if likeness > 0.65 => format!("did you mean `{near}`?"),
        _ => format!("the keys are `{}`", known.join("`, `")),
    };
    format!("unknown key `{name}`; {remedy}")
}

/// The candidate that is most like `typed`, and how alike they are, from 0 to 1.
pub fn nearest<'a>(
    typed: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<(&'a str, f64)> {
    let typed = typed.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let edits = strsim::normalized_damerau_levenshtein(&typed, &name);
        f64::midpoint(edits, strsim::jaro_winkler(&typed, &name))
    };
    let scored = candidates.into_iter().map(|name| (name, likeness(name)));
    scored.max_by(|a, b| a.1.total_cmp(&b.1))
}

/// How generated code sets keys: it has a method for each, which reads the value as the macro did.
#[derive(Debug, Default)]
pub struct SpecBuilder<T> {
    pub(super) spec: T,
    pub(super) faults: Faults,
}

impl<T> SpecBuilder<T> {
    /// The spec. A fault means that another version generated the code, or that it was edited.
    pub fn finish(mut self) -> Result<T, Fault> {
        self.faults.pop().map_or(Ok(self.spec), Err)
    }
}

impl<T> From<T> for SpecBuilder<T> {
    fn from(spec: T) -> Self {
        let faults = Faults::new();
        Self { spec, faults }
    }
}

/// Makes a struct with a field for each row, and all that works on every field.
macro_rules! keys {
    (
        $(#[$meta:meta])*
        $spec:ident {$(
            #[doc = $meaning:literal]
            $name:ident: $type:ty = $read:expr, $scope:ident, $example:literal
            $(, default $default:expr)?;
        )*}
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Default, PartialEq)]
        #[allow(rustdoc::broken_intra_doc_links, reason = "they lead to pages of the manual")]
        pub struct $spec {
            $(#[doc = $meaning] pub $name: Option<$type>,)*
        }

        impl $spec {
            /// Its keys, in the order of the manual.
            pub const KEYS: &[$crate::spec::table::Key<Self>] = &[$($crate::spec::table::Key {
                name: stringify!($name),
                scope: $crate::spec::table::Scope::$scope,
                meaning: $meaning.trim_ascii(),
                example: $example,
                set: |spec, written| {
                    let read: $crate::spec::written::Reader<$type> = $read;
                    read(written).map(|value| spec.$name = Some(value))
                },
            }),*];

            $($(
                /// The key's value, or its default.
                #[inline]
                pub fn $name(&self) -> $type {
                    self.$name.unwrap_or($default)
                }
            )?)*
        }

        impl $crate::spec::setting::Setting for $spec {
            fn overlay(&mut self, mut over: Self) {
                self.make_way_for(&mut over);
                $(self.$name.overlay(over.$name);)*
            }

            fn texts<'a>(&'a self, found: &mut Vec<&'a $crate::spec::template::Text>) {
                $(self.$name.texts(found);)*
            }
        }

        impl $crate::spec::table::SpecBuilder<$spec> {$(
            /// Sets the key of this name.
            pub fn $name(mut self, json: ::serde_json::Value) -> Self {
                use $crate::spec::written::{Reader, Source, Written};

                let read: Reader<$type> = $read;
                match read(&Written::new(stringify!($name), &json, &Source::declaration())) {
                    Ok(value) => self.spec.$name = Some(value),
                    Err(faults) => self.faults = faults,
                }
                self
            }
        )*}
    };
}

pub(super) use keys;
