//! Decoding that bears with what servers really send, for any `Deserialize` type.
//!
//! `3.0` is an integer, null is an empty list or map, and so is `[]`. In two ways it is stricter
//! than serde: a list is never read as a struct's fields in order, which would invent a meaning
//! for it, and a `Value` never takes an integer that it would round.

use std::fmt;

use serde::Deserialize;
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};
use serde_json::de::StrRead;
use serde_json::{Number, Value};

use super::nesting;
use super::tokens::Numbers;

/// Above this, a float no longer says which integer was meant.
const LARGEST_EXACT_FLOAT: f64 = (1_u64 << 53) as f64;

/// Decodes a value with the leniency that results get.
pub fn from_value<T: DeserializeOwned>(value: &Value) -> serde_json::Result<T> {
    T::deserialize(Lenient(value, &Numbers::of("")))
}

/// Decodes JSON text. The error gives the path of the value at fault.
pub fn from_str<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    decode(json, &Numbers::of(json))
}

/// The same for what a template has read, where a float that is not finite is a string.
pub(super) fn from_record<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    let mut numbers = Numbers::of(json);
    numbers.has_words = json.contains("Infinity\"") || json.contains("NaN\"");
    decode(json, &numbers)
}

fn decode<T: DeserializeOwned>(json: &str, numbers: &Numbers<'_>) -> Result<T, String> {
    let decode = |mut reader: serde_json::Deserializer<StrRead<'_>>| {
        let value = T::deserialize(Lenient(&mut reader, numbers))?;
        reader.end().map(|()| value)
    };
    let mut open: fn(&str) -> serde_json::Deserializer<StrRead<'_>> =
        |json| serde_json::Deserializer::from_str(json);
    let mut decoded = decode(open(json));
    // Only a result that is too deep for serde_json pays for measuring its depth.
    if decoded.as_ref().is_err_and(nesting::is_over_default_limit) {
        nesting::check(json).map_err(|error| format!("because {}", cause(&error)))?;
        open = nesting::unlimited;
        decoded = decode(open(json));
    }
    decoded.map_err(|error| {
        // Tracking the path costs an allocation for each key, so only a failure pays for it.
        let (mut reader, mut track) = (open(json), serde_path_to_error::Track::new());
        let tracked = serde_path_to_error::Deserializer::new(&mut reader, &mut track);
        let _ = T::deserialize(Lenient(tracked, numbers));
        describe(&error, &track.path())
    })
}

/// The message without its line and column, which are not those of any file.
fn cause(error: &serde_json::Error) -> String {
    let position = format!(" at line {} column {}", error.line(), error.column());
    let message = error.to_string();
    message.strip_suffix(&position).unwrap_or(&message).into()
}

fn describe(error: &serde_json::Error, path: &serde_path_to_error::Path) -> String {
    let cause = cause(error);
    match path.to_string().as_str() {
        "." => format!("at `$`: {cause}"),
        path if path.starts_with('[') => format!("at `${path}`: {cause}"),
        path => format!("at `$.{path}`: {cause}"),
    }
}

/// Wraps each of serde's roles in turn, so that the leniency reaches every depth.
struct Lenient<'r, T>(T, &'r Numbers<'r>);

/// A visitor of lists that takes null as an empty one.
struct NullIsEmpty<'r, V>(Lenient<'r, V>);

/// A visitor of objects that takes Go's null and PHP's `[]` as an empty one.
struct MayBeEmpty<'r, V>(Lenient<'r, V>);

/// A visitor of floats that takes the words for those that are not finite.
struct FloatOrWord<V>(V);

/// A visitor that has no need of leniency.
fn plain<V>(visitor: V, _: &Numbers<'_>) -> V {
    visitor
}

