//! The one way from a caller's value to the JSON that is sent.
//!
//! `serde_json` alone would write NaN as null, which clears things, widen an `f32`, and round a
//! large integer in a `RawValue`. Here a value stays as it was given, or is refused.

use std::fmt::Display;

use serde::ser::{self, Error as _};
use serde::{Serialize, Serializer};
use serde_json::Value;

/// The one field of the struct that a `RawValue` serialises as.
const RAW_VALUE: &str = "$serde_json::private::RawValue";

pub(crate) fn encode(value: &impl Serialize) -> serde_json::Result<Value> {
    serde_json::to_value(Exact(value))
}

pub(crate) fn not_finite(float: f64) -> String {
    format!("{float} is not a JSON number")
}

/// The `f64` with the same digits. Widening `0.1_f32` would give 0.10000000149011612.
pub(crate) fn widen(float: f32) -> f64 {
    float.to_string().parse().unwrap_or(f64::from(float))
}

fn inside<E: ser::Error>(key: impl Display, error: impl Display) -> E {
    E::custom(format_args!("in {key}: {error}"))
}

/// Checks a value, or all that passes through a serializer.
struct Exact<T>(T);

impl<T: Serialize + ?Sized> Serialize for Exact<&T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(Exact(serializer))
    }
}

type Name = &'static str;

macro_rules! forward {
    (scalars $($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method(self, $($argument: $type),*) -> Result<S::Ok, S::Error> {
            self.0.$method($($argument),*)
        }
    )*};
    (wrappers $($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<T: Serialize + ?Sized>(self, $($argument: $type,)* value: &T) -> Result<S::Ok, S::Error> {
            self.0.$method($($argument,)* &Exact(value))
        }
    )*};
    (compounds $($method:ident($($argument:ident: $type:ty),*) -> $role:ident)*) => {$(
        type $role = Exact<S::$role>;

        fn $method(self, $($argument: $type),*) -> Result<Self::$role, S::Error> {
            self.0.$method($($argument),*).map(Exact)
        }
    )*};
}

impl<S: Serializer> Serializer for Exact<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn serialize_f32(self, float: f32) -> Result<S::Ok, S::Error> {
        self.serialize_f64(widen(float))
    }

    fn serialize_f64(self, float: f64) -> Result<S::Ok, S::Error> {
        match float.is_finite() {
            true => self.0.serialize_f64(float),
            false => Err(S::Error::custom(not_finite(float))),
        }
    }

    forward! { scalars
        serialize_bool(it: bool) serialize_char(it: char) serialize_bytes(it: &[u8])
        serialize_str(it: &str)
        serialize_i8(it: i8) serialize_i16(it: i16) serialize_i32(it: i32) serialize_i64(it: i64)
        serialize_u8(it: u8) serialize_u16(it: u16) serialize_u32(it: u32) serialize_u64(it: u64)
        serialize_i128(it: i128) serialize_u128(it: u128) serialize_none() serialize_unit()
        serialize_unit_struct(name: Name) serialize_unit_variant(name: Name, at: u32, variant: Name)
    }

    forward! { wrappers
        serialize_some() serialize_newtype_struct(name: Name)
        serialize_newtype_variant(name: Name, at: u32, variant: Name)
    }

    forward! { compounds
        serialize_seq(len: Option<usize>) -> SerializeSeq
        serialize_tuple(len: usize) -> SerializeTuple
        serialize_tuple_struct(name: Name, len: usize) -> SerializeTupleStruct
        serialize_tuple_variant(name: Name, at: u32, variant: Name, len: usize) -> SerializeTupleVariant
        serialize_map(len: Option<usize>) -> SerializeMap
        serialize_struct(name: Name, len: usize) -> SerializeStruct
        serialize_struct_variant(name: Name, at: u32, variant: Name, len: usize) -> SerializeStructVariant
    }
}

macro_rules! compound {
    ($($role:ident)*: $($method:ident)* $({ $($own:tt)* })?) => {
        compound!(@ [$($role)*] {
            $(fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Self::Error> {
                self.0.$method(&Exact(value))
            })*
            $($($own)*)?
        });
    };
    (@ [$($role:ident)*] $methods:tt) => { $(compound!(@ $role $methods);)* };
    (@ $role:ident { $($methods:tt)* }) => {
        impl<C: ser::$role> ser::$role for Exact<C> {
            type Ok = C::Ok;
            type Error = C::Error;

            $($methods)*

            fn end(self) -> Result<C::Ok, C::Error> {
                self.0.end()
            }
        }
    };
}

compound!(SerializeSeq SerializeTuple: serialize_element);
compound!(SerializeTupleStruct SerializeTupleVariant: serialize_field);
compound!(SerializeMap: serialize_key serialize_value {
    fn serialize_entry<K, V>(&mut self, key: &K, value: &V) -> Result<(), Self::Error>
    where
        K: Serialize + ?Sized,
        V: Serialize + ?Sized,
    {
        self.serialize_key(key)?;
        let name = || serde_json::to_value(key).unwrap_or_default();
        self.serialize_value(value).map_err(|error| inside(name(), error))
    }
});
compound!(SerializeStruct SerializeStructVariant: {
    fn serialize_field<T: Serialize + ?Sized>(&mut self, key: Name, value: &T) -> Result<(), Self::Error> {
        if key == RAW_VALUE
            && let Ok(Value::String(json)) = serde_json::to_value(value)
            && !crate::reply::rounded_integers(&json).is_empty()
        {
            return Err(Self::Error::custom("an integer is out of range of 64 bits"));
        }
        self.0.serialize_field(key, &Exact(value)).map_err(|error| inside(format_args!("{key:?}"), error))
    }
});
