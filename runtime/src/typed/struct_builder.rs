//! What is inside the builder of a generated struct.
//!
//! A server can have thousands of fields, so a setter must cost rustc little: its body is one call,
//! and its signature is no longer for a struct with many required fields.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::arg::{Arg, ListArg};
use super::draft::{Set, Unset};
use super::order::KeyOrder;

/// Says for each of eight required fields whether it is set.
///
/// `Is3` is the fourth of them, and `With3` is the same flags with that one set.
#[allow(missing_docs)]
#[rustfmt::skip]
pub trait Flags {
    type Is0; type Is1; type Is2; type Is3; type Is4; type Is5; type Is6; type Is7;
    type With0; type With1; type With2; type With3; type With4; type With5; type With6; type With7;
}

impl<A, B, C, D, E, F, G, H> Flags for (A, B, C, D, E, F, G, H) {
    type Is0 = A;
    type Is1 = B;
    type Is2 = C;
    type Is3 = D;
    type Is4 = E;
    type Is5 = F;
    type Is6 = G;
    type Is7 = H;
    type With0 = (Set, B, C, D, E, F, G, H);
    type With1 = (A, Set, C, D, E, F, G, H);
    type With2 = (A, B, Set, D, E, F, G, H);
    type With3 = (A, B, C, Set, E, F, G, H);
    type With4 = (A, B, C, D, Set, F, G, H);
    type With5 = (A, B, C, D, E, Set, G, H);
    type With6 = (A, B, C, D, E, F, Set, H);
    type With7 = (A, B, C, D, E, F, G, Set);
}

/// The [`Flags`] of a new builder.
pub type NoneSet = (Unset, Unset, Unset, Unset, Unset, Unset, Unset, Unset);

/// The type of a field.
pub trait FieldValue: Clone + Send + Sync + 'static {}

impl<T: Clone + Send + Sync + 'static> FieldValue for T {}

/// Compiles if the type can stand for one of a declaration's `formats`.
pub fn check_format<T: FieldValue + fmt::Debug + PartialEq + Serialize + DeserializeOwned>() {}

type Stored = Arc<dyn Any + Send + Sync>;

/// The fields that are set so far. `S` is a tuple of [`Flags`].
pub struct Fields<S>(Values, PhantomData<fn() -> S>);

#[derive(Clone, Default)]
struct Values {
    /// `None` is null.
    named: BTreeMap<&'static str, Option<Stored>>,
    others: BTreeMap<String, Stored>,
    order: KeyOrder,
}

impl<S> Fields<S> {
    /// One with no field set.
    #[allow(clippy::new_without_default, reason = "only generated code calls it")]
    pub fn new() -> Self {
        Self(Values::default(), PhantomData)
    }

    fn store<Next>(mut self, key: &'static str, value: Option<Stored>) -> Fields<Next> {
        self.0.named.insert(key, value);
        Fields(self.0, PhantomData)
    }

    /// Sets a field to a value of its own type.
    pub fn put<Next>(mut self, key: &'static str, value: impl FieldValue) -> Fields<Next> {
        self.0.order.push(key);
        self.store(key, Some(Arc::new(value)))
    }

    /// Sets a field to what the value converts to.
    pub fn set<T: FieldValue, Next>(self, key: &'static str, value: impl Arg<T>) -> Fields<Next> {
        self.set_list::<T, (), Next>(key, value)
    }

    /// The same, for a list.
    pub fn set_list<T: FieldValue, How, Next>(
        mut self,
        key: &'static str,
        value: impl ListArg<T, How>,
    ) -> Fields<Next> {
        let value = self.0.order.convert(key, value);
        self.store(key, Some(Arc::new(value)))
    }

    /// Sets a field to null.
    pub fn null<Next>(mut self, key: &'static str) -> Fields<Next> {
        self.0.order.push(key);
        self.store(key, None)
    }

    /// Sets a field if there is a value.
    pub fn maybe_put(self, key: &'static str, value: Option<impl FieldValue>) -> Self {
        match value {
            Some(value) => self.put(key, value),
            None => self,
        }
    }

    /// Sets a field if the value converts to `Some`.
    pub fn maybe_set<T: FieldValue>(
        mut self,
        key: &'static str,
        value: impl Arg<Option<T>>,
    ) -> Self {
        match self.0.order.convert_some(key, value) {
            Some(value) => self.store(key, Some(Arc::new(value))),
            None => self,
        }
    }

    /// Adds a key that the schema does not name to an output.
    pub fn put_extra(mut self, key: impl Arg<String>, value: impl FieldValue) -> Self {
        self.0.others.insert(key.into_arg(), Arc::new(value));
        self
    }

    /// Adds such a key, with what the value converts to.
    pub fn set_extra<T: FieldValue>(mut self, key: impl Arg<String>, value: impl Arg<T>) -> Self {
        let (key, value) = self.0.order.convert_entry(key, value);
        self.0.others.insert(key, Arc::new(value));
        self
    }

    /// A field that `S` says is set.
    pub fn required<T: FieldValue>(&mut self, key: &'static str) -> T {
        self.optional(key).expect("`build` needs this field")
    }

    /// A field, unless it is null or was not set.
    pub fn optional<T: FieldValue>(&mut self, key: &'static str) -> Option<T> {
        self.nullable(key).flatten()
    }

    /// A field if it was set, which is `Some(None)` for null.
    pub fn nullable<T: FieldValue>(&mut self, key: &'static str) -> Option<Option<T>> {
        Some(self.0.named.remove(key)?.map(typed))
    }

    /// The keys that the schema does not name.
    pub fn rest<T: FieldValue>(&mut self) -> BTreeMap<String, T> {
        let others = std::mem::take(&mut self.0.others).into_iter();
        others.map(|(key, value)| (key, typed(value))).collect()
    }

    /// The order in which the keys were given.
    pub fn order(self) -> KeyOrder {
        self.0.order
    }
}

fn typed<T: FieldValue>(value: Stored) -> T {
    Arc::unwrap_or_clone(value.downcast().expect("a setter stores its field's type"))
}

impl<S> Clone for Fields<S> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<S> fmt::Debug for Fields<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.order.fmt(f)
    }
}