macro_rules! forward_deserialize {
    ($($method:ident($($arg:ident: $type:ty),*) $wrap:expr;)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $($arg: $type,)* visitor: V) -> Result<V::Value, D::Error> {
            self.0.$method($($arg,)* $wrap(visitor, self.1))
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

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Lenient<'_, D> {
    type Error = D::Error;

    deserialize_integer! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64
    }

    forward_deserialize! {
        deserialize_bool() plain;
        deserialize_i128() plain;
        deserialize_u128() plain;
        deserialize_f32() plain;
        deserialize_char() plain;
        deserialize_str() plain;
        deserialize_string() plain;
        deserialize_bytes() plain;
        deserialize_byte_buf() plain;
        deserialize_unit() plain;
        deserialize_unit_struct(name: &'static str) plain;
        deserialize_identifier() plain;
        deserialize_ignored_any() plain;
        deserialize_any() Lenient;
        deserialize_option() Lenient;
        deserialize_newtype_struct(name: &'static str) Lenient;
        deserialize_tuple(len: usize) Lenient;
        deserialize_tuple_struct(name: &'static str, len: usize) Lenient;
        deserialize_enum(name: &'static str, variants: &'static [&'static str]) Lenient;
    }

    #[inline]
    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        match self.1.has_words {
            true => self.0.deserialize_any(FloatOrWord(visitor)),
            false => self.0.deserialize_f64(visitor),
        }
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0
            .deserialize_option(NullIsEmpty(Lenient(visitor, self.1)))
    }

    #[inline]
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0
            .deserialize_option(MayBeEmpty(Lenient(visitor, self.1)))
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        MayBeEmpty(Lenient(visitor, self.1)).visit_some(self.0)
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for NullIsEmpty<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    fn visit_none<E: de::Error>(self) -> Result<V::Value, E> {
        (self.0.0).visit_seq(SeqDeserializer::new(std::iter::empty::<()>()))
    }

    fn visit_some<D: Deserializer<'de>>(self, list: D) -> Result<V::Value, D::Error> {
        list.deserialize_seq(self.0)
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for MayBeEmpty<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    fn visit_none<E: de::Error>(self) -> Result<V::Value, E> {
        let Lenient(visitor, _) = self.0;
        visitor.visit_map(MapDeserializer::new(std::iter::empty::<((), ())>()))
    }

    #[inline]
    fn visit_some<D: Deserializer<'de>>(self, object: D) -> Result<V::Value, D::Error> {
        // This alone takes both an object and a list, and no number under `arbitrary_precision`.
        object.deserialize_struct("", &[], self)
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<V::Value, A::Error> {
        self.0.visit_map(object)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<V::Value, A::Error> {
        let is_empty = list.next_element::<de::IgnoredAny>()?.is_none();
        let misfit = de::Error::invalid_type(de::Unexpected::Seq, &self);
        match is_empty {
            true => self.visit_none::<A::Error>().or(Err(misfit)),
            false => Err(misfit),
        }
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
            self.0.$method(Lenient(nested, self.1))
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for FloatOrWord<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    forward_visit!(visit_i64(v: i64) visit_u64(v: u64) visit_f64(v: f64));

    fn visit_str<E: de::Error>(self, word: &str) -> Result<V::Value, E> {
        match word {
            "Infinity" => self.0.visit_f64(f64::INFINITY),
            "-Infinity" => self.0.visit_f64(f64::NEG_INFINITY),
            "NaN" => self.0.visit_f64(f64::NAN),
            _ => self.0.visit_str(word),
        }
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Lenient<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    forward_visit! {
        visit_bool(v: bool) visit_i64(v: i64) visit_u64(v: u64) visit_i128(v: i128)
        visit_u128(v: u128) visit_str(v: &str) visit_borrowed_str(v: &'de str)
        visit_string(v: String) visit_none() visit_unit()
    }

    #[inline]
    fn visit_f64<E: de::Error>(self, float: f64) -> Result<V::Value, E> {
        match self.1.is_rounded(float) {
            true => Err(E::custom("an integer past 64 bits would be rounded")),
            false => self.0.visit_f64(float),
        }
    }

    visit_nested! {
        visit_some: Deserializer visit_newtype_struct: Deserializer
        visit_seq: SeqAccess visit_map: MapAccess visit_enum: EnumAccess
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Lenient<'_, S> {
    type Value = S::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.0.deserialize(Lenient(deserializer, self.1))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Lenient<'_, A> {
    type Error = A::Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.0.next_element_seed(Lenient(seed, self.1))
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Lenient<'_, A> {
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
        self.0.next_value_seed(Lenient(seed, self.1))
    }
}

impl<'de, 'r, A: EnumAccess<'de>> EnumAccess<'de> for Lenient<'r, A> {
    type Error = A::Error;
    type Variant = Lenient<'r, A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        let (tag, variant) = self.0.variant_seed(seed)?;
        Ok((tag, Lenient(variant, self.1)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Lenient<'_, A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.0.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.0.newtype_variant_seed(Lenient(seed, self.1))
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, A::Error> {
        self.0.tuple_variant(len, Lenient(visitor, self.1))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.0.struct_variant(fields, Lenient(visitor, self.1))
    }
}
