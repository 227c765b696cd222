//! Asks a server for what a manifest holds.

use std::time::Duration;

use serde_json::{Map, Value};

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
        let mut manifest = Manifest::new(masked(&tools, Tool::as_json, Tool::from_json, secrets));

        let timeout = session.identity.spec().timeout().min(OTHER_LISTS_WAIT);
        let (prompts, templates) = tokio::join!(
            if_offered(greeting.has("prompts"), self.prompts().timeout(timeout)),
            if_offered(
                greeting.has("resources"),
                self.resource_templates().timeout(timeout)
            ),
        );
        if let Ok(prompts) = prompts.inspect_err(|error| warn_of("prompts", error)) {
            manifest = manifest.with_prompts(masked(
                &prompts,
                Prompt::as_json,
                Prompt::from_json,
                secrets,
            ));
        }
        if let Ok(templates) = templates.inspect_err(|error| warn_of("resource templates", error)) {
            let (as_json, from_json) = (ResourceTemplate::as_json, ResourceTemplate::from_json);
            manifest =
                manifest.with_resource_templates(masked(&templates, as_json, from_json, secrets));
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

async fn if_offered<T: Send + 'static>(
    is_offered: bool,
    list: Call<Vec<T>>,
) -> Result<Vec<T>, Error> {
    match is_offered {
        true => list.await,
        false => Ok(Vec::new()),
    }
}

/// A manifest gets committed, so its prose must show no secret.
fn masked<T>(
    entries: &[T],
    as_json: fn(&T) -> &Map<String, Value>,
    from_json: fn(Value) -> Option<T>,
    secrets: &Secrets,
) -> Vec<T> {
    let masked = entries.iter().filter_map(|entry| {
        let mut json = Value::Object(as_json(entry).clone());
        secrets.mask_prose_in(&mut json);
        from_json(json)
    });
    masked.collect()
}

fn warn_of(list: &str, error: &Error) {
    tracing::warn!("the {list} are not recorded, since they could not be listed: {error}");
}
