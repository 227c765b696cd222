//! What a setter takes.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value};

use super::number::{Integer, Number};
use super::object::Object;
use super::order::{KeyOrder, refuse};

/// A value that a setter takes for an argument of type `T`.
///
/// | `T` | Takes |
/// |---|---|
/// | `String` | `&str`, `String`, `Cow<str>`, `Box<str>`, `Arc<str>`, `&Path`, `PathBuf` |
/// | [`Integer`] | Any integer up to 64 bits |
/// | [`Number`] | The same, `f32` and `f64` |
/// | `Vec<_>` | A `Vec`, slice, array, `VecDeque` or set, or [an iterator](ListArg); never an `Option` |
/// | `Option<T>` | An `Option`, or what `T` takes |
/// | A map | A `BTreeMap`, a `HashMap`, or a list of pairs |
/// | [`Object`] | The same, and `json!({ … })` |
/// | [`Value`] | Any of these |
/// | A generated union | Itself, or what one of its arms takes |
///
/// A reference to any of them will do too. Implement it to pass a type of your own, such as an id.
///
/// The builder of an output takes the same, but only numbers that always fit its `i64` or `f64`.
/// It panics if given JSON that is not an object for a field that is one.
#[diagnostic::on_unimplemented(
    message = "expected `{T}`, found `{Self}`",
    label = "this does not convert to `{T}`"
)]
pub trait Arg<T> {
    /// Converts the value.
    fn into_arg(self) -> T;

    /// Converts the value, and says in which order it had the keys that `T` sorts.
    #[doc(hidden)]
    fn into_ordered(self) -> (T, KeyOrder)
    where
        Self: Sized,
    {
        (self.into_arg(), KeyOrder::default())
    }
}

/// A value that a setter takes for a list or a map: any [`Arg`] for it, or an iterator of its items.
///
/// The compiler infers `How`. It is there because a type could be both.
#[diagnostic::on_unimplemented(
    message = "expected `{T}`, found `{Self}`",
    label = "this does not convert to `{T}`"
)]
pub trait ListArg<T, How> {
    #[doc(hidden)]
    fn into_list(self) -> (T, KeyOrder);
}

#[diagnostic::do_not_recommend]
impl<T, A: Arg<T>> ListArg<T, ()> for A {
    fn into_list(self) -> (T, KeyOrder) {
        self.into_ordered()
    }
}

#[diagnostic::do_not_recommend]
impl<L: List, How, I: Iterator<Item: ListArg<L::Item, How>>> ListArg<L, (How,)> for I {
    fn into_list(self) -> (L, KeyOrder) {
        let (items, inner): (Vec<_>, _) = self.map(ListArg::into_list).unzip();
        let order = L::order(&items, inner);
        (L::from_items(items), order)
    }
}

#[doc(hidden)]
impl KeyOrder {
    /// Converts the value of `key`, and keeps its place and the order inside it.
    pub fn convert<T, How>(&mut self, key: &str, value: impl ListArg<T, How>) -> T {
        let (value, inner) = Self::watch(|| value.into_list());
        self.nest(key, inner);
        value
    }

    /// The same, where `None` takes no place.
    pub fn convert_some<T>(&mut self, key: &str, value: impl Arg<Option<T>>) -> Option<T> {
        let (value, inner) = Self::watch(|| value.into_ordered());
        value.inspect(|_| self.nest(key, inner))
    }

    /// The same, for a key that the schema does not name.
    pub fn insert<T>(
        &mut self,
        rest: &mut BTreeMap<String, T>,
        key: impl Arg<String>,
        value: impl Arg<T>,
    ) {
        let (key, value) = self.convert_entry(key, value);
        rest.insert(key, value);
    }

    pub(super) fn convert_entry<T>(
        &mut self,
        key: impl Arg<String>,
        value: impl Arg<T>,
    ) -> (String, T) {
        let ((key, value), inner) = Self::watch(|| {
            let (value, inner) = value.into_ordered();
            ((key.into_arg(), value), inner)
        });
        self.nest(&key, inner);
        (key, value)
    }
}

