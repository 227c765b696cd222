//! Bindings for the tests, declared by the build script.
//!
//! They are public, so that clippy, rustdoc and the doctest runner see them as a library's.

use mcp_bindgen::mock::Mock;
use mcp_bindgen::{Bindings, Call, Connection, Error, Manifest, Map, Reply, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The servers of `cases/`.
#[allow(clippy::match_single_binding, reason = "a tool may have no arguments")]
pub mod cases {
    include!(concat!(env!("OUT_DIR"), "/cases.rs"));
}

/// The servers of the folder `MCP_BINDGEN_CORPUS`, if that was set for the build.
#[allow(clippy::match_single_binding, reason = "a tool may have no arguments")]
pub mod corpus {
    include!(concat!(env!("OUT_DIR"), "/corpus.rs"));
}

/// Servers with arbitrary names and schemas.
#[allow(clippy::match_single_binding, reason = "a tool may have no arguments")]
pub mod arbitrary {
    include!(concat!(env!("OUT_DIR"), "/arbitrary.rs"));
}

/// Arbitrary servers under `unify_types = false`.
#[allow(clippy::match_single_binding, reason = "a tool may have no arguments")]
pub mod unmerged {
    include!(concat!(env!("OUT_DIR"), "/unmerged.rs"));
}

/// The corpus under the defaults, and the cases under every other key. Nothing uses them, so they
/// are checked and no more.
#[allow(dead_code, unreachable_pub)]
mod unused {
    include!(concat!(env!("OUT_DIR"), "/unused.rs"));
}

/// The cases and the arbitrary servers again, as the files that `generate` writes.
pub mod files {
    include!(concat!(env!("OUT_DIR"), "/files.rs"));
}

/// Calls one tool through its typed setters, and serialises its typed output.
pub type Driver = fn(&Connection, &Map<String, Value>) -> Result<Value, Error>;

/// The mock of any server.
pub trait AnyMock {
    /// Has the tool give this reply.
    fn stub(&self, tool: &str, reply: Reply);
    /// The connection to it.
    fn connection(&self) -> Connection;
    /// What the latest call sent.
    fn last_arguments(&self) -> Value;
}

impl<C: Bindings> AnyMock for Mock<C> {
    fn stub(&self, tool: &str, reply: Reply) {
        self.on_tool(tool).replies(reply);
    }

    fn connection(&self) -> Connection {
        self.client().connection()
    }

    fn last_arguments(&self) -> Value {
        self.calls().last().unwrap().arguments().clone()
    }
}

/// A declared server, for tests that go through all of them.
#[derive(Debug)]
pub struct Bound {
    /// The stem of its manifest's file.
    pub name: &'static str,
    /// That file.
    pub file: &'static [u8],
    /// Each tool by its wire name.
    pub drivers: &'static [(&'static str, Driver)],
    /// Makes its mock.
    pub mock: fn() -> Box<dyn AnyMock>,
}

impl Bound {
    const fn of<C: Bindings>(drivers: &'static [(&'static str, Driver)]) -> Self {
        Self {
            name: C::NAME,
            file: C::MANIFEST,
            drivers,
            mock: || Box::new(Mock::<C>::new()),
        }
    }

    /// The manifest.
    pub fn manifest(&self) -> Manifest {
        Manifest::from_slice(self.file).unwrap()
    }

    /// The driver of one tool.
    pub fn driver(&self, tool: &str) -> Driver {
        self.drivers.iter().find(|it| it.0 == tool).unwrap().1
    }
}

fn typed<T: DeserializeOwned>(key: &str, value: &Value) -> T {
    T::deserialize(value).unwrap_or_else(|error| panic!("{key} = {value}: {error}"))
}

fn finish<T: Serialize + Send + 'static>(call: Call<T>) -> Result<Value, Error> {
    Ok(serde_json::to_value(call.blocking()?).unwrap())
}
