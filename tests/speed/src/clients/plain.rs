use std::sync::Arc;

use rmcp::RoleClient;
use rmcp::model::{CallToolRequestParams, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::StreamableHttpClientTransport;

use super::{Client, Output, Work};
use crate::{Result, servers};

#[derive(Clone)]
pub(crate) struct Plain(Arc<RunningService<RoleClient, ()>>);

impl Plain {
    pub(crate) async fn connect(url: Option<String>) -> Result<Self> {
        let mode = ClientLifecycleMode::Discover {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
        };
        let service = match url {
            // rmcp's child-process transport wraps this same one around the pipes.
            None => ().serve_with_lifecycle(servers::pipes()?, mode).await?,
            Some(url) => {
                super::install_tls_provider();
                let transport = StreamableHttpClientTransport::from_uri(url);
                ().serve_with_lifecycle(transport, mode).await?
            }
        };
        Ok(Self(Arc::new(service)))
    }
}

impl Client for Plain {
    async fn run(&self, work: Work) -> Result<i64> {
        let arguments = rmcp::model::object(serde_json::to_value(work)?);
        let request = CallToolRequestParams::new(work.tool()).with_arguments(arguments);
        let content = self.0.call_tool(request).await?.structured_content;
        Ok(serde_json::from_value::<Output>(content.ok_or("no structured content")?)?.number())
    }
}
