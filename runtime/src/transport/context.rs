//! What a transport is given: the endpoint, the limits and one identity's credentials.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Logins;
use crate::secrets::Secrets;
use crate::{Server, background};

/// Shared by all the channels of one identity: the program's own, or one end user's.
pub(crate) struct TransportContext {
    server: Arc<Server>,
    pub(crate) logins: Arc<Logins>,
    pub(crate) user: Option<Arc<str>>,
    pub(crate) secrets: Arc<Secrets>,
    #[cfg(feature = "oauth")]
    pub(crate) authenticator: std::sync::OnceLock<Arc<crate::transport::oauth::Authenticator>>,
}

impl TransportContext {
    pub(crate) fn new(server: Arc<Server>, logins: Arc<Logins>, user: Option<Arc<str>>) -> Self {
        Self {
            server,
            logins,
            user,
            secrets: Arc::default(),
            #[cfg(feature = "oauth")]
            authenticator: std::sync::OnceLock::new(),
        }
    }

    pub(crate) fn server(&self) -> &Server {
        &self.server
    }

    /// The output of `work`, unless the server keeps it waiting for `duration`.
    pub(crate) async fn within<T>(
        &self,
        duration: Duration,
        work: impl Future<Output = T>,
    ) -> Option<T> {
        let deadline = background::deadline_after(Instant::now(), duration);
        self.logins.until(deadline, duration, work).await
    }
}
