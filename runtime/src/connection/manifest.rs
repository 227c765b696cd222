//! Asks a server for what a manifest holds.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};

use super::Connection;
use crate::secrets::Secrets;
use crate::{Call, Error, Manifest, Prompt, ResourceTemplate, Tool, service};

/// A server that ignores a request for its prompts must not hold its tools back for long.
const OTHER_LISTS_WAIT: Duration = Duration::from_secs(10);

impl Connection {
    /// What the server says that it offers: the `capabilities` object of its handshake.
    ///
    /// # Errors
    ///
    /// If the server cannot be reached.
    pub async fn capabilities(&self) -> Result<Value, Error> {
        let session = service::open_session(&self.handle).await?;
        Ok(session.greeting.capabilities.clone())
    }

    /// Asks the server for all that a manifest holds: its identity, instructions, tools, prompts
    /// and resource templates.
    ///
    /// If only the prompts or the templates cannot be listed, they are left unrecorded.
    ///
    /// # Errors
    ///
    /// As for [`tools`](Self::tools).
    pub async fn manifest(&self) -> Result<Manifest, Error> {
        let tools = self.tools().await?;
        let session = service::open_session(&self.handle).await?;
        let (greeting, secrets) = (&session.greeting, &*session.identity.context.secrets);
        let mut manifest = Manifest::new(masked(&tools, Tool::from_json, secrets));

        let timeout = session.identity.spec().timeout().min(OTHER_LISTS_WAIT);
        let prompts = self.prompts().timeout(timeout);
        let templates = self.resource_templates().timeout(timeout);
        let (prompts, templates) = tokio::join!(
            optional_list("prompts", greeting.has("prompts"), prompts),
            optional_list("resource templates", greeting.has("resources"), templates),
        );
        if let Some(prompts) = prompts {
            manifest = manifest.with_prompts(masked(&prompts, Prompt::from_json, secrets));
        }
        if let Some(templates) = templates {
            let templates = masked(&templates, ResourceTemplate::from_json, secrets);
            manifest = manifest.with_resource_templates(templates);
        }

        manifest.instructions = greeting.instructions.clone();
        manifest.server = greeting.server.clone();
        let names = manifest.server.iter_mut().flat_map(|server| {
            [&mut server.name, &mut server.version]
                .into_iter()
                .chain(&mut server.title)
        });
        for text in names.chain(&mut manifest.instructions) {
            secrets.mask_prose(text);
        }
        Ok(manifest)
    }
}

/// A list that is not offered is empty, and one that fails is `None`.
async fn optional_list<T: Send + 'static>(
    name: &str,
    is_offered: bool,
    list: Call<Vec<T>>,
) -> Option<Vec<T>> {
    if !is_offered {
        return Some(Vec::new());
    }
    let warn = |error: &Error| {
        tracing::warn!("the {name} are not recorded, since they could not be listed: {error}");
    };
    list.await.inspect_err(warn).ok()
}

/// A manifest gets committed, so its prose must show no secret.
fn masked<T: Serialize>(entries: &[T], read: fn(Value) -> Option<T>, secrets: &Secrets) -> Vec<T> {
    let masked = entries.iter().filter_map(|entry| {
        let mut json = json!(entry);
        secrets.mask_prose_in(&mut json);
        read(json)
    });
    masked.collect()
}
