//! Numbers as arguments. Neither `i64` nor `f64` holds every 64-bit integer, and `f64` writes `7.0`.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::Value;

use super::order::refuse;
use crate::protocol::{not_finite, widen};

/// Above this, a float no longer says which integer was meant.
const LARGEST_EXACT_FLOAT: f64 = (1_u64 << 53) as f64;

/// An `integer` argument: any `i64` or `u64`, exactly. Setters take plain integers.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Integer(i128);

/// A `number` argument: an [`Integer`] or a float. Setters take plain integers and floats.
///
/// A whole float below 2^53 is sent as an integer. NaN and the infinities fail the call unsent.
#[derive(Clone, Copy, PartialEq)]
pub struct Number(Exact);

#[derive(Clone, Copy, PartialEq)]
enum Exact {
    Whole(Integer),
    Float(f64),
}

impl Integer {
    /// The value, if it fits.
    pub fn as_i64(self) -> Option<i64> {
        self.0.try_into().ok()
    }

    /// The value, if it is not negative.
    pub fn as_u64(self) -> Option<u64> {
        self.0.try_into().ok()
    }

    fn fits(self) -> bool {
        self.as_i64().is_some() || self.as_u64().is_some()
    }

    /// The integer that the float stands for, if it stands for just one. `-0.0` keeps its sign.
    pub(super) fn exactly(float: f64) -> Option<Self> {
        let is_whole = (float as i64 as f64).to_bits() == float.to_bits();
        (is_whole && float.abs() < LARGEST_EXACT_FLOAT).then_some(Self(float as i128))
    }
}

impl Number {
    /// The value, if it is sent as an integer.
    pub fn as_integer(self) -> Option<Integer> {
        match self.0 {
            Exact::Whole(integer) => Some(integer),
            Exact::Float(_) => None,
        }
    }

    /// The value, if it is an integer that fits.
    pub fn as_i64(self) -> Option<i64> {
        self.as_integer()?.as_i64()
    }

    /// The nearest float.
    pub fn as_f64(self) -> f64 {
        match self.0 {
            Exact::Whole(integer) => integer.0 as f64,
            Exact::Float(float) => float,
        }
    }
}

impl Default for Number {
    fn default() -> Self {
        Integer::default().into()
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self.0, other.0) {
            (Exact::Whole(this), Exact::Whole(other)) => this.partial_cmp(&other),
            _ => (self.as_f64().partial_cmp(&other.as_f64()))
                .filter(|it| it.is_ne() || self == other),
        }
    }
}

impl From<Number> for f64 {
    /// The nearest float.
    fn from(number: Number) -> Self {
        number.as_f64()
    }
}

macro_rules! from_integers {
    ($($source:ty)*) => {$(
        impl From<$source> for Integer {
            fn from(integer: $source) -> Self {
                Self(integer as i128)
            }
        }

        impl From<$source> for Number {
            fn from(integer: $source) -> Self {
                Integer::from(integer).into()
            }
        }
    )*};
}

from_integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

impl From<Integer> for Number {
    fn from(integer: Integer) -> Self {
        Self(Exact::Whole(integer))
    }
}

impl From<f64> for Number {
    fn from(float: f64) -> Self {
        Self(Integer::exactly(float).map_or(Exact::Float(float), Exact::Whole))
    }
}

impl From<f32> for Number {
    /// By way of its digits, so that `0.1_f32` is 0.1.
    fn from(float: f32) -> Self {
        widen(float).into()
    }
}

impl From<Integer> for Value {
    fn from(integer: Integer) -> Self {
        match integer.as_u64() {
            Some(unsigned) => unsigned.into(),
            None => integer.as_i64().into(),
        }
    }
}

impl From<Number> for Value {
    /// A number that is not finite becomes null, as an `f64` does. In a setter it fails the call unsent.
    fn from(number: Number) -> Self {
        match number.0 {
            Exact::Whole(integer) => integer.into(),
            Exact::Float(float) if float.is_finite() => float.into(),
            Exact::Float(float) => {
                refuse(not_finite(float));
                Value::Null
            }
        }
    }
}

impl Serialize for Integer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.as_i64() {
            Some(signed) => serializer.serialize_i64(signed),
            None => serializer.serialize_u64(self.0 as u64),
        }
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Exact::Whole(integer) => integer.serialize(serializer),
            Exact::Float(float) if float.is_finite() => serializer.serialize_f64(float),
            Exact::Float(float) => Err(ser::Error::custom(not_finite(float))),
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = serde_json::Number::deserialize(deserializer)?;
        match (number.as_i64(), number.as_u64(), number.as_f64()) {
            (Some(signed), ..) => Ok(signed.into()),
            (_, Some(unsigned), _) => Ok(unsigned.into()),
            (.., Some(float)) => Ok(float.into()),
            _ => Err(de::Error::custom("the number is out of range")),
        }
    }
}

impl<'de> Deserialize<'de> for Integer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = serde_json::Number::deserialize(deserializer)?;
        // An integer past 64 bits comes as a float, which may have rounded it back into range.
        let float = number.as_f64().unwrap_or(f64::INFINITY);
        let whole = Self::exactly(float).or((float == 0.0).then_some(Self(0)));
        let misfit = || de::Error::invalid_value(de::Unexpected::Float(float), &"a 64-bit integer");
        number
            .as_i128()
            .map(Self)
            .filter(|it| it.fits())
            .or(whole)
            .ok_or_else(misfit)
    }
}

impl fmt::Display for Integer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Exact::Whole(integer) => fmt::Display::fmt(&integer, f),
            Exact::Float(float) => fmt::Display::fmt(&float, f),
        }
    }
}

impl fmt::Debug for Integer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
