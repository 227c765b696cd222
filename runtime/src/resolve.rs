//! Fills in a server that a config file describes, and checks what depends on all of its keys.

use mcp_bindgen_manifest::text::Results;

use crate::server::Target;
use crate::{Error, ErrorKind, Server};

impl Server {
    /// Its keys `results` and `fails`, over those of its config entry if that can be read.
    #[doc(hidden)]
    pub fn text_results(&self) -> Results {
        self.resolved().as_ref().unwrap_or(self).spec.text_results()
    }

    /// The server with its config entry, if it has one, read and filled in.
    pub(crate) fn resolved(&self) -> Result<Self, Error> {
        let server = match &self.target {
            #[cfg(feature = "config")]
            Target::Config(entry) => crate::config::resolve(self, entry)?,
            // Connecting gives the reason, which matters more than anything below.
            #[cfg(not(feature = "config"))]
            Target::Config(_) => return Ok(self.clone()),
            Target::Unusable(_) => return Ok(self.clone()),
            _ => self.clone(),
        };
        server.variables.check_given(&server.spec)?;
        if server.spec.validate_arguments() && !cfg!(feature = "validate") {
            let message = "`validate_arguments` needs the `validate` feature of mcp-bindgen";
            return Err(Error::new(ErrorKind::Config, message));
        }
        Ok(server)
    }
}
