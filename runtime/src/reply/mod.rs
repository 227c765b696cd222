//! A tool's result, and the way from it to a typed value.

mod content;
mod decode;
mod embedded;
mod failure;
mod in_error;
mod lenient;
mod message;
mod nesting;
mod result;
mod sample;
mod shape;
mod standard;
mod templated;
mod tokens;
mod unwrap;

pub use content::Content;
pub use lenient::from_value;
pub(crate) use message::RawHead;
pub use result::Reply;
pub(crate) use result::{AnsweredCall, unreadable};
pub(crate) use shape::Shape;
pub(crate) use standard::with_camel_case;
pub(crate) use templated::decode as decode_record;
pub(crate) use tokens::rounded_integers;
pub(crate) use unwrap::Boxing;

/// The search for a tool's output, for the command, whose types are known only at run time.
pub mod dynamic {
    pub use super::decode::{reply, text};
    pub use super::lenient::from_str as decode;
    pub use super::sample::{Sample, described, sample};
    pub use super::shape::{Scalar, Shape};
    pub use super::templated::read;
    pub use super::tokens::indented;
    pub use super::unwrap::find_output;
}
