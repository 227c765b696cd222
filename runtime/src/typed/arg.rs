//! What a setter takes.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use serde_json::{Map, Value};

use super::number::{Integer, Number};
use super::object::Object;

/// A value that a setter takes for an argument of type `T`.
///
/// | `T` | Takes |
/// |---|---|
/// | `String` | `&str`, `String`, `Cow<str>`, `Box<str>`, `Arc<str>` |
/// | [`Integer`] | Any integer up to 64 bits |
/// | [`Number`] | The same, `f32` and `f64` |
/// | `Vec<_>` | A `Vec`, slice, array, `VecDeque` or set; never an `Option` |
/// | A map | A `BTreeMap`, a `HashMap`, or a list of pairs |
/// | [`Object`] | The same, and `json!({ … })` |
/// | [`Value`] | Any of these |
/// | A generated union | Itself, or what one of its arms takes |
///
/// A reference to any of them will do too. Implement it to pass a type of your own, such as an id.
#[diagnostic::on_unimplemented(
    message = "expected `{T}`, found `{Self}`",
    label = "this does not convert to `{T}`"
)]
pub trait Arg<T> {
    /// Converts the value.
    fn into_arg(self) -> T;
}

/// A type that is made from a list of items.
pub trait List {
    /// The type of an item.
    type Item;

    /// Makes one.
    fn from_items(items: Vec<Self::Item>) -> Self;
}

/// A type that is made from a map's entries.
pub trait Entries {
    /// The type of a value.
    type Value;

    /// Makes one.
    fn from_entries(entries: BTreeMap<String, Self::Value>) -> Self;
}

/// Gives `None` and `[]` a type, which the many impls of [`Arg`] would leave open.
///
/// `dyn Prefer<T>: Prefer<A>` holds for every `A`. While `A` is unknown, the compiler takes
/// `Proof` from the trait object itself, and so infers `T`.
pub trait Prefer<T> {
    type Proof;
}

impl<T, Any: ?Sized> Prefer<T> for Any {
    type Proof = ();
}

#[diagnostic::do_not_recommend]
impl<T, A: Arg<T> + Clone> Arg<T> for &A {
    fn into_arg(self) -> T {
        self.clone().into_arg()
    }
}

macro_rules! through {
    ($($middle:ty: $($source:ty),*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl<T: From<$middle>> Arg<T> for $source {
            fn into_arg(self) -> T {
                <$middle>::from(self).into()
            }
        }
    )*)*};
}

through! {
    bool: bool;
    String: String, &str, Cow<'_, str>, Box<str>;
    Integer: Integer, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize;
    Number: Number, f32, f64;
    Object: Object, Value, Map<String, Value>;
}

#[diagnostic::do_not_recommend]
impl<T: From<String>> Arg<T> for Arc<str> {
    fn into_arg(self) -> T {
        (*self).into_arg()
    }
}

#[diagnostic::do_not_recommend]
impl<T, A: Arg<T>> Arg<Option<T>> for Option<A>
where
    dyn Prefer<T, Proof = ()>: Prefer<A, Proof = ()>,
{
    fn into_arg(self) -> Option<T> {
        self.map(A::into_arg)
    }
}

macro_rules! lists {
    ($([$($parameters:tt)*] $source:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<L: List, A: Arg<L::Item>, $($parameters)*> Arg<L> for $source
        where
            dyn Prefer<L::Item, Proof = ()>: Prefer<A, Proof = ()>,
        {
            fn into_arg(self) -> L {
                L::from_items(self.into_iter().map(A::into_arg).collect())
            }
        }
    )*};
}

lists! {
    [] Vec<A>;
    [const N: usize] [A; N];
    [] VecDeque<A>;
    [] BTreeSet<A>;
    [S] HashSet<A, S>;
}

#[diagnostic::do_not_recommend]
impl<L: List, A: Arg<L::Item> + Clone> Arg<L> for &[A] {
    fn into_arg(self) -> L {
        L::from_items(self.iter().cloned().map(A::into_arg).collect())
    }
}

macro_rules! maps {
    ($([$($parameters:tt)*] $source:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<M: Entries, K: Arg<String>, A: Arg<M::Value>, $($parameters)*> Arg<M> for $source
        where
            dyn Prefer<String, Proof = ()>: Prefer<K, Proof = ()>,
            dyn Prefer<M::Value, Proof = ()>: Prefer<A, Proof = ()>,
        {
            fn into_arg(self) -> M {
                let entry = |(key, value): (K, A)| (key.into_arg(), value.into_arg());
                M::from_entries(self.into_iter().map(entry).collect())
            }
        }
    )*};
}

maps! {
    [] BTreeMap<K, A>;
    [S] HashMap<K, A, S>;
}

macro_rules! tuples {
    () => {};
    ($first:ident $first_source:ident $($target:ident $source:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<$first, $first_source: Arg<$first>, $($target, $source: Arg<$target>),*>
            Arg<($first, $($target),*)> for ($first_source, $($source),*)
        {
            #[allow(non_snake_case, reason = "each variable is named after its type")]
            fn into_arg(self) -> ($first, $($target),*) {
                let ($first_source, $($source),*) = self;
                ($first_source.into_arg(), $($source.into_arg()),*)
            }
        }
        tuples!($($target $source)*);
    };
}

tuples!(T0 A0 T1 A1 T2 A2 T3 A3 T4 A4 T5 A5 T6 A6 T7 A7 T8 A8 T9 A9 T10 A10 T11 A11);

impl<T> List for Vec<T> {
    type Item = T;

    fn from_items(items: Vec<T>) -> Self {
        items
    }
}

impl List for Value {
    type Item = Self;

    fn from_items(items: Vec<Self>) -> Self {
        Self::Array(items)
    }
}

impl<V> List for BTreeMap<String, V> {
    type Item = (String, V);

    fn from_items(items: Vec<(String, V)>) -> Self {
        Self::from_iter(items)
    }
}

impl List for Object {
    type Item = (String, Value);

    fn from_items(items: Vec<(String, Value)>) -> Self {
        Map::from_iter(items).into()
    }
}

impl<V> Entries for BTreeMap<String, V> {
    type Value = V;

    fn from_entries(entries: Self) -> Self {
        entries
    }
}

impl Entries for Object {
    type Value = Value;

    fn from_entries(entries: BTreeMap<String, Value>) -> Self {
        Map::from_iter(entries).into()
    }
}

impl Entries for Value {
    type Value = Self;

    fn from_entries(entries: BTreeMap<String, Self>) -> Self {
        Self::from_iter(entries)
    }
}
