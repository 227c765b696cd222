//! The reply inside an [`Error`].

use std::any::Any;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::result::Reply;
use crate::Error;
use crate::error::{AttachedReply, Details};
use crate::secrets::Secrets;

impl AttachedReply for Reply {
    fn masked(&self, secrets: &Secrets) -> Arc<dyn AttachedReply> {
        Arc::new(Self::masked(self.clone(), secrets))
    }
}

impl Error {
    /// The result behind a [`Tool`](crate::ErrorKind::Tool) or [`Decode`](crate::ErrorKind::Decode) error.
    pub fn reply(&self) -> Option<&Reply> {
        let reply: &dyn Any = self.0.reply.as_deref()?;
        reply.downcast_ref()
    }

    /// Attaches the tool's result.
    #[must_use]
    pub fn with_reply(mut self, reply: Reply) -> Self {
        self.0.reply = Some(Arc::new(reply));
        self
    }
}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Whole<'a> {
            #[serde(flatten)]
            details: &'a Details,
            #[serde(skip_serializing_if = "Option::is_none")]
            reply: Option<&'a Reply>,
        }

        let (details, reply) = (&*self.0, self.reply());
        Whole { details, reply }.serialize(serializer)
    }
}
