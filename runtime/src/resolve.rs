//! Fills in a server that a config file describes.

use crate::{Error, Server};

impl Server {
    /// The server with its config entry, if it has one, read and filled in.
    pub(crate) fn resolved(&self) -> Result<Self, Error> {
        #[cfg(feature = "config")]
        if let crate::server::Target::Config(entry) = &self.target {
            return crate::config::resolve(self, entry);
        }
        Ok(self.clone())
    }
}