/// A type that is made from `S`, which all scalars of one kind convert to.
pub trait Takes<S> {
    /// Makes one.
    fn take(value: S) -> Self;
}

/// A type that takes all that it has `From` for.
pub trait TakesFrom {}

impl TakesFrom for bool {}
impl TakesFrom for String {}
impl TakesFrom for Integer {}
impl TakesFrom for Number {}
impl TakesFrom for Object {}
impl TakesFrom for Value {}

impl<S, T: TakesFrom + From<S>> Takes<S> for T {
    fn take(value: S) -> T {
        value.into()
    }
}

impl<S, T: Takes<S>> Takes<S> for Option<T> {
    fn take(value: S) -> Self {
        Some(T::take(value))
    }
}

/// `T` itself, or `Option<T>`.
pub trait OrNull<T>: From<T> {}

impl<T> OrNull<T> for T {}
impl<T> OrNull<T> for Option<T> {}

/// What a union of scalars has `From` for, if an arm takes it. A path is not one, as it may fail.
pub trait Scalar {}

impl<A: Scalar> Scalar for &A {}
impl Scalar for Arc<str> {}

/// A type that is made from a list of items.
pub trait List {
    /// The type of an item.
    type Item;

    /// Makes one.
    fn from_items(items: Vec<Self::Item>) -> Self;

    /// The order of its keys, from that inside each item.
    fn order(_items: &[Self::Item], inner: Vec<KeyOrder>) -> KeyOrder {
        KeyOrder::list(inner)
    }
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
/// It is `()` for every `A`. While `A` is unknown, the compiler takes `Proof` from the trait object
/// itself, and so infers `T`. The plain bound `dyn Prefer<T>: Prefer<A>` fails under a [`ListArg`].
type Prefers<T, A> = <dyn Prefer<T, Proof = ()> as Prefer<A>>::Proof;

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

    fn into_ordered(self) -> (T, KeyOrder) {
        self.clone().into_ordered()
    }
}

