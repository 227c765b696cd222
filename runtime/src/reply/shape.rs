//! Finds out what kind of JSON a type wants, by letting it start to deserialise.

use std::fmt;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, SeqAccess, Visitor};

/// What a type that is no list wants.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    /// A string.
    Text,
    /// It looks at the JSON before it decides, as `Value` and enums do.
    Any,
    /// Anything else, which must come as JSON.
    Other,
}

/// The kind of JSON that an output type wants.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// One value.
    One(Scalar),
    /// An object, of which it reads these keys.
    Struct(&'static [&'static str]),
    /// A list of these.
    List(Scalar),
}

impl Shape {
    pub(crate) fn of<T: DeserializeOwned>() -> Self {
        T::deserialize(Probe { in_list: false }).map_or_else(|shape| shape, |_| Self::OTHER)
    }

    const OTHER: Self = Self::One(Scalar::Other);
}

// The answer travels back as the deserialiser's error.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl std::error::Error for Shape {}

impl de::Error for Shape {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self::OTHER
    }
}

#[derive(Clone, Copy)]
struct Probe {
    in_list: bool,
}

macro_rules! answer {
    ($scalar:ident: $($method:ident($($type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $type,)* _: V) -> Result<V::Value, Shape> {
            Err(if self.in_list { Shape::List(Scalar::$scalar) } else { Shape::One(Scalar::$scalar) })
        }
    )*};
}

impl<'de> Deserializer<'de> for Probe {
    type Error = Shape;

    answer!(Any: deserialize_any() deserialize_ignored_any());
    answer!(Text: deserialize_str() deserialize_string() deserialize_char() deserialize_identifier());
    answer!(Any: deserialize_enum(&'static str, &'static [&'static str]));
    answer! {
        Other: deserialize_bool() deserialize_i8() deserialize_i16() deserialize_i32()
        deserialize_i64() deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64()
        deserialize_f32() deserialize_f64() deserialize_bytes() deserialize_byte_buf()
        deserialize_unit() deserialize_unit_struct(&'static str) deserialize_map()
        deserialize_tuple(usize) deserialize_tuple_struct(&'static str, usize)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        _: V,
    ) -> Result<V::Value, Shape> {
        Err(match self.in_list {
            true => Shape::List(Scalar::Other),
            false => Shape::Struct(fields),
        })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Shape> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Shape> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Shape> {
        if self.in_list {
            return Err(Shape::List(Scalar::Other));
        }
        visitor.visit_seq(Self { in_list: true })
    }
}

impl<'de> SeqAccess<'de> for Probe {
    type Error = Shape;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Shape> {
        seed.deserialize(*self).and(Err(Shape::List(Scalar::Other)))
    }
}
