use std::sync::OnceLock;

use crate::{Connection, Error, ErrorKind, Server};

/// The connection behind a module's free functions.
#[derive(Debug, Default)]
pub struct Shared(OnceLock<Connection>);

impl Shared {
    /// One that has not been chosen yet.
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// The connection, which from now on stays the same.
    pub fn get(&self, declared: fn() -> Server) -> Connection {
        self.0.get_or_init(|| Connection::new(declared())).clone()
    }

    /// Chooses the connection.
    ///
    /// # Errors
    ///
    /// If it has been chosen or used already.
    pub fn set(&self, connection: Connection) -> Result<(), Error> {
        self.0.set(connection).map_err(|_| {
            let message = "the shared client is already in use; call `set_shared` once, before \
                           any call, or make another with `Client::new`";
            let name = self.0.get().map(Connection::name).unwrap_or_default();
            Error::new(ErrorKind::Config, message).with_server(name)
        })
    }
}