macro_rules! through {
    ($($middle:ty: $($source:ty),*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl<T: Takes<$middle>> Arg<T> for $source {
            fn into_arg(self) -> T {
                T::take(<$middle>::from(self))
            }
        }

        impl Scalar for $source {}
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
impl<T: Takes<String>> Arg<T> for Arc<str> {
    fn into_arg(self) -> T {
        (*self).into_arg()
    }
}

/// A path that is not UTF-8 fails the call unsent.
#[diagnostic::do_not_recommend]
impl<T: Takes<String>> Arg<T> for &Path {
    fn into_arg(self) -> T {
        if self.to_str().is_none() {
            refuse(format!("the path {self:?} is not UTF-8"));
        }
        T::take(self.to_string_lossy().into_owned())
    }
}

#[diagnostic::do_not_recommend]
impl<T: Takes<String>> Arg<T> for PathBuf {
    fn into_arg(self) -> T {
        self.as_path().into_arg()
    }
}

macro_rules! output_fields {
    ($($target:ty: $($source:ty),*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl Arg<$target> for $source {
            fn into_arg(self) -> $target {
                <$target>::from(self)
            }
        }

        #[diagnostic::do_not_recommend]
        impl Arg<Option<$target>> for $source {
            fn into_arg(self) -> Option<$target> {
                Some(self.into())
            }
        }
    )*)*};
}

// With one source, a literal is taken as a `u64`. With more it would be an `i32`, which may not fit.
output_fields! {
    i64: i8, i16, i32, i64, u8, u16, u32;
    u64: u64;
    f64: i8, i16, i32, u8, u16, u32, f64, Number;
    Map<String, Value>: Map<String, Value>;
}

#[diagnostic::do_not_recommend]
impl Arg<f64> for f32 {
    fn into_arg(self) -> f64 {
        Number::from(self).as_f64()
    }
}

#[diagnostic::do_not_recommend]
impl Arg<Map<String, Value>> for Value {
    fn into_arg(self) -> Map<String, Value> {
        match self {
            Self::Object(entries) => entries,
            other => panic!("this field of the output is a JSON object, and was given {other}"),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T, A: Arg<T>> Arg<Option<T>> for Option<A>
where
    Prefers<T, A>: Copy,
{
    fn into_arg(self) -> Option<T> {
        self.map(A::into_arg)
    }

    fn into_ordered(self) -> (Option<T>, KeyOrder) {
        let (value, order) = self.map(A::into_ordered).unzip();
        (value, order.unwrap_or_default())
    }
}

macro_rules! lists {
    ($([$($parameters:tt)*] $source:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<L: List, A: Arg<L::Item>, $($parameters)*> Arg<L> for $source
        where
            Prefers<L::Item, A>: Copy,
        {
            fn into_arg(self) -> L {
                L::from_items(self.into_iter().map(A::into_arg).collect())
            }

            fn into_ordered(self) -> (L, KeyOrder) {
                ListArg::<L, ((),)>::into_list(self.into_iter())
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

    fn into_ordered(self) -> (L, KeyOrder) {
        ListArg::<L, ((),)>::into_list(self.iter().cloned())
    }
}

macro_rules! maps {
    ($([$($parameters:tt)*] $source:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<M: Entries, K: Arg<String>, A: Arg<M::Value>, $($parameters)*> Arg<M> for $source
        where
            Prefers<String, K>: Copy,
            Prefers<M::Value, A>: Copy,
        {
            fn into_arg(self) -> M {
                let entry = |(key, value): (K, A)| (key.into_arg(), value.into_arg());
                M::from_entries(self.into_iter().map(entry).collect())
            }

            fn into_ordered(self) -> (M, KeyOrder) {
                let (mut entries, mut orders) = (BTreeMap::new(), BTreeMap::new());
                for (key, value) in self {
                    let (key, (value, order)) = (key.into_arg(), value.into_ordered());
                    orders.insert(key.clone(), order);
                    entries.insert(key, value);
                }
                (M::from_entries(entries), KeyOrder::object(orders.into_iter()))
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

            #[allow(non_snake_case, reason = "each variable is named after its type")]
            fn into_ordered(self) -> (($first, $($target),*), KeyOrder) {
                let ($first_source, $($source),*) = self;
                let $first_source = $first_source.into_ordered();
                $(let $source = $source.into_ordered();)*
                let order = KeyOrder::list(vec![$first_source.1, $($source.1),*]);
                (($first_source.0, $($source.0),*), order)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$first, $first_source: Arg<$first>, $($target, $source: Arg<$target>),*>
            Arg<Option<($first, $($target),*)>> for ($first_source, $($source),*)
        {
            fn into_arg(self) -> Option<($first, $($target),*)> {
                Some(Arg::<($first, $($target),*)>::into_arg(self))
            }

            fn into_ordered(self) -> (Option<($first, $($target),*)>, KeyOrder) {
                let (value, order) = Arg::<($first, $($target),*)>::into_ordered(self);
                (Some(value), order)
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

impl<L: List> List for Option<L> {
    type Item = L::Item;

    fn from_items(items: Vec<L::Item>) -> Self {
        Some(L::from_items(items))
    }

    fn order(items: &[L::Item], inner: Vec<KeyOrder>) -> KeyOrder {
        L::order(items, inner)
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

    fn order(items: &[(String, V)], inner: Vec<KeyOrder>) -> KeyOrder {
        let keys = items.iter().map(|(key, _)| key.clone());
        KeyOrder::object(keys.zip(inner.into_iter().map(KeyOrder::of_second)))
    }
}

impl List for Map<String, Value> {
    type Item = (String, Value);

    fn from_items(items: Vec<(String, Value)>) -> Self {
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

impl<M: Entries> Entries for Option<M> {
    type Value = M::Value;

    fn from_entries(entries: BTreeMap<String, M::Value>) -> Self {
        Some(M::from_entries(entries))
    }
}

impl Entries for Map<String, Value> {
    type Value = Value;

    fn from_entries(entries: BTreeMap<String, Value>) -> Self {
        Self::from_iter(entries)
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
