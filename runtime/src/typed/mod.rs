//! What generated bindings are made of.
//!
//! All that need not differ between tools lives here, so that it is compiled once.

mod arg;
#[cfg(feature = "constraints")]
mod checked;
mod draft;
mod fields;
#[cfg(feature = "constraints")]
mod limits;
mod macros;
mod number;
mod object;
mod order;
mod output;
mod struct_builder;
mod text;
mod union;

#[cfg(feature = "mock")]
pub(crate) use draft::write_whole_floats_as_integers;

use crate::{Connection, Server};

/// What every generated `Client` has, for code that works with any server's bindings.
///
/// `mcp_server!` implements it. A client also converts into its [`Connection`].
pub trait Bindings: Clone + Send + Sync + 'static {
    /// The server's name in the declaration.
    const NAME: &'static str;
    /// The manifest that the bindings were generated from, for
    /// [`Manifest::from_slice`](crate::Manifest::from_slice).
    const MANIFEST: &'static [u8];
    /// The server's names for the tools that are bound.
    const TOOLS: &'static [&'static str];

    /// The server as it was declared.
    fn declared() -> Server;

    /// A client on this connection.
    fn from_connection(connection: Connection) -> Self;

    /// The connection underneath.
    fn connection(&self) -> Connection;
}

pub(crate) mod public {
    pub use super::Bindings;
    pub use super::arg::{Arg, ListArg};
    #[cfg(feature = "constraints")]
    pub use super::checked::ConstraintError;
    pub use super::draft::ReadyBuilder;
    pub use super::number::{Integer, Number};
    pub use super::object::Object;
    pub use super::order::KeyOrder;
    pub use super::text::ParseEnumError;
}

pub(crate) mod private {
    pub use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub use super::arg::{Entries, List, OrNull, Scalar, Takes, TakesFrom};
    pub use super::draft::{Callee, Draft, Ready, Set, ToolBuilder, Unset};
    pub use super::fields::{Reader, Writer};
    pub use super::output::{
        FieldSink, FieldSource, Layout, OutputStruct, read_output, was_read, write_output,
    };
    pub use super::public::*;
    pub use super::struct_builder::check_format;
    pub use super::struct_builder::{Fields, Flags, NoneSet};
    pub use super::text::{deserialize_text, format_text, parse_text, write_word};
    pub use super::union::{Arm, Form, Union, arm};
    pub use crate::server::{DeclaredServer, SpecBuilder, json_list, json_table};
    pub use crate::{
        __argument as argument, __builder as builder, __conversion as conversion,
        __format_argument as format_argument, __from_arm as from_arm,
        __input_struct as input_struct, __output_struct as output_struct,
        __scalar_arm as scalar_arm, __text_enum as text_enum, __union_enum as union_enum,
    };
    pub use crate::{Call, Connection, Error, Map, Reply, Server, Value, Verify};
    pub use crate::{PromptResult, ResourceContents};
    #[cfg(feature = "constraints")]
    pub use {
        super::checked::{Regex, checked},
        super::limits::Limits,
        crate::__checked_string as checked_string,
    };
}
