//! Decoding that bears with what servers really send, for any `Deserialize` type.
//!
//! `3.0` is an integer, and null is an empty list. In one way it is stricter than serde: a list is
//! never read as a struct's fields in order, which would invent a meaning for it.

use std::fmt;

use serde::Deserialize;
use serde::de::value::SeqDeserializer;
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};
use serde_json::{Number, Value};

/// Above this, a float no longer says which integer was meant.
const LARGEST_EXACT_FLOAT: f64 = (1_u64 << 53) as f64;

/// Decodes a value with the leniency that results get.
pub fn from_value<T: DeserializeOwned>(value: &Value) -> serde_json::Result<T> {
    T::deserialize(Lenient(value))
}

/// Decodes JSON text. The error gives the path of the value at fault.
pub(super) fn from_str<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    let mut reader = serde_json::Deserializer::from_str(json);
    let decoded = T::deserialize(Lenient(&mut reader));
    let error = match decoded.and_then(|value| reader.end().map(|()| value)) {
        Ok(value) => return Ok(value),
        Err(error) => error,
    };
    // Tracking the path costs an allocation for each key, so only a failure pays for it.
    let mut reader = serde_json::Deserializer::from_str(json);
    let mut track = serde_path_to_error::Track::new();
    let tracked = serde_path_to_error::Deserializer::new(&mut reader, &mut track);
    let _ = T::deserialize(Lenient(tracked));
    Err(describe(&error, &track.path()))
}

fn describe(error: &serde_json::Error, path: &serde_path_to_error::Path) -> String {
    let position = format!(" at line {} column {}", error.line(), error.column());
    let message = error.to_string();
    let cause = message.strip_suffix(&position).unwrap_or(&message);
    match path.to_string().as_str() {
        "." => format!("at `$`: {cause}"),
        path if path.starts_with('[') => format!("at `${path}`: {cause}"),
        path => format!("at `$.{path}`: {cause}"),
    }
}

/// Wraps each of serde's roles in turn, so that the leniency reaches every depth.
struct Lenient<T>(T);

/// A visitor of lists that takes null as an empty one.
struct NullIsEmpty<V>(V);

macro_rules! forward_deserialize {
    ($($method:ident($($arg:ident: $type:ty),*) $wrap:expr;)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $($arg: $type,)* visitor: V) -> Result<V::Value, D::Error> {
            self.0.$method($($arg,)* $wrap(visitor))
        }
    )*};
}

macro_rules! deserialize_integer {
    ($($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
            // Only `Number` reads the same with and without `arbitrary_precision`.
            let number = Number::deserialize(self.0)?;
            match (number.as_i64(), number.as_u64(), number.as_f64()) {
                (Some(signed), ..) => visitor.visit_i64(signed),
                (_, Some(unsigned), _) => visitor.visit_u64(unsigned),
                (.., Some(float)) if float.fract() == 0.0 && float.abs() < LARGEST_EXACT_FLOAT => {
                    visitor.visit_i64(float as i64)
                }
                (.., float) => visitor.visit_f64(float.unwrap_or(f64::INFINITY)),
            }
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Lenient<D> {
    type Error = D::Error;

    deserialize_integer! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64
    }

    forward_deserialize! {
        deserialize_bool() std::convert::identity;
        deserialize_i128() std::convert::identity;
        deserialize_u128() std::convert::identity;
        deserialize_f32() std::convert::identity;
        deserialize_f64() std::convert::identity;
        deserialize_char() std::convert::identity;
        deserialize_str() std::convert::identity;
        deserialize_string() std::convert::identity;
        deserialize_bytes() std::convert::identity;
        deserialize_byte_buf() std::convert::identity;
        deserialize_unit() std::convert::identity;
        deserialize_unit_struct(name: &'static str) std::convert::identity;
        deserialize_identifier() std::convert::identity;
        deserialize_ignored_any() std::convert::identity;
        deserialize_any() Lenient;
        deserialize_option() Lenient;
        deserialize_map() Lenient;
        deserialize_newtype_struct(name: &'static str) Lenient;
        deserialize_tuple(len: usize) Lenient;
        deserialize_tuple_struct(name: &'static str, len: usize) Lenient;
        deserialize_enum(name: &'static str, variants: &'static [&'static str]) Lenient;
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_option(NullIsEmpty(visitor))
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.0.deserialize_map(Lenient(visitor))
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for NullIsEmpty<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    fn visit_none<E: de::Error>(self) -> Result<V::Value, E> {
        self.0
            .visit_seq(SeqDeserializer::new(std::iter::empty::<()>()))
    }

    fn visit_some<D: Deserializer<'de>>(self, list: D) -> Result<V::Value, D::Error> {
        list.deserialize_seq(Lenient(self.0))
    }
}

macro_rules! forward_visit {
    ($($method:ident($($arg:ident: $type:ty)?))*) => {$(
        #[inline]
        fn $method<E: de::Error>(self, $($arg: $type)?) -> Result<V::Value, E> {
            self.0.$method($($arg)?)
        }
    )*};
}

macro_rules! visit_nested {
    ($($method:ident: $role:ident)*) => {$(
        #[inline]
        fn $method<A: $role<'de>>(self, nested: A) -> Result<V::Value, A::Error> {
            self.0.$method(Lenient(nested))
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Lenient<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    forward_visit! {
        visit_bool(v: bool) visit_i64(v: i64) visit_u64(v: u64) visit_i128(v: i128)
        visit_u128(v: u128) visit_f64(v: f64) visit_str(v: &str) visit_borrowed_str(v: &'de str)
        visit_string(v: String) visit_none() visit_unit()
    }

    visit_nested! {
        visit_some: Deserializer visit_newtype_struct: Deserializer
        visit_seq: SeqAccess visit_map: MapAccess visit_enum: EnumAccess
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Lenient<S> {
    type Value = S::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.0.deserialize(Lenient(deserializer))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Lenient<A> {
    type Error = A::Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.0.next_element_seed(Lenient(seed))
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Lenient<A> {
    type Error = A::Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.0.next_key_seed(seed)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.0.next_value_seed(Lenient(seed))
    }
}

impl<'de, A: EnumAccess<'de>> EnumAccess<'de> for Lenient<A> {
    type Error = A::Error;
    type Variant = Lenient<A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        let (tag, variant) = self.0.variant_seed(seed)?;
        Ok((tag, Lenient(variant)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Lenient<A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.0.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.0.newtype_variant_seed(Lenient(seed))
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, A::Error> {
        self.0.tuple_variant(len, Lenient(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.0.struct_variant(fields, Lenient(visitor))
    }
}
