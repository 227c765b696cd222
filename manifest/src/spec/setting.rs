//! What the type of a key's value must be able to do.

use std::collections::BTreeMap;
use std::time::Duration;

use super::choices::{Auth, Capability, Era, Grant, Transport, Verify};
use super::template::Text;
use crate::text::{Entry, Fails};

/// The value of a key.
pub trait Setting: Sized {
    /// Takes what a stronger source says: a declaration over a config file, a program over both.
    fn overlay(&mut self, over: Self) {
        *self = over;
    }

    /// Adds each part of it that may name a variable.
    fn texts<'a>(&'a self, _found: &mut Vec<&'a Text>) {}
}

impl Setting for bool {}
impl Setting for u32 {}
impl Setting for usize {}
impl Setting for String {}
impl Setting for Duration {}
impl Setting for Auth {}
impl Setting for Era {}
impl Setting for Fails {}
impl Setting for Grant {}
impl Setting for Transport {}
impl Setting for Verify {}
impl Setting for Vec<Capability> {}

impl Setting for Text {
    fn texts<'a>(&'a self, found: &mut Vec<&'a Text>) {
        found.push(self);
    }
}

impl Setting for Vec<Text> {
    fn texts<'a>(&'a self, found: &mut Vec<&'a Text>) {
        found.extend(self);
    }
}

impl Setting for Vec<String> {
    fn overlay(&mut self, over: Self) {
        self.extend(over);
    }
}

/// Of two pairs with one name, the later counts.
impl<Name: Setting> Setting for Vec<(Name, Text)> {
    fn overlay(&mut self, over: Self) {
        self.extend(over);
    }

    fn texts<'a>(&'a self, found: &mut Vec<&'a Text>) {
        for (name, value) in self {
            name.texts(found);
            found.push(value);
        }
    }
}

/// The stronger source wins for each tool that it names.
impl Setting for BTreeMap<String, Entry> {
    fn overlay(&mut self, over: Self) {
        self.extend(over);
    }
}

impl<T: Setting> Setting for Option<T> {
    fn overlay(&mut self, over: Self) {
        match (self, over) {
            (Some(ours), Some(theirs)) => ours.overlay(theirs),
            (ours @ None, theirs) => *ours = theirs,
            (Some(_), None) => {}
        }
    }

    fn texts<'a>(&'a self, found: &mut Vec<&'a Text>) {
        self.iter().for_each(|value| value.texts(found));
    }
}
